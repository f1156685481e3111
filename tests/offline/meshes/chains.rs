//! How operators are fused into passes, and how blends pair their inputs.

use std::collections::HashMap;

use glam::{Vec3, Vec4Swizzles, vec3};
use stairwell::plan::passes::Passes;
use stairwell::preset::Preset;
use stairwell::render::Gpu;
use stairwell::render::mesh::{Activity, MeshComputer};

use super::{Scene, assert_alike, assert_near, corners, worst_alignment};
use crate::support::{GPU, scratch_file};

fn chains() -> Scene {
    Scene::new(
        "globe.op = 'sphere_mesh'
        ring = { op = 'torus_mesh', segments = [10, 7] }
        cloud = { op = 'vertices_to_points', mesh = 'globe' }
        storm = { op = 'add_noise', points = 'cloud', strength = 2, rotation_lookup_distance = 0.01 }
        rim = { op = 'vertices_to_points', mesh = 'ring' }
        same = { op = 'blend_mesh_to_points', mesh = 'globe', points = 'cloud' }
        noisy = { op = 'blend_mesh_to_points', mesh = 'globe', points = 'storm', blend_value = 1 }
        onto = { op = 'blend_mesh_to_points', mesh = 'globe', points = 'rim', blend_value = 1 }
        moved = { op = 'transform', input = 'noisy', scale = [1, 2, 3], rotate = [0, 90, 0], translate = [5, 0, 0] }
        again = { op = 'blend_mesh_to_points', mesh = 'moved', points = 'cloud', blend_value = 0.25 }",
    )
}

#[test]
fn generated_meshes_are_in_order_and_face_outwards() {
    let mut scene = chains();
    let (globe, ring) = (scene.mesh("globe"), scene.mesh("ring"));
    assert_eq!((globe.positions.len(), globe.triangles.len()), (65 * 33, 64 * 32 * 2));
    assert!(globe.positions[0].xyz().abs_diff_eq(Vec3::Y, 1e-4));
    assert!(globe.positions[16 * 65 + 16].xyz().abs_diff_eq(Vec3::X, 1e-4));
    assert!(globe.frames[16 * 65].axes().x_axis.abs_diff_eq(Vec3::X, 1e-3));
    assert!(ring.positions[0].xyz().abs_diff_eq(vec3(0.0, 1.0, 0.5), 1e-4));
    assert!(worst_alignment(&globe) > 0.99 && worst_alignment(&ring) > 0.8);
}

#[test]
fn noise_is_smooth_and_bounded_and_normals_follow_it() {
    let mut scene = chains();
    scene.set("globe/segments", "256 128");
    scene.set("storm/strength", "1");
    let (globe, noisy) = (scene.mesh("globe"), scene.mesh("noisy"));
    let moves: Vec<Vec3> = noisy.positions.iter().zip(&globe.positions).map(|(a, b)| (a - b).xyz() * 10.0).collect();
    let furthest = moves.iter().fold(Vec3::ZERO, |most, by| most.max(by.abs()));
    assert!(furthest.min_element() > 0.4 && furthest.max_element() < 1.1, "{furthest}");
    assert!(moves.chunks(257).flat_map(|row| row.windows(2)).all(|pair| pair[0].distance(pair[1]) < 0.25));
    assert!(worst_alignment(&noisy) > 0.95, "{}", worst_alignment(&noisy));
}

#[test]
fn drift_slides_the_noise_as_phase_does_but_frequency_does_not_multiply_it() {
    let [by_phase, by_drift] = [("phase", "3"), ("drift", "1.5")].map(|(name, value)| {
        let mut scene = chains();
        scene.set("storm/frequency", "0.5");
        scene.set(&format!("storm/{name}"), value);
        scene.places("storm")
    });
    assert_near(&by_drift, by_phase, 1e-5);
}

#[test]
fn a_gpu_with_only_the_default_limits_computes_the_same() {
    let nodes = "globe = { op = 'sphere_mesh', color = '#ff8000' }
        holed = { op = 'trim_faces', mesh = 'globe', longest_edge = 0.13 }
        finer = { op = 'subdivide', mesh = 'holed' }
        ball = { op = 'sphere', radius = 0.5 }
        specks = { op = 'scatter_points', mesh = 'holed', count = 500 }
        pulled = { op = 'move_to_sdf', points = 'specks', field = 'ball' }
        blend = { op = 'blend_mesh_to_points', mesh = 'finer', points = 'pulled', blend_value = 0.4 }";
    let narrow = Gpu::on(wgpu::Limits::default(), GPU.adapter.clone()).unwrap();
    let mut scene = Scene { computer: MeshComputer::new(&narrow, true), ..Scene::new(nodes) };
    let (found, expected) = (scene.mesh("blend"), Scene::new(nodes).mesh("blend"));
    assert_alike(&found, &expected, 1e-5);
    assert_eq!(found.colors, expected.colors);
}

