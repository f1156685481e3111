//! Whole pictures, and the projection.

use glam::{Vec3, vec3};

use super::*;
use crate::meshes::{assert_alike, assert_near};

#[test]
fn an_image_plane_is_a_grid_and_then_a_board() {
    let wide = saved("wide.png", image::RgbImage::new(30, 20));
    let mut scene = solid("image_plane", &wide, "");
    assert_eq!(scene.with("").triangles.len(), 2 * 2);
    let sheet = scene.with("subdivide=2");
    assert_eq!(sheet.triangles.len(), 2 * 6 * 4);
    for (thickness, layers) in [(0.1, 3), (2.0, 6)] {
        let board = scene.with(&format!("thickness={thickness}"));
        assert_watertight(&board);
        assert_eq!(board.triangles.len(), 2 * (2 * 6 * 4 + 20 * layers));
        assert_near(&board.bounds, [-1.0, 1.0].map(|side| side * vec3(1.0, 2.0 / 3.0, thickness / 2.0)), 1e-6);
        let in_picture = board.uvs.iter().map(|uv| ((uv - 0.5) * Vec2::new(2.0, 4.0 / 3.0)).extend(0.0));
        assert_near(&Vec::from_iter(points(&board).iter().map(|point| point.with_z(0.0))), in_picture, 1e-6);
    }
}

/// X, Y and Z all differ. Three quarters of it are at Z = 4, which is so the calibrated depth.
fn seen(place: Vec2) -> Vec3 {
    vec3(2.0 * place.x + 0.3, -1.5 * place.y - 0.7, if place.y > 0.5 { 4.0 + 0.4 * place.x - 0.41 } else { 4.0 })
}

#[test]
fn a_relief_rises_straight_up_from_a_level_base() {
    write_lens("relief.exr", 17, 2.0);
    let map = point_map("relief.exr", 17, seen);
    let mut scene = solid("depth_plane", &SQUARE, &format!("depth = {map:?}, subdivide = 4, depth_scale = 1.5"));
    let sheet = scene.with("reference_shift=-0.3");
    let rise = |at: Vec2| 1.5 * (1.7 - 0.5 * seen(at).z);
    let places = Vec::from_iter((0..sheet.positions.len()).map(|vertex| place(&sheet, vertex)));
    assert_near(&points(&sheet), places.iter().map(|&at| at.extend(rise(at))), 1e-5);

    let block = scene.with("thickness=0.2");
    assert_watertight(&block);
    let expected = places.iter().flat_map(|&at| [at.extend(0.2 + rise(at).max(-0.198)), at.extend(0.0)]);
    assert_near(sides(&block, &sheet).as_flattened(), expected, 1e-5);
    assert!(points(&block).iter().enumerate().all(|(at, point)| point.truncate().abs_diff_eq(place(&block, at), 1e-6)));
}

#[test]
fn a_camera_plane_is_the_projection_with_a_back_at_its_thickness() {
    write_lens("camera.exr", 17, 2.0);
    let map = point_map("camera.exr", 17, seen);
    let mut scene = solid("depth_plane", &SQUARE, &format!("depth = {map:?}, subdivide = 4, mode = 'camera'"));
    for (scale, reference) in [(0.0, 0.0), (1.0, 0.0), (0.6, 2.0), (0.6, 3.5), (2.0, 1.0)] {
        let sheet = scene.with(&format!("depth_scale={scale} reference_depth={reference}"));
        let projected = |vertex| {
            let (at, point) = (place(&sheet, vertex), 0.5 * seen(place(&sheet, vertex)));
            let reference = if reference > 0.0 { reference } else { 2.0 };
            at.lerp(Vec2::new(point.x, -point.y), scale).extend(scale * (reference - point.z))
        };
        assert_near(&points(&sheet), (0..sheet.positions.len()).map(projected), 1e-5);
    }
    let (sheet, shell) = (scene.with("thickness=1"), scene.with("shell_thickness=0.15"));
    assert_watertight(&shell);
    assert_eq!(shell.triangles.len(), 2 * sheet.triangles.len() + 2 * 64);
    sides(&shell, &sheet).iter().for_each(|[front, back]| assert_close(front.distance(*back), 0.15, 1e-5));
}

#[test]
fn a_level_depth_gives_the_flat_picture_through_any_lens() {
    let flat = solid("image_plane", &SQUARE, "subdivide = 3").with("");
    let rays = point_map("own-lens.exr", 20, |at| vec3(3.0 * at.x, -3.0 * at.y, 7.0));
    let grey = saved("level.png", image::GrayImage::from_pixel(5, 9, [90].into()));
    for map in [rays, grey] {
        let keys = format!("depth = {map:?}, subdivide = 3, mode = 'camera'");
        assert_alike(&solid("depth_plane", &SQUARE, &keys).with(""), &flat, 1e-4);
    }
}
