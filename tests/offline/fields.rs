//! Field operators against distances worked out by hand.

use glam::{Vec3, vec3};
use stairwell::render::Method;

use crate::support::{Probe, Reading, knobs};

/// Of `nodes`, `it` is drawn.
fn read(probe: &mut Probe, nodes: &str, point: Vec3) -> Reading {
    let live = knobs(&format!(
        "draw = ['it']\ncamera.far = 0.1\n[nodes]\ndot = {{ op = 'sphere', radius = 0.25, center = [1, 0, 0] }}\n{}",
        nodes.replace("; ", "\n")
    ));
    probe.read(&live, &[point])[0]
}

/// Each case is the nodes, a point, and the distance there.
fn check(cases: &[(&str, Vec3, f32)]) {
    let mut probe = Probe::new(Method::Tapes);
    for &(nodes, point, wanted) in cases {
        let found = read(&mut probe, nodes, point).pruned.w;
        assert!((found - wanted).abs() < 1e-4, "{nodes} at {point}: {found} for {wanted}");
    }
}

#[test]
fn shapes_have_their_sizes_and_turn_the_right_way() {
    check(&[
        ("it.op = 'sphere'", vec3(0.0, 2.0, 0.0), 1.5),
        ("it = { op = 'box', size = [2, 4, 6], uniform_scale = 0.5, edge_radius = 0 }", vec3(3.5, 5.0, 0.0), 5.0),
        ("it.op = 'torus'", vec3(0.0, 1.0, 2.0), 1.5),
        ("it = { op = 'torus', axis = 'x' }", vec3(2.0, 1.0, 0.0), 1.5),
        ("it.op = 'cylinder'", vec3(0.0, 2.0, 0.0), 1.45),
        ("it = { op = 'plane', axis = '-z', center = 1 }", vec3(5.0, 5.0, -2.0), 3.0),
        // Counter-clockwise about z takes +x to +y; about x, +y then goes to +z.
        ("it = { op = 'plane', axis = 'x', rotate = [0, 0, 90] }", vec3(1.0, 2.0, 3.0), 2.0),
        ("it = { op = 'plane', axis = 'x', rotate = [90, 0, 90] }", vec3(1.0, 2.0, 3.0), 3.0),
        ("it = { op = 'plane', axis = 'x', rotate = [90, 90, 90] }", vec3(1.0, 2.0, 3.0), 1.0),
    ]);
}

