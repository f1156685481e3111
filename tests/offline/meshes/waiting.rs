//! What plays while tables are made aside.

use super::{Scene, assert_alike, assert_near};

fn blend(pairing: &str, after: &str) -> String {
    format!(
        "globe = {{ op = 'sphere_mesh', segments = [16, 8], color = '#ff0000' }}
        rim = {{ op = 'ring_points', count = 40 }}
        morph = {{ op = 'blend_mesh_to_points', mesh = 'globe', points = 'rim', pairing = '{pairing}' }}
        {after}"
    )
}

#[test]
fn a_pass_added_after_a_waiting_blend_waits_for_its_colours_and_seeds() {
    for op in [
        "'split_faces'",
        "'subdivide'",
        "'trim_faces'",
        "'scatter_points', count = 99",
        "'instance_mesh', points = 'rim'",
        "'blend_mesh_to_points', points = 'rim'",
        "'recompute_normals'",
    ] {
        let mut scene = Scene::live(&blend("wrap_around", ""));
        scene.compute("morph");
        let edited = blend("spatial", &format!("it = {{ op = {op}, mesh = 'morph' }}"));
        scene.edit(&edited);
        scene.compute("it");
        assert!(scene.computer.read().is_err(), "{op}");
        scene.settle("it");
        let (found, expected) = (scene.mesh("it"), Scene::new(&edited).mesh("it"));
        assert_alike(&found, &expected, 1e-5);
        assert_eq!(found.colors, expected.colors, "{op}");
    }
}

#[test]
fn areas_are_of_the_edited_blend_and_not_of_the_one_that_played_on() {
    let dust = "dust = { op = 'scatter_points', mesh = 'morph', count = 99 }";
    let mut scene = Scene::live(&blend("wrap_around", dust));
    scene.compute("dust");
    scene.edit(&blend("spatial", dust));
    scene.settle("dust");
    assert_near(&scene.places("dust"), Scene::new(&blend("spatial", dust)).places("dust"), 1e-5);
}

#[test]
fn a_level_that_was_left_out_follows_its_input_while_it_waits() {
    let mut scene = Scene::live(
        "sheet = { op = 'grid_mesh', segments = 120 }
        fine = { op = 'subdivide', mesh = 'sheet', max_faces = 100000 }",
    );
    scene.compute("fine");
    scene.set("sheet/segments", "105 105");
    scene.compute("fine");
    assert!((super::area(&scene.computer.read().unwrap()) - 4.0).abs() < 1e-2);
}

#[test]
fn a_mesh_whose_count_never_rests_leaves_others_their_turn() {
    let mut scene = Scene::live(
        "restless = { op = 'grid_mesh' }
        first = { op = 'subdivide', mesh = 'restless' }
        steady = { op = 'grid_mesh', segments = 101 }
        second = { op = 'subdivide', mesh = 'steady' }",
    );
    let nodes = ["first", "second"].map(|name| scene.live.preset().node_named(name).unwrap());
    let arrived = (102..250).find_map(|segments| {
        scene.set("restless/segments", &format!("{segments} 101"));
        scene.computer.compute(&scene.live, &scene.assets, &nodes).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(20));
        scene.computer.read().ok()
    });
    assert_eq!(arrived.map(|mesh| mesh.positions.len()), Some(203 * 203));
}
