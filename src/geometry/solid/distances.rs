//! An outline as a distance field.

use glam::{UVec2, Vec2};
use rstar::PointDistance;

use super::base::Subject;
use super::matte::Keying;
use super::outline::{self, Tracing};
use super::pixels::Pixels;

/// The grid's lines each way. `shaders/field/outline.wgsl` reads it.
pub const LINES: u32 = 512;
/// Of the lines, this share lie evenly across the picture's long side.
pub const EVEN_SHARE: f32 = 0.8;
/// The others lie ever farther apart, out to about twice the picture's size, so that a join with a
/// long reach still has true distances.
pub const SPREAD: f32 = 44.0;

fn line_at(index: u32) -> f32 {
    let even = (2.0 * index as f32 / (LINES - 1) as f32 - 1.0) / EVEN_SHARE;
    even + (SPREAD * (even.abs() - 1.0).max(0.0).powi(2)).copysign(even)
}

/// Distances to a subject's outline, negative inside, in rows from the bottom up.
pub fn signed_distances(subject: Subject, keying: Keying, threshold: f32) -> Result<Vec<f32>, String> {
    let (keying, matte) = subject.matte(keying)?;
    let mask = keying.mask(&matte, threshold)?;
    let cell = line_at(LINES / 2) - line_at(LINES / 2 - 1);
    let tracing = Tracing { edge: 2.0 * cell, pixel: 2.0 / mask.size.max_element() as f32, is_fine: true };
    let rings: Vec<_> = outline::traced(&mask)?.iter().map(|ring| tracing.refined(ring, 0)).collect();
    let edges = || rings.iter().flat_map(|ring| outline::edges(ring));
    let tree = outline::tree(&rings);
    let mut crossings = Vec::new();
    let distance = |node: UVec2| {
        let point = Vec2::new(line_at(node.x), line_at(node.y));
        if node.x == 0 {
            let across = edges().filter(|[a, b]| (a.y > point.y) != (b.y > point.y));
            crossings = across.map(|[a, b]| a.x + (b.x - a.x) * (point.y - a.y) / (b.y - a.y)).collect();
            crossings.sort_by(f32::total_cmp);
        }
        let is_inside = crossings.partition_point(|&x| x < point.x) % 2 == 1;
        let distance = tree.nearest_neighbor(point.into()).map_or(0.0, |edge| edge.distance_2(&point.into()).sqrt());
        if is_inside { -distance } else { distance }
    };
    Ok(Pixels::from_fn(UVec2::splat(LINES), distance).values)
}
