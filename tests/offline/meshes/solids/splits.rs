//! Cuts, and knobs that are played.

use std::collections::HashMap;

use glam::Vec3;
use stairwell::render::mesh::{Activity, MeshComputer};

use super::*;
use crate::meshes::assert_alike;
use crate::support::GPU;

fn rubble(name: &str) -> Scene {
    solid("depth_cutout", &SQUARE, &heights(name, 2.0, |place| 0.2 * chance(place * 12.0)))
}

/// Each face's corners by where they are in the picture, for each edge that is open.
fn cuts(mesh: &Mesh) -> HashSet<[[u32; 2]; 2]> {
    let in_picture = |vertex: u32| mesh.uvs[vertex as usize].to_array().map(f32::to_bits);
    open_edges(mesh).into_iter().map(|edge| edge.map(in_picture)).collect()
}

#[test]
fn the_threshold_stands_for_a_slope() {
    for (slope, holds, parts) in [(4.0, 0.5, 0.7), (6.0, 0.4, 0.5), (2.4, 1.0, 1.1), (2.6, 0.0, 1.0)] {
        let ramp = heights(&format!("ramp-{slope}.exr"), 2.0, |place| slope * place.x);
        let mut scene = solid("depth_cutout", &SQUARE, &format!("{ramp}, edge_length = 0.1"));
        let whole = scene.with("");
        assert_alike(&scene.with(&format!("split_threshold={holds}")), &whole, 0.0);
        assert!(points(&scene.with(&format!("split_threshold={parts}"))) != points(&whole), "{slope}");
    }
}

#[test]
fn cuts_only_grow_keep_every_face_and_stay_watertight() {
    let mut scene = rubble("rubble.exr");
    let whole = scene.with("thickness=0");
    let mut before = cuts(&whole);
    for threshold in [0.2, 0.4, 1.0] {
        let sheet = scene.with(&format!("mode=balloon thickness=0 depth_scale=1 split_threshold={threshold}"));
        let now = cuts(&sheet);
        assert!(now.is_superset(&before) && now.len() > before.len());
        assert_eq!(sheet.triangles.len(), whole.triangles.len());
        assert_eq!(scene.with("depth_scale=0").triangles, sheet.triangles);
        for moves in ["thickness=1", "depth_scale=2 smooth=1", "smooth=0 mode=uniform"] {
            assert_watertight(&scene.with(moves));
        }
        before = now;
    }
    assert!(before.len() - cuts(&whole).len() > 2 * 1000);
}

#[test]
fn cut_vertices_slide_along_their_rays() {
    let mut scene = rubble("rays.exr");
    let (whole, cut) = (scene.with("thickness=0"), scene.with("split_threshold=1"));
    let key = |uv: &Vec2| uv.to_array().map(f32::to_bits);
    let uncut: HashMap<_, Vec3> = whole.uvs.iter().map(key).zip(points(&whole)).collect();
    let mut moved = 0;
    for (uv, point) in cut.uvs.iter().zip(points(&cut)) {
        let [was, is] = [uncut[&key(uv)], point].map(|point| point.truncate() / (CAMERA - point.z));
        assert!(is.abs_diff_eq(was, 1e-7), "{is} for {was}");
        moved += usize::from(point.distance(uncut[&key(uv)]) > 0.02);
    }
    assert!(moved > 300, "{moved}");
}

#[test]
fn a_solid_depends_on_its_knobs_and_not_on_their_past() {
    let (mut played, mut rng) = (rubble("past.exr"), fastrand::Rng::with_seed(7));
    let flat = played.with("thickness=0");
    let key = |uv: &Vec2| uv.to_array().map(f32::to_bits);
    let balloon: HashMap<_, f32> = flat.uvs.iter().map(key).zip(played.computer.read_fx2().unwrap()).collect();
    assert_eq!(balloon.values().copied().reduce(f32::max), Some(1.0));
    let knobs = "thickness mode uniform_thickness split_threshold edge_round front_inflation normal_smooth depth_scale
        reference_shift smooth smooth_weight material";
    for round in 0..6 {
        let mut last = Mesh::default();
        for _ in 0..8 {
            let name = rng.choice(Vec::from_iter(knobs.split_whitespace())).unwrap();
            let position = if rng.u8(..5) == 0 { 0.0 } else { rng.f32() };
            played.live.set_position(played.live.preset().find(&format!("it/{name}")).unwrap(), position);
            last = played.with("");
        }
        assert!(last.uvs.iter().map(|uv| balloon[&key(uv)]).eq(played.computer.read_fx2().unwrap()), "{round}");
        let computer = MeshComputer::new(&GPU, true);
        assert_alike(
            &last,
            &Scene { live: played.live.clone(), assets: played.assets.clone(), computer }.with(""),
            0.0,
        );
    }
}

#[test]
fn while_a_solid_is_remade_aside_the_last_one_plays() {
    let mut scene = rubble("aside.exr");
    let expected = scene.with("edge_length=0.025 split_threshold=0.6");
    scene.computer = MeshComputer::new(&GPU, false);
    let settle = |scene: &mut Scene| {
        let node = scene.live.preset().node_named("it").unwrap();
        loop {
            let outcome = scene.computer.compute(&scene.live, &scene.assets, &[node]);
            if scene.computer.is_settled() && scene.computer.activity() == Activity::Still {
                return outcome;
            }
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
    };
    scene.set("it/split_threshold", "0");
    settle(&mut scene).unwrap();
    let whole = scene.with("");
    assert_eq!(scene.with("split_threshold=0.3").triangles, whole.triangles);
    for threshold in [0.4, 0.9, 0.6] {
        assert_watertight(&scene.with(&format!("split_threshold={threshold}")));
    }
    settle(&mut scene).unwrap();
    assert_alike(&scene.with(""), &expected, 0.0);

    scene.set("it/key", "dark");
    assert!(settle(&mut scene).unwrap_err().contains("it: the mask is empty: no pixel is darker than key_level 0.5"));
    assert_alike(&scene.computer.read().unwrap(), &expected, 0.0);
    assert_alike(&scene.with("key=auto"), &expected, 0.0);
}
