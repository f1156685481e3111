//! Outlines, and the solids that need no depth.

use std::f32::consts::PI;

use glam::{Mat3, Vec2, Vec3, vec2};
use stairwell::geometry::Mesh;

use super::*;
use crate::meshes::{area, assert_alike, assert_near, normals, worst_alignment};

/// A ring around a dot, a square, a hairline and a speck.
fn motif(place: Vec2) -> bool {
    let radius = place.distance(vec2(-0.4, 0.3));
    let is_in = |middle: Vec2, half: Vec2| (place - middle).abs().cmplt(half).all();
    (0.3..0.5).contains(&radius)
        || radius < 0.1
        || is_in(vec2(0.6, 0.5), Vec2::splat(0.2))
        || is_in(vec2(0.0, -0.7), vec2(0.8, 0.01))
        || is_in(vec2(0.9, -0.2), Vec2::splat(0.006))
}

static MOTIF: LazyLock<PathBuf> = LazyLock::new(|| stencil("motif.png", 400, motif));

fn peak(mesh: &Mesh) -> f32 {
    mesh.bounds[1].z
}

#[track_caller]
fn assert_sound_base(scene: &mut Scene) -> Mesh {
    let (sheet, balloon) = (scene.with("thickness=0"), scene.with("thickness=1"));
    let outline = open_edges(&sheet);
    let flat = |vertex: u32| sheet.positions[vertex as usize].xy().as_dvec2();
    let enclosed: f64 = outline.iter().map(|&[a, b]| flat(a).perp_dot(flat(b)) / 2.0).sum();
    let areas = sheet.triangles.iter().map(|&[a, b, c]| (flat(b) - flat(a)).perp_dot(flat(c) - flat(a)) / 2.0);
    assert!(areas.clone().all(|area| area > 0.0));
    assert_close(areas.sum::<f64>() as f32, enclosed as f32, 1e-5);
    let on_outline: HashSet<u32> = outline.into_iter().flatten().collect();
    for (vertex, [front, _]) in (0..).zip(sides(&balloon, &sheet)) {
        assert!(if on_outline.contains(&vertex) { front.z == 0.0 } else { front.z > 0.0 }, "{front}");
    }
    assert_watertight(&balloon);
    sheet
}

#[test]
fn the_base_mesh_fills_the_mask_and_only_its_outline_stays_down() {
    let mut scene = solid("cutout", &MOTIF, "");
    let (ring, dot, rest) = (PI * 0.16, PI * 0.01, 0.16 + 0.032);
    let plain = assert_sound_base(&mut scene);
    assert_eq!(euler_number(&plain), 3);
    assert_close(area(&plain), PI * 0.25 + rest, 0.005);

    scene.set("it/fine_outline", "on");
    let fine = assert_sound_base(&mut scene);
    // Four islands and a hole.
    assert_eq!(euler_number(&fine), 3);
    assert_close(area(&fine), ring + dot + rest, 0.01);
}

#[test]
fn ragged_masks_make_sound_meshes() {
    for (seed, side) in (0..12).zip([3, 9, 24, 48].into_iter().cycle()) {
        let cell = [1.0, 0.3, 0.15][seed % 3] * side as f32 / 2.0;
        let image = stencil(&format!("ragged-{seed}.png"), side, |at| {
            chance(at * cell + 50.0 * seed as f32) > -0.15 || at.length() < 0.1
        });
        let keys = format!("cleanup_threshold = 0, edge_length = {}", [0.05, 0.3][seed / 6]);
        let mut scene = solid("cutout", &image, &keys);
        for is_fine in ["off", "on"] {
            scene.set("it/fine_outline", is_fine);
            assert_sound_base(&mut scene);
        }
    }
}

#[test]
fn a_balloon_has_the_height_and_the_volume_that_theory_gives() {
    let mut disc = solid("cutout", &DISC, "");
    let (sheet, balloon) = (disc.with("thickness=0"), disc.with("thickness=1"));
    assert!((2200..2600).contains(&sheet.positions.len()), "{}", sheet.positions.len());
    // At the rim the slope is infinite, and the outline is only as round as its pixels.
    for [front, back] in sides(&balloon, &sheet).into_iter().filter(|[front, _]| front.truncate().length() < 0.96) {
        assert_close(front.z, 0.45 * (1.0 - front.truncate().length_squared()).sqrt(), 0.001);
        assert_eq!(back, front.with_z(-front.z));
    }
    assert_close(volume(&balloon), 0.6 * PI, 0.01 * 0.6 * PI);
    assert_close(volume(&disc.with("thickness=0.3")), 0.3 * volume(&balloon), 1e-5);
    assert!(worst_alignment(&balloon) > 0.8);

    let half = stencil("half-disc.png", 600, |place| place.length() < 0.5);
    assert_close(2.0 * peak(&solid("cutout", &half, "edge_length = 0.02").with("")), peak(&balloon), 0.001);
    let strip = stencil("strip.png", 400, |place| place.y.abs() < 0.1);
    assert_close(peak(&solid("cutout", &strip, "edge_length = 0.02").with("")), 0.0636, 0.000636);
}

