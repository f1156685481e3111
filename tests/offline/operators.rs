//! Walks the operator table.

use glam::{UVec2, Vec3};
use stairwell::ops::element::Source;
use stairwell::ops::{Family, Input, OPS, Op, Role};
use stairwell::plan::Assets;
use stairwell::preset::{CAMERA, Knob, Knobs, LOOK, NodeId};
use stairwell::render::{Method, Renderer};

use crate::pruning::scattered;
use crate::support::{GPU, Probe, knobs, panorama, picture, scratch_file, set, with_assets};

const TINY: UVec2 = UVec2::new(16, 12);

/// A preset whose node `it` is the operator, with its defaults.
fn showing(op: &Op) -> (Knobs, Assets) {
    let wire = |(index, input): (usize, &Input)| match input.accepts[0] {
        Family::Field if input.many && index == 0 => format!(", {} = ['cube', 'ball']", input.name),
        Family::Field => format!(", {} = '{}'", input.name, if index == 0 { "cube" } else { "ball" }),
        Family::Mesh => format!(", {} = 'globe'", input.name),
        _ => format!(", {} = 'cloud'", input.name),
    };
    let file = op.asset().map(|kind| match kind.extensions()[0] {
        "wgsl" => {
            scratch_file("ball.wgsl", "fn shape(p: vec3f, knobs: Knobs) -> f32 { return length(p) - sqrt(knobs.a); }")
        }
        "obj" => scratch_file("wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        "png" => picture("grey.png", |_| [128, 128, 128, 255]),
        _ => panorama("grey.hdr", |_| Vec3::ONE),
    });
    let (drawn, points) = match op.makes() {
        Some(Family::Points) => ("morph", "it"),
        Some(Family::Light) => ("cube", "cloud"),
        // Sprites leave no depth.
        _ if op.name == "draw_points" => ("it', 'cube", "cloud"),
        _ => ("it", "cloud"),
    };
    with_assets(knobs(&format!(
        "draw = ['{drawn}']
        camera = {{ position = [1.5, 1, 2], far = 8 }}
        look.antialias = false
        [nodes]
        it = {{ op = '{}'{}{} }}
        cube = {{ op = 'box', size = 0.8, roughness = 0.2 }}
        ball = {{ op = 'sphere', center = 0.3 }}
        globe = {{ op = 'sphere_mesh', segments = 8 }}
        cloud = {{ op = 'vertices_to_points', mesh = 'globe' }}
        morph = {{ op = 'blend_mesh_to_points', mesh = 'globe', points = '{points}' }}",
        op.name,
        op.inputs.iter().enumerate().map(wire).collect::<String>(),
        file.map_or(String::new(), |path| format!(", {} = {path:?}", op.files()[0].name)),
    )))
}

/// The knobs with one of a node's at an end of its slider, for each in turn; then with all at their limits.
fn extremes(defaults: &Knobs, node: NodeId) -> Vec<(String, Knobs)> {
    let mut all = Vec::new();
    for (position, limit) in [(0.0, f32::MIN), (1.0, f32::MAX)] {
        let mut at_limits = defaults.clone();
        // Each of these has a picture traced anew, which is slow, and has a test of its own.
        let is_quick = |knob: &Knob| {
            !matches!(
                defaults.param(*knob).name,
                "subdivide" | "edge_length" | "key_level" | "key_color" | "key_tolerance" | "line_spacing"
            )
        };
        for knob in defaults.preset().knobs_of(node).filter(is_quick) {
            let mut live = defaults.clone();
            live.set_position(knob.into(), position);
            all.push((format!("{} at {position}", live.param(knob).name), live));
            at_limits.set_number(knob.into(), limit);
        }
        all.push((format!("all at {limit:e}"), at_limits));
    }
    all
}

fn assert_finite(renderer: &mut Renderer, live: &Knobs, assets: &Assets, what: &str) {
    renderer.draw(live, assets, TINY).unwrap();
    assert!(!renderer.read_depths().unwrap().iter().any(|depth| depth.is_nan()), "{what}: depth");
    assert!(renderer.read_light().unwrap().iter().all(|light| light.is_finite()), "{what}: light");
}

#[test]
fn every_operator_compiles_draws_and_stays_finite_to_its_limits() {
    let mut renderer = Renderer::with_method(&GPU, Method::Code);
    let mut probe = Probe::new(Method::Tapes);
    let points = [vec![Vec3::ZERO, Vec3::Y, Vec3::splat(0.4)], scattered(1, 61)].concat();
    let mut seen_on_solids = std::collections::HashSet::new();
    for op in OPS.iter().filter(|op| !matches!(op.role, Role::Signal(_))) {
        let defaults;
        (defaults, probe.assets) = showing(op);
        assert_finite(&mut renderer, &defaults, &probe.assets, op.name);
        assert!(renderer.read_depths().unwrap().iter().any(|depth| depth.is_finite()), "{} draws nothing", op.name);

        let node = defaults.preset().node_named("it").unwrap();
        for (what, mut live) in extremes(&defaults, node) {
            // The picture operators share most of their parameters, and the code behind them.
            let is_solid = matches!(op.role, Role::Source(Source::Solid(_)));
            if is_solid && !what.starts_with("all") && !seen_on_solids.insert(what.clone()) {
                continue;
            }
            let what = format!("{}, {what}", op.name);
            if defaults.preset().nodes[node].family != Family::Field {
                assert_finite(&mut renderer, &live, &probe.assets, &what);
                continue;
            }
            // Hardly any grid is built, so that this is quick.
            set(&mut live, "camera/far", "0.1");
            for reading in probe.read(&live, &points) {
                assert!(reading.whole.is_finite() && reading.finishes[1].is_finite(), "{what}: {reading:?}");
            }
        }
    }
}

#[test]
fn the_camera_and_the_look_stay_finite_to_their_limits() {
    let mut renderer = Renderer::with_method(&GPU, Method::Code);
    let (defaults, assets) = showing(stairwell::ops::find("light").unwrap());
    for (what, live) in [CAMERA, LOOK].into_iter().flat_map(|node| extremes(&defaults, node)) {
        assert_finite(&mut renderer, &live, &assets, &what);
    }
}

#[test]
fn no_shape_is_steeper_than_a_distance() {
    let mut probe = Probe::new(Method::Tapes);
    let starts: Vec<Vec3> = scattered(2, 4000).iter().map(|point| point.clamp_length_max(12.0) / 4.0).collect();
    let ends = starts.iter().zip(scattered(3, 4000)).map(|(start, step)| start + step.normalize() * 0.02);
    let points: Vec<Vec3> = starts.iter().copied().chain(ends).collect();
    for op in OPS.iter().filter(|op| matches!(op.role, Role::Shape(_)) && op.files().is_empty()) {
        let readings = probe.read(&showing(op).0, &points);
        for (index, start) in starts.iter().enumerate() {
            let slope = (readings[index].whole.w - readings[index + starts.len()].whole.w).abs() / 0.02;
            assert!(slope < 1.002, "{} has a slope of {slope} at {start}", op.name);
        }
    }
}

#[test]
fn operators_that_overstate_distances_make_no_holes_at_their_strongest() {
    let size = UVec2::new(64, 48);
    for it in [
        "op = 'twist', input = 'slab', axis = 'y', amount = 90",
        "op = 'bend', input = 'slab', axis = 'z', amount = 45, step_factor = 1",
        "op = 'noise_displace', input = 'ball', amount = 1, scale = 0.6, step_factor = 1",
        "op = 'push_pull', input = 'slab', amount_field = 'ball', amount = -1, falloff = 0.2, step_scale = 0",
        "op = 'repeat3', input = 'aside', size = [1.5, 0, 1.5]",
        "op = 'combine_color', inputs = ['slab', 'ball'], method = 'multiply'",
    ] {
        let live = knobs(&format!(
            "draw = ['it']
            camera.far = 12
            nodes.it = {{ {it} }}
            nodes.slab = {{ op = 'box', size = [5, 3, 0.1], edge_radius = 0 }}
            nodes.aside = {{ op = 'sphere', radius = 0.25, center = [0.45, 0, 0.45] }}
            nodes.ball = {{ op = 'sphere', radius = 1.2 }}"
        ));
        let [live, exact] = [Method::Code, Method::Exact].map(|method| {
            let mut renderer = Renderer::with_method(&GPU, method);
            renderer.draw(&live, &Assets::new(), size).unwrap();
            renderer.read_depths().unwrap()
        });
        assert!(exact.iter().filter(|depth| depth.is_finite()).count() > 300, "{it}");
        let holes = live.iter().zip(&exact).filter(|&(live, exact)| *live > exact + 0.05).count();
        assert!(holes <= 6, "{it}: {holes} rays went through");
    }
}