#[test]
fn the_rarer_shapes_are_as_far_as_their_faces_edges_and_corners() {
    let (root_2, root_3) = (2_f32.sqrt(), 3_f32.sqrt());
    let octahedron = "it = { op = 'octahedron', size = 1, edge_radius = 0 }";
    let hexagon = "it = { op = 'prism', radius = 2, length = 2, edge_radius = 0 }";
    let cone = "it = { op = 'cone', radius = 3, height = 4, edge_radius = 0 }";
    let pyramid = "it = { op = 'pyramid', size = 6, height = 4, edge_radius = 0 }";
    let arch = "it = { op = 'capped_torus', fill = 180 }";
    check(&[
        ("it.op = 'box_frame'", vec3(0.0, 0.0, 0.0), 0.4 * root_2),
        ("it.op = 'box_frame'", vec3(1.5, 0.45, 0.0), 1.0),
        ("it.op = 'capsule_line'", vec3(3.0, 4.5, 0.0), 4.875),
        ("it = { op = 'capsule_line', starting_point = 1, end_point = [5, 1, 1] }", vec3(3.0, 1.0, 3.0), 1.875),
        ("it.op = 'chain_link'", vec3(0.0, 0.3, 0.0), 0.25),
        ("it.op = 'chain_link'", vec3(0.0, 3.0, 0.0), 1.75),
        (octahedron, Vec3::ZERO, -1.0 / root_3),
        (octahedron, Vec3::ONE, 2.0 / root_3),
        (octahedron, vec3(-2.0, 0.0, 2.0), 1.5 * root_2),
        (octahedron, vec3(3.0, 5.0, 0.0), 5.0),
        (hexagon, vec3(0.0, 0.0, 3.0), 2.0),
        (hexagon, vec3(3.0 + 2.0 / root_3, 5.0, 0.0), 5.0),
        ("it = { op = 'prism', sides = 3, radius = 4, axis = 'z' }", vec3(0.0, -3.0, 0.0), 2.0),
        ("it = { op = 'prism', sides = 3, radius = 4, axis = 'z' }", vec3(0.0, 3.0, 0.0), 1.0),
        (cone, vec3(0.0, 3.0, 0.0), 1.0),
        (cone, vec3(5.5, 3.0, 0.0), 5.0),
        (cone, vec3(0.0, -6.0, 6.0), 5.0),
        (cone, Vec3::ZERO, -1.2),
        (pyramid, vec3(0.0, 3.0, 0.0), 1.0),
        (pyramid, vec3(0.5, 3.0, -5.5), 5.0),
        (pyramid, vec3(6.0, -2.0, 7.0), 5.0),
        (pyramid, vec3(2.5, 1.5, 2.5), 4.25_f32.sqrt()),
        (pyramid, vec3(0.0, -1.5, 0.0), -0.5),
        (arch, vec3(0.0, 3.0, 0.0), 1.8),
        (arch, vec3(-1.0, -2.0, 0.0), 1.8),
        ("it.op = 'gyroid'", Vec3::ZERO, -0.03),
        ("it.op = 'gyroid'", vec3(0.25, 0.0, 0.0), 1.0 / (root_3 * std::f32::consts::TAU) - 0.03),
        ("it = { op = 'menger', size = 6 }", Vec3::ZERO, 1.0),
        ("it = { op = 'menger', size = 6 }", Vec3::splat(2.0), 1.0 / 3.0),
        ("it = { op = 'menger', size = 6, iterations = 1 }", Vec3::splat(2.0), -1.0),
    ]);
}

#[test]
fn adjusters_and_blends_follow_their_formulas() {
    let planes = "x = { op = 'plane', axis = 'x' }; y.op = 'plane'; it = { inputs = ['x', 'y'], op = ";
    check(&[
        ("it = { op = 'invert', input = 'dot' }", Vec3::ZERO, -0.75),
        ("it = { op = 'absolute', input = 'dot' }", Vec3::X, 0.25),
        ("it = { op = 'shell', input = 'dot', thickness = 0.1 }", Vec3::X, 0.2),
        ("it = { op = 'shell', input = 'dot', thickness = 0.1, layers = 2, spacing = 0.1 }", Vec3::X, 0.1),
        ("it = { op = 'push_pull', input = 'dot', amount = -0.5 }", Vec3::ZERO, 0.25),
        (
            "y.op = 'plane'; it = { op = 'push_pull', input = 'dot', amount = 0.5, amount_field = 'y' }",
            vec3(1.0, -1.0, 0.0),
            0.625,
        ),
        (
            "y.op = 'plane'; it = { op = 'push_pull', input = 'dot', amount = 0.5, amount_field = 'y' }",
            vec3(1.0, 1.0, 0.0),
            0.375,
        ),
        // Simplex noise is zero at the corners of its lattice.
        ("it = { op = 'noise_displace', input = 'dot', scale = 2, offset = [1.5, 0, 0] }", vec3(3.0, 0.0, 0.0), 0.875),
        (&format!("{planes}'blend', amount = 0.25 }}"), vec3(4.0, 8.0, 0.0), 5.0),
        (&format!("{planes}'combine_color' }}"), vec3(4.0, 8.0, 0.0), 6.0),
        (&format!("{planes}'combine_color', method = 'add' }}"), vec3(4.0, 8.0, 0.0), 12.0),
        (&format!("{planes}'combine_color', method = 'multiply' }}"), vec3(0.5, -0.8, 0.0), -0.4),
    ]);
}

