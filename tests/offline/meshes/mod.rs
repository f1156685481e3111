//! Meshes and points: their operators on the GPU, their files, and how they are drawn.

mod chains;
mod drawing;
mod files;
mod formulas;
mod rebuilds;
mod simulation;
mod solids;
mod trims;
mod waiting;

use glam::{Vec3, Vec4Swizzles};
use stairwell::geometry::Mesh;
use stairwell::plan::Assets;
use stairwell::preset::Knobs;
use stairwell::render::mesh::MeshComputer;

use crate::support::{GPU, knobs, set, with_assets};

/// Nodes, and a computer that keeps what it has worked out for them.
struct Scene {
    live: Knobs,
    assets: Assets,
    computer: MeshComputer,
}

impl Scene {
    fn new(nodes: &str) -> Self {
        let (live, assets) = with_assets(knobs(&format!("draw = []\n[nodes]\n{nodes}")));
        Self { live, assets, computer: MeshComputer::new(&GPU, true) }
    }

    /// One that never waits, as on stage.
    fn live(nodes: &str) -> Self {
        Self { computer: MeshComputer::new(&GPU, false), ..Self::new(nodes) }
    }

    /// As if the file had been saved with these nodes.
    fn edit(&mut self, nodes: &str) {
        Self { live: self.live, assets: self.assets, .. } = Self::new(nodes);
    }

    fn settle(&mut self, node: &str) {
        self.compute(node);
        while !self.computer.is_settled() {
            std::thread::sleep(std::time::Duration::from_millis(10));
            self.compute(node);
        }
    }

    fn set(&mut self, address: &str, text: &str) {
        set(&mut self.live, address, text);
    }

    fn compute(&mut self, node: &str) {
        self.computer.compute(&self.live, &self.assets, &[self.live.preset().node_named(node).unwrap()]).unwrap();
    }

    fn mesh(&mut self, node: &str) -> Mesh {
        self.compute(node);
        self.computer.read().unwrap()
    }

    fn places(&mut self, node: &str) -> Vec<Vec3> {
        self.mesh(node).positions.iter().map(|position| position.xyz()).collect()
    }
}

#[track_caller]
fn assert_near(found: &[Vec3], expected: impl IntoIterator<Item = Vec3>, tolerance: f32) {
    let expected: Vec<Vec3> = expected.into_iter().collect();
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(found.abs_diff_eq(expected, tolerance), "{index}: {found} for {expected}");
    }
}

#[track_caller]
fn assert_alike(found: &Mesh, expected: &Mesh, tolerance: f32) {
    assert_eq!((found.positions.len(), &found.triangles), (expected.positions.len(), &expected.triangles));
    for index in 0..found.positions.len() {
        assert!(found.positions[index].abs_diff_eq(expected.positions[index], tolerance), "position {index}");
        assert!(
            found.frames[index].axes().abs_diff_eq(expected.frames[index].axes(), 10.0 * tolerance),
            "frame {index}"
        );
    }
}

fn normals(mesh: &Mesh) -> Vec<Vec3> {
    mesh.frames.iter().map(|frame| frame.axes().z_axis).collect()
}

fn corners(mesh: &Mesh, triangle: &[u32; 3]) -> [Vec3; 3] {
    triangle.map(|index| mesh.positions[index as usize].xyz())
}

/// The least agreement between a triangle's own normal and its first vertex's.
fn worst_alignment(mesh: &Mesh) -> f32 {
    let alignment = |triangle: &[u32; 3]| {
        let [a, b, c] = corners(mesh, triangle);
        let area = (b - a).cross(c - a);
        (area.length() > 1e-5).then(|| area.normalize().dot(mesh.frames[triangle[0] as usize].axes().z_axis))
    };
    mesh.triangles.iter().filter_map(alignment).fold(1.0, f32::min)
}

fn area(mesh: &Mesh) -> f32 {
    mesh.triangles
        .iter()
        .map(|triangle| corners(mesh, triangle))
        .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0)
        .sum()
}
