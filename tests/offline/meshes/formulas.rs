//! Each per-vertex operator against its formula, worked out here from the operator's input.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, Vec4Swizzles, vec3};

use super::{Scene, area, assert_near, normals, worst_alignment};
use crate::support::picture;

const RING: &str = "ring = { op = 'torus_mesh', segments = [16, 9] }
    rim = { op = 'vertices_to_points', mesh = 'ring' }
    ball = { op = 'sphere', radius = 0.6, center = [0.1, 0, 0], color = '#ff0000' }\n";

fn with_ring(nodes: &str) -> Scene {
    Scene::new(&format!("{RING}{nodes}"))
}

fn eased(x: f32) -> f32 {
    let x = x.clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

fn from_ball(p: Vec3) -> f32 {
    p.distance(Vec3::X * 0.1) - 0.6
}

fn weights(scene: &mut Scene, node: &str) -> Vec<Vec3> {
    scene.mesh(node).positions.iter().map(|position| Vec3::splat(position.w)).collect()
}

#[test]
fn box_cylinder_and_grid_have_their_sizes_and_face_outwards() {
    for (node, corner, expected_area) in [
        ("op = 'box_mesh', size = [1, 2, 3], segments = 3", vec3(0.5, 1.0, 1.5), 22.0),
        ("op = 'cylinder_mesh', height = 3, segments = [256, 3]", vec3(1.0, 1.5, 1.0), 8.0 * PI),
        ("op = 'grid_mesh', size = [2, 3], segments = [1, 4]", vec3(1.0, 0.0, 1.5), 6.0),
    ] {
        let mut scene = Scene::new(&format!("it = {{ {node} }}"));
        let mesh = scene.mesh("it");
        assert_near(&mesh.bounds, [-corner, corner], 1e-4);
        assert!((area(&mesh) - expected_area).abs() < 0.01 && worst_alignment(&mesh) > 0.999, "{node}");
        assert!(
            scene.places("it").iter().zip(normals(&mesh)).all(|(place, normal)| place.dot(normal) > -1e-6),
            "{node}"
        );
    }
}

#[test]
fn patterns_put_their_points_in_order() {
    let mut scene = Scene::new(
        "grid = { op = 'grid_points', count = [3, 1, 2], size = [2, 9, 4] }
        line = { op = 'line_points', count = 3, center = [0, 1, 0] }
        ring = { op = 'ring_points', count = 4, radius = 2 }
        coil = { op = 'spiral_points', count = 3, turns = 0.5, end_radius = 3 }",
    );
    assert_near(
        &scene.places("grid"),
        [-2.0, 2.0].into_iter().flat_map(|z| [-1.0, 0.0, 1.0].map(|x| vec3(x, 0.0, z))),
        1e-6,
    );
    assert_near(&scene.places("line"), [-1.0, 0.0, 1.0].map(|x| vec3(x, 1.0, 0.0)), 1e-6);
    let around = [Vec3::Z, Vec3::X, -Vec3::Z, -Vec3::X];
    assert_near(&scene.places("ring"), around.map(|out| out * 2.0), 1e-4);
    assert_near(&normals(&scene.mesh("ring")), around, 1e-4);
    assert_near(&scene.places("coil"), [vec3(0.0, -1.0, 1.0), Vec3::X * 2.0, vec3(0.0, 1.0, -3.0)], 1e-4);
    assert_eq!(scene.computer.read_fx2().unwrap(), [0.0, 0.5, 1.0]);
}

#[test]
fn volumes_weigh_vertices_and_points_alike() {
    let volume = "field = 'ball', center = [0.2, 0, 0], size = 0.5, stretch = [2, 1, 1], volume_rotate = [0, 0, 90], \
        fall_off = 0.7, phase = 0.3, threshold = 0.1";
    let mut scene = with_ring(&format!(
        "it = {{ op = 'select_vertices', mesh = 'ring', {volume} }}
        fx = {{ op = 'set_fx', points = 'rim', write = 'f2', {volume} }}"
    ));
    let rest = scene.places("ring");
    type Outside = fn(Vec3, Vec3) -> f32;
    let shapes: [(&str, Outside); 5] = [
        ("sphere", |q, _| q.length() - 1.0),
        ("box", |q, _| q.abs().max_element() + 0.3 - 1.0),
        ("plane", |q, _| q.y),
        ("zebra", |q, _| 1.0 - ((q.y + 0.3).rem_euclid(2.0) - 1.0).abs() - 0.6),
        ("field", |_, p| from_ball(p) - 0.1),
    ];
    for (shape, outside) in shapes {
        ["it/volume", "fx/volume"].iter().for_each(|address| scene.set(address, shape));
        let weight = |&p: &Vec3| Vec3::splat(eased(1.0 - outside(vec3(p.y, (0.2 - p.x) * 2.0, p.z * 2.0), p) / 0.7));
        assert_near(&weights(&mut scene, "it"), rest.iter().map(weight), 1e-4);
        assert_near(&weights(&mut scene, "fx"), rest.iter().map(|_| Vec3::ONE), 0.0);
        assert_near(
            &Vec::from_iter(scene.computer.read_fx2().unwrap().into_iter().map(Vec3::splat)),
            rest.iter().map(weight),
            1e-4,
        );
    }
    scene.set("it/volume", "noise");
    scene.set("it/fall_off", "0");
    let selected = weights(&mut scene, "it").iter().filter(|weight| weight.x == 1.0).count();
    assert!((rest.len() / 4..rest.len() * 9 / 10).contains(&selected), "{selected}");
}

#[test]
fn selections_meet_the_old_one_by_their_mode() {
    let mut scene = with_ring(
        "old = { op = 'select_vertices', mesh = 'ring', volume = 'plane' }
        new = { op = 'select_vertices', mesh = 'ring' }
        both = { op = 'select_vertices', mesh = 'old', strength = 0.7, clamp_result = false }",
    );
    let [old, new] = ["old", "new"].map(|node| weights(&mut scene, node));
    type Mode = fn(Vec3, Vec3) -> Vec3;
    let modes: [Mode; 5] =
        [|_, s| 0.7 * s, |w, s| s + 0.7 * w, |w, s| w - 0.7 * s, |w, s| w.lerp(w * s, 0.7), |w, s| s * (1.0 - w)];
    for (number, mode) in modes.into_iter().enumerate() {
        scene.set("both/mode", &number.to_string());
        assert_near(&weights(&mut scene, "both"), old.iter().zip(&new).map(|(&w, &s)| mode(w, s)), 1e-5);
    }
}

#[test]
fn deform_rounds_tapers_and_twists_as_far_as_selected() {
    let mut scene = with_ring(
        "half = { op = 'select_vertices', mesh = 'ring', size = 9, strength = 0.5 }
        it = { op = 'deform_mesh', mesh = 'half', spherize = 0.6, radius = 2, pivot = [0, 0.1, 0], taper = 0.2, \
        taper_axis = 'y', amount_per_axis = [1, 2], twist = 30, twist_axis = 'z', twist_pivot = [0.5, 0, 0] }",
    );
    let rest = scene.places("ring");
    for (uses_selection, share) in [("false", 1.0), ("true", 0.5)] {
        scene.set("it/use_vertex_selection", uses_selection);
        let deformed = |&p: &Vec3| {
            let p = p.lerp(p.lerp(2.0 * (p - Vec3::Y * 0.1).normalize(), 0.6), share);
            let p = p.lerp(p * (1.0 - 0.2 * vec3(1.0, 0.0, 2.0) * p.y), share);
            p.lerp(Vec3::X * 0.5 + Quat::from_rotation_z(p.z * TAU / 12.0) * (p - Vec3::X * 0.5), share)
        };
        assert_near(&scene.places("it"), rest.iter().map(deformed), 1e-4);
    }
}

#[test]
fn displace_reads_its_picture_at_the_uvs_on_either_side_of_a_blend() {
    let path = picture("relief.png", |uv| if uv.y > 0.5 { [255, 51, 0, 255] } else { [255, 255, 255, 0] });
    let mut scene = Scene::new(&format!(
        "sheet = {{ op = 'grid_mesh', segments = 1 }}
        it = {{ op = 'displace_mesh', mesh = 'sheet', path = {path:?}, amount = 2, scale_uv = 0.5, offset_uv = 0.25 }}
        twice = {{ op = 'displace_mesh', mesh = 'it', path = {path:?}, scale_uv = 0.5, offset_uv = 0.25 }}
        goal = {{ op = 'blend_mesh_vertices', mesh = 'sheet', mesh_b = 'twice', blend_value = 1 }}"
    ));
    let rest = scene.places("sheet");
    let back_row_by = |by: Vec3| rest.iter().map(move |&p| if p.z < 0.0 { p + by } else { p });
    assert_near(&scene.places("goal"), back_row_by(Vec3::Y * 1.2), 1e-3);
    for (mode, by) in
        [("surface", Vec3::Y * 0.8), ("surface_xyz", vec3(2.0, 0.0, -0.4)), ("world_xyz", vec3(2.0, 0.4, 0.0))]
    {
        scene.set("it/mode", mode);
        assert_near(&scene.places("it"), back_row_by(by), 1e-3);
    }
}

#[test]
fn soft_transform_follows_its_volume() {
    let mut scene = with_ring(
        "it = { op = 'soft_transform_points', points = 'rim', amount = 0.8, center = [0.5, 0, 0], translate = [0, 0, 1], \
        rotate = [20, 30, 40], scale = [1, 2, 3], scale_w = 0.5, offset_w = 2 }",
    );
    let (rest, moved) = (scene.mesh("rim"), scene.mesh("it"));
    for (index, p) in rest.positions.iter().map(|position| position.xyz()).enumerate() {
        let (arm, k) = (p - Vec3::X * 0.5, 0.8 * eased(2.0 - p.distance(Vec3::X * 0.5)));
        let angles = vec3(20.0, 30.0, 40.0).map(f32::to_radians) * k;
        let turn = Quat::from_rotation_z(angles.z) * Quat::from_rotation_y(angles.y) * Quat::from_rotation_x(angles.x);
        let expected = p.lerp(Vec3::X * 0.5 + turn * arm * vec3(1.0, 2.0, 3.0), k) + Vec3::Z * k;
        assert!(moved.positions[index].abs_diff_eq(expected.extend(1.0 + 1.5 * k), 2e-4), "{index}");
        assert!(moved.frames[index].axes().z_axis.abs_diff_eq(turn * rest.frames[index].axes().z_axis, 2e-4));
    }
}

#[test]
fn move_to_sdf_lands_on_any_field_with_its_normal_and_colour() {
    let mut scene = with_ring(
        "it = { op = 'move_to_sdf', points = 'rim', field = 'ball', normal_sampling_distance = 0.002, write_distance = 'f1' }
        floor = { op = 'plane', center = [0, -3, 0] }
        then = { op = 'move_to_sdf', points = 'it', field = 'floor', amount = 0.5, min_distance = 0 }
        spots = { op = 'line_points', count = 2, length = 8 }
        copies = { op = 'repeat_at_points', input = 'ball', points = 'spots', count = 2 }
        apart = { op = 'move_to_sdf', points = 'rim', field = 'copies' }",
    );
    let (rest, landed) = (scene.places("rim"), scene.mesh("it"));
    let outward = Vec::from_iter(rest.iter().map(|p| (p - Vec3::X * 0.1).normalize()));
    let places = scene.places("it");
    assert_near(&places, outward.iter().map(|out| Vec3::X * 0.1 + out * 0.6), 0.008);
    assert_near(&normals(&landed), outward, 0.01);
    assert_near(&landed.colors, rest.iter().map(|_| Vec3::X), 1e-3);
    assert_near(&weights(&mut scene, "it"), rest.iter().map(|&p| Vec3::splat(from_ball(p).abs())), 0.008);
    assert_near(&scene.places("then"), places.iter().map(|p| p.with_y((p.y - 3.0) / 2.0)), 1e-3);
    assert!(scene.places("apart").iter().all(|&p| from_ball(p - Vec3::X * 4.0 * p.x.signum()).abs() < 0.01));
}

#[test]
fn sweeps_run_along_an_axis_from_a_centre_or_from_a_field() {
    let mut scene = with_ring(
        "origin = { op = 'line_points', count = 1 }
        it = { op = 'blend_mesh_to_points', mesh = 'ring', points = 'origin', field = 'ball', blend_mode = 'range_blend', \
        blend_value = 0.4, sweep_direction = [2, 0, 0], sweep_center = [0.3, 0, 0], sweep_length = 1.5 }",
    );
    let rest = scene.places("ring");
    type Order = fn(Vec3) -> f32;
    let sweeps: [(&str, Order); 3] = [
        ("axis", |p| (p.x - 0.3) / 1.5 + 0.5),
        ("center", |p| p.distance(Vec3::X * 0.3) / 1.5),
        ("field", |p| from_ball(p) / 1.5),
    ];
    for (sweep, order) in sweeps {
        scene.set("it/sweep", sweep);
        for (value, width) in [(0.4, 0.5_f32), (0.0, 0.5), (1.0, 0.5), (0.0, 0.0), (1.0, 0.0)] {
            scene.set("it/blend_value", &value.to_string());
            scene.set("it/range_width", &width.to_string());
            let remaining =
                |p| if width == 0.0 { 1.0 - value } else { (order(p).clamp(0.0, 1.0) - value) / width - value + 1.0 };
            assert_near(&scene.places("it"), rest.iter().map(|&p| p * remaining(p).clamp(0.0, 1.0)), 1e-4);
        }
    }
}

#[test]
fn the_sibling_blends_mix_everything_by_their_five_modes() {
    let mut scene = Scene::new(
        "red = { op = 'sphere_mesh', segments = 6, color = '#ff0000' }
        blue = { op = 'sphere_mesh', segments = 6, color = '#0000ff', radius = 2, rotate = [0, 50, 0] }
        a = { op = 'select_vertices', mesh = 'red', size = 9, strength = 0.25 }
        b = { op = 'select_vertices', mesh = 'blue', size = 9, strength = 0.4 }
        pa = { op = 'vertices_to_points', mesh = 'a' }
        pb = { op = 'vertices_to_points', mesh = 'b' }
        meshes = { op = 'blend_mesh_vertices', mesh = 'a', mesh_b = 'b', blend_value = 0.3 }
        points = { op = 'blend_points', points = 'pa', points_b = 'pb', blend_factor = 0.3 }",
    );
    let [a, b] = ["a", "b"].map(|node| scene.mesh(node));
    for (node, last) in [("meshes", 49.0), ("points", 48.0)] {
        for mode in 0..5 {
            scene.set(&format!("{node}/blend_mode"), &mode.to_string());
            let mixed = scene.mesh(node);
            for index in 0..49 {
                let x = ((index as f32 / last - 0.3) / 0.5 + 0.7).clamp(0.0, 1.0);
                let smooth =
                    if node == "points" { 6.0 * x.powi(5) - 15.0 * x.powi(4) + 10.0 * x.powi(3) } else { eased(x) };
                let f = [0.3, 0.25, 0.6, 1.0 - x, 1.0 - smooth][mode];
                let [from, to] = [&a, &b].map(|mesh| mesh.frames[index].axes().z_axis);
                let normal = if node == "points" {
                    Quat::from_rotation_y(f * 50_f32.to_radians()) * from
                } else {
                    from.lerp(to, f).normalize()
                };
                assert!(
                    mixed.positions[index].abs_diff_eq(a.positions[index].lerp(b.positions[index], f), 1e-4),
                    "{node} {mode}"
                );
                assert!(mixed.colors[index].abs_diff_eq(Vec3::X.lerp(Vec3::Z, f), 1e-3), "{node} {mode}");
                assert!(mixed.frames[index].axes().z_axis.abs_diff_eq(normal, 1e-3), "{node} {mode}");
            }
        }
    }
}