#[test]
fn pairings_reach_the_right_points() {
    let mut scene = chains();
    let ring = scene.mesh("ring").positions;
    type Pairing = fn(usize) -> usize;
    let pairings: [(&str, Pairing); 2] = [("wrap_around", |i| i % 88), ("adjust", |i| i * 88 / 2145)];
    for (pairing, paired) in pairings {
        scene.set("onto/pairing", pairing);
        for (index, position) in scene.mesh("onto").positions.iter().enumerate() {
            assert!(position.abs_diff_eq(ring[paired(index)], 1e-5), "{pairing} at {index}");
        }
    }
}

#[test]
fn a_blend_feeds_further_passes_which_follow_its_knobs() {
    let mut scene = chains();
    for strength in ["1", "0.2"] {
        scene.set("storm/strength", strength);
        let mut reference = chains();
        reference.set("storm/strength", strength);
        let [globe, noisy] = ["globe", "noisy"].map(|node| reference.mesh(node).positions);
        for (index, position) in scene.mesh("again").positions.iter().enumerate() {
            let moved = vec3(5.0 + 3.0 * noisy[index].z, 2.0 * noisy[index].y, -noisy[index].x);
            assert!(position.xyz().abs_diff_eq(moved.lerp(globe[index].xyz(), 0.25), 1e-4));
        }
    }
    assert!(worst_alignment(&scene.mesh("moved")) > 0.9);
}

#[test]
fn blending_with_its_own_points_changes_nothing_even_where_uvs_are_mirrored() {
    let butterfly =
        "v 0 0 0\nv 0 1 0\nv 1 0 1\nv -1 0 1\nv 0 0 0\nv 0 1 0\nvt 0 0\nvt 0 1\nvt 1 0\nf 1/1 3/3 2/2\nf 5/1 6/2 4/3";
    let file = format!("op = 'load_mesh', path = {:?}", scratch_file("butterfly.obj", butterfly));
    for model in [&file, "op = 'sphere_mesh'"] {
        let mut scene = Scene::new(&format!(
            "model = {{ {model} }}
            cloud = {{ op = 'vertices_to_points', mesh = 'model' }}
            same = {{ op = 'blend_mesh_to_points', mesh = 'model', points = 'cloud', scatter = 1 }}"
        ));
        let mesh = scene.mesh("model");
        let mirrored = mesh.frames.iter().filter(|frame| frame.axes().determinant() < 0.0).count();
        assert_eq!(mirrored, if model == file { 3 } else { 0 });
        for mode in ["blend", "use_selected_as_weight", "range_blend", "range_blend_smooth"] {
            scene.set("same/blend_mode", mode);
            assert_alike(&scene.mesh("same"), &mesh, 2e-6);
        }
    }
}

#[test]
fn a_fused_chain_is_one_pass_and_agrees_with_a_pass_for_each_operator() {
    let steps = [
        "op = 'select_vertices', center = [0, 1, 0], mesh",
        "op = 'deform_mesh', twist = 40, taper = 0.3, use_vertex_selection = true, mesh",
        "op = 'vertices_to_points', offset_by_tbn = [0, 0.1, 0.2], mesh",
        "op = 'set_fx', write = 'f2', volume = 'zebra', points",
        "op = 'add_noise', strength = 3, variation = 0.1, strength_factor = 'f2', points",
        "op = 'transform', rotate = [10, 20, 30], scale = [1, 2, 1], input",
        "op = 'soft_transform_points', translate = 0.3, rotate = 30, points",
        "op = 'move_to_sdf', field = 'ball', amount = 0.5, min_distance = 0, points",
        "op = 'blend_mesh_to_points', mesh = 'n0', blend_mode = 'use_f2_as_weight', take_color = 1, points",
    ];
    let [fused, apart] = [false, true].map(|is_apart| {
        let mut nodes = "ball = { op = 'sphere', color = '#ff8000' }\nn0 = { op = 'torus_mesh' }\n".to_string();
        for (index, step) in steps.iter().enumerate() {
            nodes += &format!("n{} = {{ {step} = 'n{index}' }}\n", index + 1);
            // A simulation that is held at its input only stores it; so does trimming nothing.
            let store =
                if index < 2 { "op = 'trim_faces', mesh" } else { "op = 'point_simulation', reset = true, points" };
            if is_apart && index < 8 {
                nodes = nodes.replace(&format!("n{} = {{", index + 1), &format!("made{index} = {{"));
                nodes += &format!("n{} = {{ {store} = 'made{index}' }}\n", index + 1);
            }
        }
        let mut scene = Scene::new(&nodes);
        let passes = Passes::new(&scene.live, &scene.assets, &[scene.live.preset().node_named("n9").unwrap()]).passes;
        assert_eq!(passes.len(), if is_apart { 11 } else { 1 });
        scene.mesh("n9")
    });
    assert_alike(&apart, &fused, 2e-4);
    assert_near(&apart.colors, fused.colors, 2e-3);
}