#[test]
fn materials_pass_through_joins_seams_and_paint() {
    let planes = "x = { op = 'plane', axis = 'x', color = '#ff0000', roughness = 1, metal = 1 }; \
        y = { op = 'plane', color = '#00ff00', roughness = 0, emission = 2 }; ";
    let (red, green) = ([1.0, 0.0, 0.0, 1.0, 1.0, 0.0], [0.0, 1.0, 0.0, 0.0, 0.0, 2.0]);
    let stairs = "op = 'stair_combine', inputs = ['x', 'y'], k = 3, seam_color = '#0000ff', seam_glow = 5";
    let palette = "op = 'palette', input = 'x', period = 3, first = '#0000ff', second = '#00ff00', third = '#ffffff'";
    let mut probe = Probe::new(Method::Tapes);
    for (it, point, wanted) in [
        ("op = 'combine', inputs = ['x', 'y'], k = 1", vec3(0.3, 0.3, 0.0), [0.5, 0.5, 0.0, 0.5, 0.5, 1.0]),
        (stairs, vec3(5.0, 0.0, 0.0), green),
        (stairs, vec3(1.5, 1.0, 0.0), [0.0, 0.0, 1.0, 1.0, 1.0, 5.0]),
        // A narrow seam is on a step's nose, and not in the middle of its tread.
        (&format!("{stairs}, seam_width = 0.2"), vec3(1.95, 1.0, 0.0), [0.0, 0.0, 1.0, 1.0, 1.0, 5.0]),
        (&format!("{stairs}, seam_width = 0.2"), vec3(1.5, 1.0, 0.0), red),
        (
            "op = 'set_material', input = 'x', color = '#00ffff', emission = 3",
            Vec3::ZERO,
            [0.0, 1.0, 1.0, 0.4, 0.0, 3.0],
        ),
        (
            "op = 'set_material', input = 'x', color = '#00ffff', color_field = 'y'",
            Vec3::ZERO,
            [0.0, 1.0, 0.0, 0.4, 0.0, 0.0],
        ),
        ("op = 'combine_color', inputs = ['x', 'y'], method = 'add'", Vec3::ZERO, [1.0, 1.0, 0.0, 0.5, 0.5, 1.0]),
        (palette, vec3(0.0, -2.0, 0.0), [0.0, 1.0, 0.0, 1.0, 1.0, 0.0]),
        (&format!("{palette}, amount = 0.5, over = 'z'"), vec3(0.0, 1.0, 3.0), [0.5, 0.0, 0.5, 1.0, 1.0, 0.0]),
    ] {
        let reading = read(&mut probe, &format!("{planes}it = {{ {it} }}"), point);
        let (color, finish) = (reading.pruned.truncate(), reading.finishes[0].truncate());
        let is_right = color.abs_diff_eq(Vec3::from_slice(&wanted), 1e-4)
            && finish.abs_diff_eq(Vec3::from_slice(&wanted[3..]), 1e-4);
        assert!(is_right, "{it} at {point}: {color} {finish}");
    }
}

#[test]
fn transforms_scale_then_turn_then_move() {
    check(&[
        (
            "it = { op = 'transform', input = 'dot', scale = 2, rotate = [0, 0, 90], translate = [0, 0, 1] }",
            vec3(0.0, 2.0, 3.0),
            1.5,
        ),
        ("it = { op = 'translate', input = 'dot', translation = [0, 2, 0] }", vec3(1.0, 0.0, 0.0), 1.75),
        ("it = { op = 'transform', input = 'dot', uniform_scale = 2, pivot = [2, 0, 0] }", Vec3::ZERO, -0.5),
        ("it = { op = 'transform', input = 'dot', shear = [0, 0, 2] }", vec3(1.25, 0.0, 2.5), 0.0),
        // Stretched to 3 along x, the ball's tip is at 3.75.
        ("it = { op = 'transform', input = 'dot', scale = [3, 1, 1] }", vec3(3.75, 0.0, 0.0), 0.0),
        // Scaling a join scales its seam: at half size, and half as far, the stair is half as near.
        (
            "x = { op = 'plane', axis = 'x' }; y.op = 'plane'; s = { op = 'stair_combine', inputs = ['x', 'y'] }; \
             it = { op = 'transform', input = 's', scale = 0.5 }",
            vec3(5.0, 5.0, 0.0),
            9.83333 / 2.0,
        ),
    ]);
}

