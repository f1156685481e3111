//! Pictures as solids, read back from the GPU.

mod balloons;
mod depth;
mod inputs;
mod materials;
mod outlines;
mod planes;
mod splits;

use std::collections::HashSet;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::LazyLock;

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles};
use image::{DynamicImage, ImageFormat};
use stairwell::geometry::Mesh;

use super::{Scene, corners};
use crate::support::scratch_file;

/// Far enough for the camera's rays to be nearly parallel.
const CAMERA: f32 = 50.0;

static DISC: LazyLock<PathBuf> = LazyLock::new(|| stencil("disc.png", 1200, |place| place.length() < 1.0));
static SQUARE: LazyLock<PathBuf> = LazyLock::new(|| stencil("square.png", 64, |_| true));

fn saved(name: &str, image: impl Into<DynamicImage>) -> PathBuf {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, ImageFormat::from_path(name).unwrap()).unwrap();
    scratch_file(name, bytes.get_ref())
}

/// A square picture of the colour at each place, from -1 to 1.
fn painting(name: &str, side: u32, color: impl Fn(Vec2) -> [u8; 4]) -> PathBuf {
    let place = |x, y| (UVec2::new(x, side - 1 - y).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0;
    saved(name, image::RgbaImage::from_fn(side, side, |x, y| color(place(x, y)).into()))
}

fn stencil(name: &str, side: u32, is_inside: impl Fn(Vec2) -> bool) -> PathBuf {
    painting(name, side, |place| [255, 255, 255, 255 * u8::from(is_inside(place))])
}

/// An EXR of the point that the camera sees at each place, with X right, Y down and Z away.
fn point_map(name: &str, side: u32, point: impl Fn(Vec2) -> Vec3) -> PathBuf {
    let place = |x, y| UVec2::new(x, side - 1 - y).as_vec2() / (side - 1) as f32 * 2.0 - 1.0;
    saved(name, image::Rgba32FImage::from_fn(side, side, |x, y| point(place(x, y)).extend(1.0).to_array().into()))
}

/// Gives a map of this side a centred camera, from which a picture has its own size at `distance`.
fn write_lens(map: &str, side: u32, distance: f32) {
    let (middle, name) = ((side - 1) as f32 / 2.0, map.replace(".exr", ".json"));
    let f = distance * middle;
    let matrix = format!("[[{f}, 0, {middle}], [0, {f}, {middle}], [0, 0, 1]]");
    scratch_file(&name, format!(r#"{{"image_size": [{side}, {side}], "intrinsics": {matrix}}}"#));
}

/// The keys that give a node a projected surface at this height over each place.
fn heights(name: &str, within: f32, height: impl Fn(Vec2) -> f32) -> String {
    fine_heights::<400>(name, within, height)
}

fn fine_heights<const SIDE: u32>(name: &str, within: f32, height: impl Fn(Vec2) -> f32) -> String {
    let lattice = (0..SIDE * SIDE).map(|at| UVec2::new(at % SIDE, at / SIDE).as_vec2() / (SIDE - 1) as f32 * 2.0 - 1.0);
    let mut distances: Vec<f32> =
        lattice.filter(|place| place.length() < within).map(|at| CAMERA - height(at)).collect();
    distances.sort_by(f32::total_cmp);
    let median = distances[distances.len() / 2];
    distances.retain(|&distance| distance <= 1.1 * median);
    write_lens(name, SIDE, distances[distances.len() * 95 / 100]);
    let map = point_map(name, SIDE, |place| Vec3::new(place.x, -place.y, CAMERA - height(place)));
    format!("depth = {map:?}, reference_depth = {CAMERA}")
}

fn solid(op: &str, image: &PathBuf, keys: &str) -> Scene {
    Scene::new(&format!("it = {{ op = '{op}', image = {image:?}{}{keys} }}", if keys.is_empty() { "" } else { ", " }))
}

impl Scene {
    /// The node `it`, after moves such as `thickness=0 smooth=2`.
    fn with(&mut self, moves: &str) -> Mesh {
        for (param, value) in moves.split_whitespace().map(|one| one.split_once('=').unwrap()) {
            self.set(&format!("it/{param}"), value);
        }
        self.mesh("it")
    }
}

fn points(mesh: &Mesh) -> Vec<Vec3> {
    mesh.positions.iter().map(|position| position.xyz()).collect()
}

/// Where a vertex of a square picture lies in that picture.
fn place(mesh: &Mesh, vertex: usize) -> Vec2 {
    mesh.uvs[vertex] * 2.0 - 1.0
}

/// The front and the back of each vertex of the sheet that a solid was made from.
fn sides(solid: &Mesh, sheet: &Mesh) -> Vec<[Vec3; 2]> {
    let mut sides = vec![[Vec3::NAN; 2]; sheet.positions.len()];
    assert_eq!(solid.triangles[..sheet.triangles.len()], sheet.triangles);
    for (front, &[a, b, c]) in sheet.triangles.iter().zip(&solid.triangles[sheet.triangles.len()..]) {
        for (&front, back) in front.iter().zip([a, c, b]) {
            assert_eq!(solid.uvs[back as usize], sheet.uvs[front as usize]);
            sides[front as usize] = [front, back].map(|vertex| solid.positions[vertex as usize].xyz());
        }
    }
    sides
}

fn edges(mesh: &Mesh) -> impl Iterator<Item = [u32; 2]> {
    mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]])
}

