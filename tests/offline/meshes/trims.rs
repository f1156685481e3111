//! What follows a trim whose holes move.

use glam::Vec3;

use super::{Scene, area, assert_near, corners, normals};

/// A square from -1 to 1 in x and z, less the half on the side where `half` is.
fn halved(segments: u32, after: &str) -> String {
    format!(
        "sheet = {{ op = 'grid_mesh', segments = {segments} }}
        half = {{ op = 'select_vertices', mesh = 'sheet', volume = 'box', center = [-1, 0, 0], size = 1.001, fall_off = 0 }}
        rest = {{ op = 'trim_faces', mesh = 'half', selected_above = 0.9 }}
        {after}"
    )
}

#[test]
fn holes_move_through_every_operator_that_makes_faces() {
    for op in
        ["'subdivide'", "'split_faces'", "'trim_faces'", "'instance_mesh', points = 'one', size = 1, turn = false"]
    {
        let after = format!(
            "one = {{ op = 'grid_points', count = 1 }}
            between = {{ op = {op}, mesh = 'rest' }}
            fine = {{ op = 'subdivide', mesh = 'between', levels = 2 }}"
        );
        let mut scene = Scene::new(&halved(4, &after));
        for (center, left) in [(-1.0, 2.0), (1.0, 2.0), (5.0, 4.0), (0.0, 0.0), (-1.0, 2.0)] {
            scene.set("half/center", &format!("{center} 0 0"));
            let fine = scene.mesh("fine");
            let places = || fine.triangles.iter().flat_map(|triangle| corners(&fine, triangle));
            assert!((area(&fine) - left).abs() < 1e-3, "{op} at {center}");
            assert!(places().all(|place| (place.x - center).abs() > 0.999), "{op} at {center}");
        }
    }
}

#[test]
fn normals_are_of_the_faces_that_are_left_now() {
    let nodes = halved(
        4,
        "bent = { op = 'deform_mesh', mesh = 'rest', twist = 40, twist_axis = 'x' }
        it = { op = 'recompute_normals', mesh = 'bent' }",
    );
    let [mut moved, mut fresh] = [(); 2].map(|()| Scene::new(&nodes));
    moved.compute("it");
    let [found, expected] = [&mut moved, &mut fresh].map(|scene| {
        scene.set("half/center", "1 0 0");
        normals(&scene.mesh("it"))
    });
    assert_near(&found, expected, 1e-5);
}

#[test]
fn scattered_points_spread_over_what_is_left_and_move_only_if_their_face_goes() {
    let mut scene = Scene::new(&halved(40, "dust = { op = 'scatter_points', mesh = 'rest', count = 4000 }"));
    scene.compute("dust");
    let mut before: Vec<Vec3> = Vec::new();
    for edge in [1.0, 0.0, -0.95] {
        scene.set("half/center", &format!("{} 0 0", edge + 1.0));
        let places = scene.places("dust");
        assert!(places.len() == 4000 && places.iter().all(|place| place.x < edge + 1e-4), "{edge}");
        for quarter in 0..4 {
            let count = places.iter().filter(|place| (2.0 * place.z + 2.0) as u32 == quarter).count();
            assert!(count.abs_diff(1000) < 100, "{edge}: {count}");
        }
        if edge == 0.0 {
            assert!(before.iter().zip(&places).all(|(before, now)| before.x > 0.0 || before == now));
        }
        before = places;
    }
    scene.set("half/center", "0 0 0");
    assert_eq!(scene.mesh("dust").colors, [Vec3::ZERO; 4000]);
}

#[test]
fn a_large_mesh_follows_its_trims_knobs_in_the_same_frame() {
    let mut scene = Scene::live(&halved(102, "fine = { op = 'subdivide', mesh = 'rest' }"));
    scene.settle("fine");
    for (name, value, left) in
        [("selected_above", "1", 4.0), ("selected_above", "0.8", 2.0), ("longest_edge", "0.01", 0.0)]
    {
        scene.set(&format!("rest/{name}"), value);
        assert!((area(&scene.mesh("fine")) - left).abs() < 1e-2, "{name} at {value}");
    }
}

#[test]
fn a_simulation_runs_on_while_a_trims_knobs_move() {
    let mut scene = Scene::new(&halved(
        4,
        "dust = { op = 'scatter_points', mesh = 'rest', count = 9 }
        fall = { op = 'point_simulation', points = 'dust', gravity = [0, -5, 0] }",
    ));
    for frame in 0..5 {
        scene.live.bars = 0.1 * f64::from(frame);
        scene.set("rest/longest_edge", &format!("{}", 2 + frame));
        scene.compute("fall");
    }
    assert!(scene.places("fall").iter().all(|place| place.y < -0.3));
}
