//! How solids are drawn.

use std::sync::Mutex;

use glam::{Vec3, vec3};
use stairwell::geometry::to_linear;
use stairwell::render::{Method, Renderer};

use super::*;
use crate::meshes::assert_near;
use crate::support::{GPU, knobs, with_assets};

const SIDE: usize = 32;

/// The light in each pixel of a view that the picture fills, under a sun from the right.
fn seen(nodes: &str, sun: f32) -> Vec<Vec3> {
    static RENDERER: LazyLock<Mutex<Renderer>> = LazyLock::new(|| Renderer::with_method(&GPU, Method::Code).into());
    let (live, assets) = with_assets(knobs(&format!(
        "draw = ['it']
        camera = {{ position = [0, 0, 10], target = 0, fov = 10 }}
        look = {{ antialias = false, fog = 0, occlusion = 0, sun_azimuth = 70, sun_elevation = 0, sun_strength = {sun} }}
        [nodes]\n{nodes}"
    )));
    let mut renderer = RENDERER.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    renderer.draw(&live, &assets, UVec2::splat(SIDE as u32)).unwrap();
    renderer.read_light().unwrap()
}

fn plane(image: &PathBuf, keys: &str) -> String {
    format!("it = {{ op = 'image_plane', image = {image:?}, {keys} }}")
}

fn middle(nodes: &str) -> f32 {
    seen(nodes, 2.0)[SIDE * SIDE / 2 + SIDE / 2].y
}

#[test]
fn shadeless_shows_the_picture_whatever_the_light() {
    let image = painting("corners.png", 32, |at| [200 * u8::from(at.x > 0.0), 100 * u8::from(at.y > 0.0), 50, 255]);
    for sun in [0.0, 5.0] {
        let light = seen(&plane(&image, "material = 'shadeless', strength = 2"), sun);
        let expected = [vec3(200.0, 100.0, 50.0), vec3(0.0, 0.0, 50.0)].map(|color| 2.0 * to_linear(color / 255.0));
        assert_near(&[light[4 * SIDE + 28], light[28 * SIDE + 4]], expected, 0.01);
    }
}

#[test]
fn alpha_covers_its_share_of_the_pixels() {
    let veil = painting("veil.png", 8, |_| [255, 255, 255, 179]);
    for (keys, share) in [
        ("emission = 9", 0.7),
        ("emission = 9, alpha_fix = 0.5", 0.35),
        ("emission = 9, alpha_fix = 1", 0.0),
        ("emission = 9, material = 'image_depth_layer'", 1.0),
        ("strength = 9, material = 'shadeless', alpha = 0.5", 0.35),
    ] {
        let covered = seen(&plane(&veil, keys), 0.0).iter().filter(|light| light.y > 2.0).count();
        assert_close(covered as f32 / (SIDE * SIDE) as f32, share, 0.03);
    }
}

#[test]
fn normal_maps_turn_the_light_in_either_space() {
    let towards_x = painting("towards-x.png", 4, |_| [218, 128, 218, 255]);
    let mapped = |keys: &str| middle(&plane(&SQUARE, &format!("normal_map = {towards_x:?}, {keys}")));
    let (plain, turned) = (middle(&plane(&SQUARE, "metal = 0")), middle(&plane(&SQUARE, "rotate = [0, 45, 0]")));
    assert!(turned > 1.5 * plain);
    assert_close(mapped("normal_scale = 0"), plain, 1e-3);
    for space in ["object_space = false", "object_space = true"] {
        assert_close(mapped(space), turned, 0.03 * turned);
        assert!(mapped(&format!("{space}, rotate = [0, 0, 180]")) < 0.7 * plain);
    }
    // The map has the front's normals, and no others.
    let cutout = |keys: &str| {
        middle(&format!("it = {{ op = 'depth_cutout', image = {:?}, edge_length = 0.2, {keys} }}", *SQUARE))
    };
    let map = format!("normal_map = {towards_x:?}");
    assert!(cutout(&map) > 1.5 * cutout("metal = 0"));
    assert_close(cutout(&format!("{map}, rotate = [0, 180, 0]")), cutout("rotate = [0, 180, 0]"), 1e-3);
}

#[test]
fn a_balloons_normal_map_fades_towards_its_rim() {
    let map = painting("towards-y.png", 4, |_| [128, 218, 218, 255]);
    let [without, with] = [0, 1].map(|scale| {
        let keys = format!("image = {:?}, normal_map = {map:?}, normal_scale = {scale}, rotate = [0, 0, -90]", *DISC);
        seen(&format!("it = {{ op = 'cutout', {keys} }}\n"), 2.0)
    });
    let change = |pixel: usize| (with[pixel].y / without[pixel].y - 1.0).abs();
    assert!(change(16 * SIDE + 16) > 0.5 && change(3 * SIDE + 28) < 0.1, "{}", change(3 * SIDE + 28));
}

#[test]
fn depth_and_brightness_shade_what_the_mesh_is_too_coarse_for() {
    let ridges = heights("ridges.exr", 2.0, |at| 0.01 * (at.x * 4.0 * std::f32::consts::PI).cos());
    let depth = ridges.split(", ").next().unwrap();
    let contrast = |image: &PathBuf, keys: &str| {
        let light = seen(&plane(image, keys), 2.0);
        light[16 * SIDE + 18].y / light[16 * SIDE + 13].y
    };
    assert_close(contrast(&SQUARE, &format!("{depth}, normal_scale = 0")), 1.0, 0.01);
    for space in ["false", "true"] {
        assert!(contrast(&SQUARE, &format!("{depth}, object_space = {space}")) > 1.2, "{space}");
    }
    let crest = painting("crest.png", 64, |at| [(250.0 - 200.0 * at.x.abs()) as u8; 4].map(|level| level.max(1)));
    assert!(contrast(&crest, "key = 'none', bump_scale = 100") > 1.2);
    assert!(contrast(&crest, "key = 'none', bump_scale = -100") < 0.85);
}

#[test]
fn a_depth_layer_raises_what_is_opaque() {
    let image = stencil("left-half.png", 32, |at| at.x < 0.1);
    let ramp = heights("layer.exr", 2.0, |at| at.y);
    let keys = format!("{}, material = 'image_depth_layer', subdivide = 2", ramp.split(", ").next().unwrap());
    let mut scene = solid("image_plane", &image, &keys);
    let raised = |at: Vec3| at.with_z(0.5 * if at.x < 0.1 { (at.y / 2.0 + 0.5).max(0.3) } else { 0.3 });
    let flat = points(&scene.with("displace=off"));
    assert!(flat.iter().all(|point| point.z == 0.0));
    let found = scene.with("displace=on layer_scale=0.5 background_depth=0.3");
    assert_near(&points(&found), flat.into_iter().map(raised), 1e-4);
}

#[test]
fn points_can_keep_the_pictures_colours() {
    let image = painting("halves.png", 16, |at| if at.x > 0.0 { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let mut scene = Scene::new(&format!(
        "{}\ncloud = {{ op = 'vertices_to_points', mesh = 'it' }}",
        plane(&image, "vertex_colors = true")
    ));
    assert_eq!(scene.mesh("cloud").colors, [Vec3::Z, Vec3::X, Vec3::Z, Vec3::X]);
}
