//! Meshes, in the compact layout that the GPU works on: 32 bytes a vertex, with UVs and colours apart.

mod buckets;
pub mod pairing;
mod picture;
mod polygons;
pub mod solid;
pub mod topology;
mod triangulate;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Quat, Vec2, Vec3, Vec4};

pub use picture::{Picture, to_linear, to_srgb};
pub use polygons::{ABSENT, Paint, Polygons};

/// The most vertices in one mesh. Up to here, a 32-bit float tells every index from the next.
pub const MAX_VERTICES: usize = 1 << 24;
pub const MAX_TRIANGLES: usize = 2 * MAX_VERTICES;

/// Refuses a mesh that is, or says that it is, too large.
pub fn check_size(vertices: usize, triangles: usize) -> Result<(), String> {
    for (count, limit, what) in [(vertices, MAX_VERTICES, "vertices"), (triangles, MAX_TRIANGLES, "triangles")] {
        if count > limit {
            return Err(format!("the mesh has {count} {what} or more; the limit is {limit}"));
        }
    }
    Ok(())
}

/// A vertex's tangent, bitangent and normal, as one quaternion.
///
/// No rotation gives a mirrored frame, so that has its bitangent flipped and is marked by a
/// negative `w`: q and -q are the same rotation, which leaves the sign free.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Frame(pub Vec4);

impl Frame {
    /// Keeps `w` clear of zero, which has no dependable sign.
    pub const SMALLEST_W: f32 = 1e-9;

    /// Keeps the normal's direction, and squares the other two axes up to it.
    pub fn new(tangent: Vec3, bitangent: Vec3, normal: Vec3) -> Self {
        let normal = normal.normalize_or(Vec3::Z);
        let across = tangent.normalize_or_zero().reject_from_normalized(normal);
        let tangent = if across.length_squared() > 1e-4 { across.normalize() } else { normal.any_orthonormal_vector() };
        let upright = normal.cross(tangent);
        let rotation = Vec4::from(Quat::from_mat3(&Mat3::from_cols(tangent, upright, normal)).normalize());
        let plain = (rotation * rotation.w.signum()).with_w(rotation.w.abs().max(Self::SMALLEST_W));
        Self(if upright.dot(bitangent) < 0.0 { -plain } else { plain })
    }

    /// Tangent, bitangent and normal, as columns.
    pub fn axes(self) -> Mat3 {
        let mut axes = Mat3::from_quat(Quat::from_vec4(self.0).normalize());
        axes.y_axis *= self.0.w.signum();
        axes
    }
}

/// The pictures on a surface. UV (0, 0) is their lower left corner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    pub color: Option<Arc<Picture>>,
    /// Along the tangent, the bitangent and the normal.
    pub normals: Option<Arc<Picture>>,
    /// Whether the surface has holes where `color` is transparent.
    pub is_cut_out: bool,
}

impl Skin {
    pub fn is_bare(&self) -> bool {
        self.color.is_none() && self.normals.is_none()
    }
}

/// A run of triangles with one skin.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub triangles: Range<u32>,
    pub skin: Skin,
}

/// Without triangles it is a cloud of points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Each vertex's position, with how far it is selected in `w`.
    pub positions: Vec<Vec4>,
    pub frames: Vec<Frame>,
    pub uvs: Vec<Vec2>,
    /// In linear light; empty if all are white.
    pub colors: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// They cover all the triangles, unless none has a picture and there are no parts.
    pub parts: Vec<Part>,
    /// The lowest and the highest corner of a box around the vertices.
    pub bounds: [Vec3; 2],
}

impl Mesh {
    pub fn new(positions: Vec<Vec4>, frames: Vec<Frame>, uvs: Vec<Vec2>, triangles: Vec<[u32; 3]>) -> Self {
        let bounds = bounds_of(positions.iter().map(|position| position.truncate()));
        Self { positions, frames, uvs, triangles, bounds, ..Self::default() }
    }

    pub fn has_own_colors(&self) -> bool {
        !self.colors.is_empty() || self.parts.iter().any(|part| part.skin.color.is_some())
    }
}

fn bounds_of(points: impl Iterator<Item = Vec3>) -> [Vec3; 2] {
    points.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |[low, high], point| [low.min(point), high.max(point)])
}

/// As long as twice the triangle's area.
fn facing([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}