fn open_edges(mesh: &Mesh) -> Vec<[u32; 2]> {
    let all: HashSet<[u32; 2]> = edges(mesh).collect();
    assert_eq!(all.len(), 3 * mesh.triangles.len(), "an edge is used twice in one direction");
    edges(mesh).filter(|&[a, b]| !all.contains(&[b, a])).collect()
}

fn volume(mesh: &Mesh) -> f32 {
    let of_face = |face| {
        let [a, b, c] = corners(mesh, face);
        f64::from(a.dot(b.cross(c))) / 6.0
    };
    mesh.triangles.iter().map(of_face).sum::<f64>() as f32
}

#[track_caller]
fn assert_watertight(mesh: &Mesh) {
    assert_eq!(open_edges(mesh), Vec::<[u32; 2]>::new());
    assert!(mesh.positions.iter().all(|position| position.is_finite()));
    assert!(mesh.frames.iter().all(|frame| frame.0.is_normalized()));
}

/// Islands less holes, for a sheet.
fn euler_number(mesh: &Mesh) -> isize {
    let edges = (3 * mesh.triangles.len() + open_edges(mesh).len()) / 2;
    (mesh.positions.len() + mesh.triangles.len()) as isize - edges as isize
}

#[track_caller]
fn assert_close(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} for {expected}");
}

/// A number from -1 to 1 that has nothing to do with its neighbours'.
fn chance(place: Vec2) -> f32 {
    let cell = place.round().as_ivec2();
    fastrand::Rng::with_seed((cell.x * 7919 + cell.y * 104_729) as u64).f32() * 2.0 - 1.0
}

/// Passes of the blur, one by one.
fn blurred(mesh: &Mesh, mut values: Vec<Vec3>, passes: usize) -> Vec<Vec3> {
    let both_ways: Vec<[u32; 2]> = edges(mesh).chain(open_edges(mesh).into_iter().map(|[a, b]| [b, a])).collect();
    for _ in 0..passes {
        let mut sums: Vec<glam::DVec4> = values.iter().map(|value| value.extend(1.0).as_dvec4()).collect();
        both_ways.iter().for_each(|&[a, b]| sums[a as usize] += values[b as usize].extend(1.0).as_dvec4());
        values = sums.iter().map(|sum| (sum.xyz() / sum.w).as_vec3()).collect();
    }
    values
}

fn angle_weighted_normals(mesh: &Mesh) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; mesh.positions.len()];
    for face in mesh.triangles.iter().flat_map(|&[a, b, c]| [[a, b, c], [b, c, a], [c, a, b]]) {
        let [a, b, c] = corners(mesh, &face);
        sums[face[0] as usize] += (b - a).cross(c - a).normalize() * (b - a).angle_between(c - a);
    }
    sums.into_iter().map(Vec3::normalize).collect()
}
