//! What the GPU needs to know of how a mesh hangs together, and cannot cheaply find out.

use glam::{Vec3, Vec4};

use super::buckets::Buckets;
use super::{Frame, bounds_of, facing};

/// The cosine of the largest angle between the normals on the two sides of a seam. More is a hard edge.
const SEAM_ALIGNMENT: f32 = 0.7;
/// Of the vertices in one place, only so many are kept apart by hard edges and still joined by others.
const MOST_SIDES: usize = 32;

/// Splits each triangle into four that follow one another. Returns the edges, whose middles become
/// vertices after the `vertices` that there are, and the new triangles.
pub fn subdivided(vertices: u32, triangles: &[[u32; 3]]) -> (Vec<[u32; 2]>, Vec<[u32; 3]>) {
    let edge = |corner: usize| {
        let [a, b] = [corner % 3, (corner + 1) % 3].map(|end| triangles[corner / 3][end]);
        [a.min(b), a.max(b)]
    };
    let by_start = Buckets::new(3 * triangles.len(), vertices as usize, |corner| edge(corner)[0]);
    let (examples, edge_of_corner) = by_start.distinct(|corner| edge(corner)[1]);
    let quarters = |(&[a, b, c], edges): (&[u32; 3], &[u32; 3])| {
        let [ab, bc, ca] = edges.map(|edge| vertices + edge);
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
    };
    let quartered = triangles.iter().zip(edge_of_corner.as_chunks().0).flat_map(quarters).collect();
    (examples.into_iter().map(|corner| edge(corner as usize)).collect(), quartered)
}

/// For each triangle, the share of the area up to and including it, with the whole as `u32::MAX`.
pub fn running_areas(positions: &[Vec4], triangles: &[[u32; 3]]) -> Vec<u32> {
    let area = |triangle: &[u32; 3]| {
        let area = facing(triangle.map(|index| positions[index as usize].truncate())).length();
        // A mesh that has no size yet gets its points shared out by triangle.
        if area.is_normal() { f64::from(area) } else { f64::MIN_POSITIVE.sqrt() }
    };
    let (whole, mut sum) = (triangles.iter().map(area).sum::<f64>(), 0.0);
    let running = |triangle| {
        sum += area(triangle);
        (sum / whole * f64::from(u32::MAX)) as u32
    };
    triangles.iter().map(running).collect()
}

/// For each vertex, the one that stands for it and its twins across a seam. Twins have the same seed.
pub fn welded(positions: &[Vec4], frames: &[Frame], seeds: &[u32]) -> Vec<u32> {
    let position = |index: u32| positions[index as usize].truncate();
    let normal = |index: u32| -> Vec3 { frames[index as usize].axes().z_axis };
    let [low, high] = bounds_of(positions.iter().map(|position| position.truncate()));
    let are_twins = |a, b| {
        position(a).distance(position(b)) <= 1e-3 * low.distance(high) && normal(a).dot(normal(b)) > SEAM_ALIGNMENT
    };
    let mut leaders: Vec<u32> = (0..seeds.len() as u32).collect();
    let mut by_seed: Vec<(u32, u32)> = seeds.iter().copied().zip(0..).collect();
    by_seed.sort_unstable();
    let mut sides = Vec::new();
    for alike in by_seed.chunk_by(|a, b| a.0 == b.0) {
        sides.clear();
        for &(_, vertex) in alike {
            match sides.iter().take(MOST_SIDES).find(|&&leader| are_twins(leader, vertex)) {
                Some(&leader) => leaders[vertex as usize] = leader,
                None => sides.push(vertex),
            }
        }
    }
    leaders
}

/// For each vertex, two indices into the same list, between which stand the triangles around its leader.
pub fn triangles_around(leaders: &[u32], triangles: &[[u32; 3]]) -> Vec<u32> {
    let corners = triangles.as_flattened();
    let Buckets { starts, items } =
        Buckets::new(corners.len(), leaders.len(), |corner| leaders[corners[corner] as usize]);
    let ends = |&leader: &u32| [leader, leader + 1].map(|key| 2 * leaders.len() as u32 + starts[key as usize]);
    leaders.iter().flat_map(ends).chain(items.into_iter().map(|corner| corner / 3)).collect()
}
