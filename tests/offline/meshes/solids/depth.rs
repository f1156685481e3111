//! Cutouts and balloons that are shaped by a depth map.

use glam::{Vec2, Vec3};
use stairwell::render::kernel::{Kernel, Slot};

use super::*;
use crate::meshes::{assert_alike, assert_near};
use crate::support::{GPU, compute};

/// The disc's balloon. It is 0 on all the pixels that the outline's depth is padded from.
fn dome(place: Vec2) -> f32 {
    if place.length() < 0.984 { 0.45 * (1.0 - place.length_squared()).sqrt() } else { 0.0 }
}

/// With a standard deviation of 0.01, and its own value around each vertex within the outline.
fn grain(place: Vec2) -> f32 {
    0.01 * 3.0_f32.sqrt() * chance(place * 30.0) * f32::from(dome(place) > 0.0)
}

/// A depth cutout of the disc, its projected surface and its balloon heights. The map is fine, because
/// padding moves a sloping outline by a few of its pixels.
fn disc(name: &str, height: impl Fn(Vec2) -> f32) -> (Scene, Mesh, Vec<f32>) {
    static HEIGHTS: LazyLock<Vec<f32>> =
        LazyLock::new(|| points(&solid("cutout", &DISC, "").with("")).iter().map(|point| point.z).collect());
    let mut scene = solid("depth_cutout", &DISC, &fine_heights::<1000>(name, 1.0, height));
    let surface = scene.with("thickness=0");
    let balloon = HEIGHTS[..surface.positions.len()].to_vec();
    (scene, surface, balloon)
}

/// The GPU's own g(k, a).
fn inflation(pairs: &[[f32; 2]]) -> Vec<f32> {
    let source = [include_str!("../../../../shaders/solid/curves.wgsl"), include_str!("inflation.wgsl")].concat();
    compute(&Kernel::new(&GPU, &source, &[&[], &[Slot::Read, Slot::Write]], "inflate"), &[], pairs)
}

#[test]
fn front_inflation_adds_volumes() {
    let known =
        [([1.0, 1.0], 0.322799), ([0.0, 0.7], 0.7), ([3.0, 0.0], 0.0), ([1.0, 2.0], 1.120953), ([2.0, 1.0], 0.120953)];
    for (found, (_, expected)) in inflation(&known.map(|(pair, _)| pair)).into_iter().zip(known) {
        assert_close(found, expected, 1e-5);
    }
    assert_close(inflation(&[[1.0, 1e-6]])[0], 4e-8, 4e-11);
    let table = inflation(&Vec::from_iter((0..400).map(|at| [(at / 20) as f32 * 0.2, (at % 20 + 1) as f32 * 0.2])));
    assert!(table.chunks(20).all(|row| row.is_sorted_by(|a, b| a < b)));
    assert!(table.iter().zip(&table[20..]).all(|(a, b)| a > b));
}

#[test]
fn structure_counts_the_balloons_in_the_depth() {
    for kappa in [0.0_f32, 1.0] {
        let [most, least] = inflation(&[[(kappa - 0.03).max(0.0), 1.0], [kappa + 0.03, 1.0]])[..] else { panic!() };
        let (mut scene, surface, balloon) =
            disc(&format!("structure-{kappa}.exr"), |at| 0.5 * at.x + kappa * dome(at) + grain(at));
        let [plain, swollen] = ["0", "1"].map(|by| points(&scene.with(&format!("thickness=1 front_inflation={by}"))));
        for vertex in (0..surface.positions.len()).filter(|&vertex| balloon[vertex] > 0.0) {
            let swelling = swollen[vertex].distance(plain[vertex]) / balloon[vertex];
            assert!((least..=most + 1e-4).contains(&swelling), "{swelling} at {}", place(&surface, vertex));
        }
    }
}