#[test]
fn nothing_runs_while_nothing_changes() {
    let mut scene = Scene::new(
        "ball.op = 'sphere'
        other.op = 'box'
        ring = { op = 'torus_mesh', segments = 8 }
        dust = { op = 'scatter_points', mesh = 'ring', count = 100 }
        landed = { op = 'move_to_sdf', points = 'dust', field = 'ball' }
        morph = { op = 'blend_mesh_to_points', mesh = 'ring', points = 'landed' }",
    );
    scene.compute("morph");
    for (address, activity) in
        [("other/size", Activity::Still), ("ball/radius", Activity::Changed), ("camera/fov", Activity::Still)]
    {
        scene.set(address, "3");
        scene.live.bars += 1.0;
        scene.compute("morph");
        assert_eq!(scene.computer.activity(), activity, "{address}");
    }
}

const INTO_A_RING: &str = "globe = { op = 'sphere_mesh', segments = [96, 48] }
    ring = { op = 'torus_mesh', segments = [50, 30], rotate = [40, 70, 0], center = [3, 0, 0] }
    rim = { op = 'vertices_to_points', mesh = 'ring' }
    morph = { op = 'blend_mesh_to_points', mesh = 'globe', points = 'rim', blend_value = 1, pairing = 'spatial' }";

#[test]
fn a_spatial_pairing_covers_the_goal_and_keeps_neighbours_together() {
    let mut scene = Scene::new(INTO_A_RING);
    let (ring, morphed) = (scene.places("ring"), scene.mesh("morph"));
    let gap = |from: Vec3, to: &[Vec3]| to.iter().map(|point| point.distance(from)).fold(f32::MAX, f32::min);
    let landed = scene.places("morph");
    assert!(landed.iter().all(|&vertex| gap(vertex, &ring) < 0.2));
    assert!(ring.iter().filter(|&&point| gap(point, &landed) > 0.2).count() < ring.len() / 50);
    let is_stretched = |triangle: &&[u32; 3]| {
        let [a, b, c] = corners(&morphed, triangle);
        a.distance(b).max(b.distance(c)).max(c.distance(a)) > 0.5
    };
    assert!(morphed.triangles.iter().filter(is_stretched).count() < morphed.triangles.len() / 50);
    scene.set("morph/glide", "0");
    assert!(scene.places("morph").iter().all(|&vertex| gap(vertex, &ring) < 1e-5));
}

#[test]
fn a_live_computer_pairs_aside_and_then_holds_its_pairs() {
    let (mut scene, expected) = (Scene::live(INTO_A_RING), Scene::new(INTO_A_RING).places("morph"));
    scene.compute("morph");
    assert!(scene.computer.read().is_err());
    scene.settle("morph");
    assert_near(&scene.places("morph"), expected.iter().copied(), 1e-5);
    scene.set("ring/center", "3 1 0");
    assert_near(&scene.places("morph"), expected.iter().map(|place| place + Vec3::Y), 1e-4);
}

#[test]
fn random_scatter_differs_between_neighbours_but_keeps_seams_shut_while_the_mesh_moves() {
    for shape in ["sphere_mesh", "torus_mesh", "box_mesh", "cylinder_mesh"] {
        let mut scene = Scene::new(&format!(
            "coarse = {{ op = '{shape}', segments = 12 }}
            fine = {{ op = 'subdivide', mesh = 'coarse' }}
            far = {{ op = 'line_points', count = 1 }}
            morph = {{ op = 'blend_mesh_to_points', mesh = 'fine', points = 'far', scatter = 1, scatter_mode = 'random', mark = true }}"
        ));
        let rest = scene.places("fine");
        let weights =
            |scene: &mut Scene| Vec::from_iter(scene.mesh("morph").positions.iter().map(|position| position.w));
        let (before, mut by_place) = (weights(&mut scene), HashMap::new());
        for (place, weight) in rest.iter().zip(&before) {
            assert_eq!(
                *by_place.entry((place * 997.0).round().as_ivec3()).or_insert(weight),
                weight,
                "{shape} at {place}"
            );
        }
        assert!(by_place.len() < rest.len());
        let mean_step = before.windows(2).map(|pair| (pair[0] - pair[1]).abs()).sum::<f32>() / before.len() as f32;
        assert!(mean_step > 0.27, "{shape}: {mean_step}");
        scene.set("coarse/rotate", "10 20 30");
        assert_eq!(weights(&mut scene), before);
    }
}

#[test]
fn a_field_that_only_points_read_has_a_size_limit_too() {
    let doubled = (1..20).map(|n| format!("f{n} = {{ op = 'combine', inputs = ['f{0}', 'f{0}'] }}\n", n - 1));
    let text = "draw = []\n[nodes]\nf0.op = 'box'\np.op = 'line_points'\nm = { op = 'move_to_sdf', points = 'p', field = 'f19' }\n";
    let problem = Preset::parse("test.toml".as_ref(), doubled.fold(text.into(), |all, node| all + &node)).unwrap_err();
    assert!(problem.cause.contains("8192 operators"), "{problem}");
}
