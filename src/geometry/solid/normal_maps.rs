//! Normal maps that hold what a depth map knows and its mesh is too coarse to show.

use glam::{IVec2, UVec2, Vec2, Vec3};

use super::depth::Depth;
use super::pixels::{Pixels, uv_of};
use crate::geometry::Picture;

const LONGEST_SIDE: u32 = 1024;
/// Slopes on a pixel's two sides that differ by more than this are an edge, not a curve.
const CLIFF: f32 = 1.5;

/// One in tangent space, with just the detail finer than `edge`, and one in the picture's own axes.
pub fn derived(depth: &Depth, extent: Vec2, edge: f32) -> [Picture; 2] {
    let full = depth.distances.size;
    let size = (full / full.max_element().div_ceil(LONGEST_SIDE)).max(UVec2::ONE);
    let points = Pixels::from_fn(size, |pixel| depth.point(uv_of(pixel, size)));
    let pixel_size = extent / size.as_vec2();
    // How the point moves for each unit along the picture's x and y.
    let tangents = |pixel: UVec2, reach: IVec2| {
        [IVec2::X, IVec2::NEG_Y].map(|axis| {
            let (pixel, step) = (pixel.as_ivec2(), axis * reach);
            let length = (step.as_vec2() * pixel_size).length();
            let [ahead, behind] =
                [points.at(pixel + step) - points.at(pixel), points.at(pixel) - points.at(pixel - step)];
            match (ahead.z - behind.z).abs() > CLIFF * length {
                true if ahead.z.abs() < behind.z.abs() => ahead / length,
                true => behind / length,
                false => ahead.midpoint(behind) / length,
            }
        })
    };
    let (fine, coarse) = (IVec2::splat(2), (edge / pixel_size).as_ivec2().max(IVec2::splat(2)));
    let encoded = |normal: Vec3| (normal.normalize_or(Vec3::Z) * 127.0 + 128.5).extend(255.0).as_u8vec4().to_array();
    let both = Pixels::from_fn(size, |pixel| {
        let [fine, coarse] = [tangents(pixel, fine), tangents(pixel, coarse)];
        let [slope, usual] = [Vec2::new(fine[0].z, fine[1].z), Vec2::new(coarse[0].z, coarse[1].z)];
        // On a steep surface a change of slope is hardly a change of direction.
        let detail = ((slope - usual) / (1.0 + usual.length_squared())).clamp_length_max(0.6);
        // The camera looks down the picture's z axis, which mirrors the points.
        [encoded(detail.extend(1.0)), encoded(fine[0].cross(fine[1]) * Vec3::new(-1.0, -1.0, 1.0))]
    });
    [0, 1].map(|space| Picture::new(both.map(|normals| normals[space]).into_image()))
}