#[test]
fn no_thickness_is_one_flat_sheet_and_a_slab_has_square_rings() {
    let mut disc = solid("cutout", &DISC, "");
    let sheet = disc.with("thickness=0.0000009");
    assert!(points(&sheet).iter().all(|point| point.z == 0.0) && euler_number(&sheet) == 1);
    assert_alike(&disc.with("thickness=1 mode=uniform"), &sheet, 0.0);

    let slab = disc.with("uniform_thickness=0.3");
    assert_watertight(&slab);
    assert!(sides(&slab, &sheet).iter().all(|[front, back]| (front.z, back.z) == (0.0, -0.3)));
    assert_eq!(slab.triangles.len(), 2 * sheet.triangles.len() + 2 * 8 * open_edges(&sheet).len());
    assert_close(volume(&slab), 0.3 * area(&sheet), 1e-4);
    assert_near(&normals(&slab)[..sheet.positions.len()], vec![Vec3::Z; sheet.positions.len()], 1e-5);
}

#[test]
fn cleanup_takes_islands_by_their_flat_area_alone() {
    let cliffs = heights("cleanup.exr", 2.0, |place| chance(place * 8.0));
    let mut scene = solid("depth_cutout", &MOTIF, &format!("{cliffs}, fine_outline = true, thickness = 0"));
    assert_eq!(euler_number(&scene.with("cleanup_threshold=3")), 3);
    let cleaned = scene.with("cleanup_threshold=4");
    assert_eq!(euler_number(&cleaned), 1);
    let shown = |mesh: &Mesh| HashSet::<_>::from_iter(mesh.uvs.iter().map(|uv| uv.to_array().map(f32::to_bits)));
    assert!(shown(&scene.with("thickness=2 split_threshold=1")) == shown(&cleaned));
    assert_eq!(scene.with("cleanup_threshold=100").triangles.len(), 0);
}

#[test]
fn smoothing_follows_its_formula_and_none_moves_nothing() {
    let mut scene = solid("cutout", &MOTIF, "mode = 'uniform', uniform_thickness = 0.1");
    let rough = scene.with("");
    assert_alike(&scene.with("smooth=20 smooth_weight=0"), &rough, 0.0);
    assert_alike(&scene.with("smooth=0 smooth_weight=0.7"), &rough, 0.0);
    let (flatness, mut expected) = (blurred(&rough, angle_weighted_normals(&rough), 10), points(&rough));
    for _ in 0..3 {
        let targets = blurred(&rough, expected.clone(), 1);
        (0..expected.len()).for_each(|at| expected[at] = expected[at].lerp(targets[at], 0.7 * flatness[at].length()));
    }
    assert_near(&points(&scene.with("smooth=3")), expected, 1e-5);

    let sheet = scene.with("smooth=0 uniform_thickness=0");
    let (mut expected, border) = (points(&sheet), open_edges(&sheet));
    for &[a, b] in &border {
        let pull = 0.25 * (sheet.positions[b as usize] - sheet.positions[a as usize]).xyz();
        expected[a as usize] += pull;
        expected[b as usize] -= pull;
    }
    let smoothed = points(&scene.with("smooth=1 smooth_weight=1"));
    assert!(border.iter().all(|&[at, _]| smoothed[at as usize].abs_diff_eq(expected[at as usize], 1e-5)));
}

#[test]
fn the_inward_axis_changes_the_node_but_not_the_world() {
    let mut scene = Scene::new(&format!(
        "it = {{ op = 'cutout', image = {:?} }}
        moved = {{ op = 'transform', input = 'it', rotate = [20, 50, -70], scale = [1, 2, 0.5] }}",
        *MOTIF
    ));
    let (own, world) = (scene.with(""), scene.mesh("moved"));
    scene.set("it/inward_axis", "+x");
    assert_alike(&scene.mesh("moved"), &world, 1e-5);

    let (lying, turned) = (scene.with("keep_facing=off"), |p: Vec3| Vec3::new(-p.z, -p.x, p.y));
    assert_near(&points(&lying), points(&own).into_iter().map(turned), 1e-5);
    assert_near(&normals(&lying), normals(&own).into_iter().map(turned), 1e-4);
    // Turning it back by hand is the inverse that `keep_facing` applies.
    let back = Mat3::from_cols(turned(Vec3::X), turned(Vec3::Y), turned(Vec3::Z)).inverse();
    let (y, x, z) = back.to_euler(glam::EulerRot::YXZ);
    scene.set("it/rotate", &[x, y, z].map(|angle| angle.to_degrees().to_string()).join(" "));
    assert_near(&scene.places("moved"), points(&world), 1e-3);
}

#[test]
fn text_makes_the_same_solids() {
    let mut scene = Scene::new("it = { op = 'text', text = 'Bio' }");
    let sheet = assert_sound_base(&mut scene);
    // Four islands and three holes.
    assert_eq!(euler_number(&sheet), 1);
    assert_close(sheet.bounds[1].x - sheet.bounds[0].x, 2.0, 0.01);
    assert!(scene.with("letter_spacing=0.5").bounds[1].y < 0.8 * sheet.bounds[1].y);
    assert_watertight(&scene.with("mode=uniform"));
    assert!(Scene::new("it = { op = 'text', text = \"Bio\\nBio\" }").with("").bounds[1].y > 0.95);
}