#[test]
fn spaces_read_their_input_where_the_manual_says() {
    check(&[
        ("it = { op = 'twist', input = 'dot', axis = 'z', amount = 90 }", vec3(0.0, -1.0, 1.0), 0.75),
        ("it = { op = 'bend', input = 'dot', axis = 'z', amount = 90 }", vec3(1.0, -1.0, 0.0), 0.75 * 0.9),
        ("it = { op = 'reflect', input = 'dot', plane_normal = [2, 0, 0], offset = 1 }", vec3(-3.0, 1.0, 0.0), 0.75),
        ("it = { op = 'repeat3', input = 'dot', size = [4, 0, 5] }", vec3(9.0, 7.0, -10.0), 6.75),
        // The top of the globe is a point, whose normal is up and whose tangent is x.
        (
            "globe = { op = 'sphere_mesh', radius = 3 }; points = { op = 'vertices_to_points', mesh = 'globe' }; \
             it = { op = 'repeat_at_points', input = 'dot', points = 'points', count = 1 }",
            vec3(1.0, 5.0, 0.0),
            1.75,
        ),
        ("it = { op = 'repeat_axis', input = 'dot', size = 4 }", vec3(-7.0, 1.0, 0.0), 0.75),
        ("it = { op = 'repeat_axis', input = 'dot', size = 4, mirror = true }", vec3(-1.0, 1.0, 0.0), 0.75),
        ("it = { op = 'repeat_axis', input = 'dot', size = 4, mirror = true }", vec3(5.0, 1.0, 0.0), 0.75),
        ("it = { op = 'repeat_limited', input = 'dot', size = 4, start = -1, stop = 1 }", vec3(9.0, 0.0, 0.0), 3.75),
        (
            "b = { op = 'sphere', center = [0, 0, 2] }; it = { op = 'repeat_polar', input = 'b', repetitions = 4 }",
            vec3(-2.0, 1.0, 0.0),
            0.5,
        ),
        (
            "b = { op = 'sphere', center = [0, 0, 2] }; it = { op = 'repeat_polar', input = 'b', repetitions = 2, offset = 90 }",
            vec3(2.0, 1.0, 0.0),
            0.5,
        ),
    ]);
}

#[test]
fn degenerate_joins_are_plain() {
    let planes = "x = { op = 'plane', axis = 'x' }; y.op = 'plane'; it = { inputs = ['x', 'y'], k = 0, op = ";
    let stairs = [-2.0, 2.0, -1.0, -2.0, -1.0, 2.0, -1.0, -1.0].into_iter().enumerate();
    let mut joins: Vec<(String, f32)> =
        stairs.map(|(method, d)| (format!("{planes}'stair_combine', method = {method} }}"), d)).collect();
    joins.push((format!("{planes}'combine', method = 'union_smooth' }}"), -2.0));
    joins.push((format!("{planes}'stair_combine', method = 0, smooth_columns = true }}"), -2.0));
    joins.push(("it.op = 'combine'".into(), 1.0));
    check(&joins.iter().map(|(nodes, d)| (nodes.as_str(), vec3(-1.0, -2.0, 0.0), *d)).collect::<Vec<_>>());
}

#[test]
fn nesting_to_the_right_needs_no_more_registers_than_to_the_left() {
    let link = |n: usize| {
        format!(
            "b{n} = {{ op = 'sphere', center = [{n}, 0, 0] }}; j{n} = {{ op = 'combine', method = 'cut_out', inputs = ['b{n}', 'j{}'] }}; ",
            n + 1
        )
    };
    // Each ball has the rest cut from it, which leaves the first ball whole.
    let chain = (0..40).map(link).collect::<String>() + "j40.op = 'combine'; it = { op = 'combine', inputs = ['j0'] }";
    check(&[(&chain, vec3(-2.0, 0.0, 0.0), 1.5)]);
    let live = knobs(&format!("draw = ['it']\n[nodes]\n{}", chain.replace("; ", "\n")));
    assert_eq!(stairwell::plan::tape::Tape::new(&live).structure.registers(), 2);
}