#[test]
fn a_dome_is_completed_and_its_grain_stays_off_the_back() {
    let (mut scene, surface, balloon) = disc("dome.exr", dome);
    let [low, high] = scene.with("thickness=1").bounds;
    assert_close(high.z, 0.595, 0.002);
    assert_close(low.z, -0.45, 0.002);

    let smooth = sides(&scene.with("edge_round=0 front_inflation=0"), &surface);
    let (mut grainy, ..) = disc("grainy-dome.exr", |at| dome(at) + grain(at));
    let grainy = sides(&grainy.with("thickness=1 edge_round=0 front_inflation=0"), &surface);
    let inner = Vec::from_iter((0..balloon.len()).filter(|&vertex| place(&surface, vertex).length() < 0.9));
    for &vertex in &inner {
        assert!(smooth[vertex][0].abs_diff_eq(surface.positions[vertex].xyz(), 0.002));
        assert_close(smooth[vertex][1].z, -balloon[vertex], 0.002);
    }
    let squares: f32 = inner.iter().map(|&vertex| (grainy[vertex][1].z - smooth[vertex][1].z).powi(2)).sum();
    let on_back = (squares / inner.len() as f32).sqrt();
    assert!(on_back < 0.05 * 0.01, "{on_back}");
}

#[test]
fn a_flat_depth_grows_backwards_by_as_much_as_the_blur_reaches() {
    let (mut scene, surface, _) = disc("level.exr", |_| 0.0);
    let [low, high] = scene.with("thickness=1").bounds;
    assert_close(high.z, 0.45, 0.01);
    assert_close(low.z, -0.79, 0.01);

    for (sides, point) in sides(&scene.with("thickness=0.001"), &surface).into_iter().zip(points(&surface)) {
        assert!(sides.iter().all(|side| side.distance(point) <= 0.001));
    }
    assert_alike(&scene.with("thickness=1 mode=uniform uniform_thickness=0"), &surface, 0.0);
    assert_eq!(euler_number(&surface), 1);
    assert_close(scene.with("mode=balloon edge_length=0.02").bounds[0].z, -0.88, 0.01);
}

#[test]
fn a_hollow_keeps_a_twentieth_of_its_balloon() {
    let (mut scene, surface, balloon) = disc("hollow.exr", |at| -6.0 * dome(at));
    let thin = sides(&scene.with("thickness=0.0001 front_inflation=0"), &surface);
    let inner = thin.iter().zip(&balloon).filter(|&(_, &balloon)| balloon > 0.0);
    let least = inner.map(|([front, back], balloon)| front.distance(*back) / 1e-4 / balloon).fold(1.0, f32::min);
    assert_close(least, 0.05, 0.01);
}

#[test]
fn a_uniform_solid_grows_along_normals_that_are_blurred_pass_by_pass() {
    let (mut scene, surface, _) = disc("waves.exr", |at| 0.2 * (5.0 * at.x).sin() * at.y + 3.0 * grain(at));
    let unit = |directions: Vec<Vec3>| Vec::from_iter(directions.into_iter().map(Vec3::normalize));
    for (passes, more) in [(50, 256), (7, 36), (0, 0)] {
        let near = unit(blurred(&surface, angle_weighted_normals(&surface), passes));
        let broad = unit(blurred(&surface, near.clone(), more));
        let found = sides(&scene.with(&format!("mode=uniform normal_smooth={passes}")), &surface);
        let expected = points(&surface).into_iter().zip(near).zip(broad);
        assert_near(found.as_flattened(), expected.flat_map(|((s, n), m)| [s + 0.2 * m, s - 0.2 * n]), 1e-5);
    }
    assert_near(&points(&scene.with("front_inflation=0"))[..surface.positions.len()], points(&surface), 1e-6);
}

#[test]
fn a_depth_balloon_is_mirrored_and_stands_on_its_fitted_plane() {
    let tilted = heights("tilted.exr", 1.0, |at| 0.4 * at.x - 0.2 * at.y + if at.length() < 0.2 { 0.1 } else { 0.0 });
    let mut scene = solid("depth_balloon", &DISC, &tilted);
    let (sheet, both) = (scene.with("thickness=0"), scene.with("thickness=1"));
    assert_watertight(&both);
    let plain = solid("cutout", &DISC, "").with("");
    for ([front, back], balloon) in sides(&both, &sheet).into_iter().zip(points(&plain)) {
        assert_eq!((back, front.truncate()), (front.with_z(-front.z), balloon.truncate()));
        match front.truncate().length() {
            ..0.18 => assert_close(front.z, balloon.z + 0.1, 0.003),
            0.22.. => assert_close(front.z, balloon.z, 0.003),
            _ => {}
        }
    }
    assert!(scene.with("depth_direction=0,0,1").bounds[1].z > both.bounds[1].z + 0.03);
    assert_alike(&scene.with("depth_scale=0"), &plain, 1e-6);
    assert_eq!(scene.with("double_sided=off").triangles, sheet.triangles);
}
