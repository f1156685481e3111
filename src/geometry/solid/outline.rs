//! The rings around a mask, with the subject on their left.

use glam::{IVec2, Vec2};
use rstar::RTree;
use rstar::primitives::Line;

use super::mask::Mask;
use super::pixels::{extent_of, flipped};

/// By this share of a pixel, rings that would touch at a corner keep apart.
const PARTING: f32 = 0.05;
/// From this many retries on, a ring follows its pixels, and so crosses no other that does.
pub const MOST_RETRIES: u32 = 4;
const MOST_CORNERS: usize = 1_000_000;

pub type Ring = Vec<Vec2>;

/// The corners of the pixels' borders.
pub fn traced(mask: &Mask) -> Result<Vec<Ring>, String> {
    let (size, width, extent) = (mask.size.as_ivec2(), mask.width(), extent_of(mask.size));
    let is_inside = |pixel: IVec2| pixel.cmpge(IVec2::ZERO).all() && pixel.cmplt(size).all() && mask.at(pixel);
    let placed = |corner: Vec2| (flipped(corner / size.as_vec2()) - 0.5) * extent;
    // Every ring runs down the left side of some pixel.
    let (mut is_passed, mut rings, mut corners) = (vec![false; mask.values.len()], Vec::new(), 0);
    for index in 0..mask.values.len() {
        if !mask.values[index] || index % width > 0 && mask.values[index - 1] || is_passed[index] {
            continue;
        }
        let start = (IVec2::new((index % width) as i32, (index / width) as i32), IVec2::Y);
        let ((mut corner, mut heading), mut ring) = (start, Ring::new());
        loop {
            if heading == IVec2::Y {
                is_passed[corner.y as usize * width + corner.x as usize] = true;
            }
            corner += heading;
            let left = -heading.perp();
            let ahead = [left, -left].map(|side| is_inside(corner + (heading + side).min(IVec2::ZERO)));
            if ahead != [true, false] {
                let nudge = if ahead == [false, true] { (left - heading).as_vec2() * PARTING } else { Vec2::ZERO };
                ring.push(placed(corner.as_vec2() + nudge));
                heading = if ahead[0] { -left } else { left };
            }
            if (corner, heading) == start {
                break;
            }
        }
        corners += ring.len();
        if corners > MOST_CORNERS {
            return Err(format!("the mask is too ragged: its outline has more than {MOST_CORNERS} corners"));
        }
        rings.push(ring);
    }
    Ok(rings)
}

pub fn edges(ring: &[Vec2]) -> impl Iterator<Item = [Vec2; 2]> {
    (0..ring.len()).map(|index| [ring[index], ring[(index + 1) % ring.len()]])
}

/// Negative for a hole.
pub fn area(ring: &[Vec2]) -> f32 {
    edges(ring).map(|[a, b]| a.as_dvec2().perp_dot(b.as_dvec2())).sum::<f64>() as f32 / 2.0
}

/// How a traced ring is made fit for meshing.
#[derive(Clone, Copy)]
pub struct Tracing {
    pub edge: f32,
    pub pixel: f32,
    pub is_fine: bool,
}

impl Tracing {
    /// Each retry smooths half as much.
    pub fn refined(self, ring: &[Vec2], retries: u32) -> Ring {
        let share = 0.5_f32.powi(retries as i32);
        match retries {
            MOST_RETRIES.. => edges(ring).flat_map(|ends| divided(ends, self.edge)).collect(),
            0 if !self.is_fine => rounded(ring, self.edge),
            _ => self.faithful(ring, share),
        }
    }

    fn faithful(self, ring: &[Vec2], share: f32) -> Ring {
        let spacing = (self.pixel / 2.0).min(self.edge / 2.0);
        // Each pass adds a quarter of the spacing's square to the variance.
        let passes = (4.0 * (0.8 * share * self.pixel / spacing).powi(2)).round().min(256.0);
        let mut smooth = smoothed(resampled(ring, spacing), passes as usize);
        let farthest = |from: Vec2| {
            let distance = |index: &usize| smooth[*index].distance_squared(from);
            (0..smooth.len()).max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
        };
        // Starting at an extremity puts a vertex on a corner, if there is one.
        let first = farthest(smooth[0]);
        let opposite = (farthest(smooth[first]) + smooth.len() - first) % smooth.len();
        smooth.rotate_left(first);
        smooth.push(smooth[0]);
        let (mut kept, mut spans) = (Ring::new(), vec![&smooth[opposite..], &smooth[..=opposite]]);
        while let Some(span) = spans.pop() {
            let (from, steps) = (span[0], span.len() - 1);
            let chord = span[steps] - from;
            let off = |index: &usize| {
                let point = span[*index] - from;
                point.distance(chord * (point.dot(chord) / chord.length_squared().max(1e-20)).clamp(0.0, 1.0))
            };
            let is_half = kept.len() + spans.len() == 1;
            let worst = (1..steps).max_by(|a, b| off(a).total_cmp(&off(b)));
            match worst.filter(|worst| is_half || off(worst) > 0.078 * self.edge * share) {
                Some(worst) => spans.extend([&span[worst..], &span[..=worst]]),
                // Dividing along the ring, and not along the chord, leaves curves without facets.
                None => {
                    let parts = ((chord.length() / self.edge).ceil() as usize).clamp(1, steps.max(1));
                    kept.extend((0..parts).map(|part| span[part * steps / parts]));
                }
            }
        }
        kept
    }
}

fn rounded(ring: &[Vec2], edge: f32) -> Ring {
    let coarse = resampled(&smoothed(resampled(ring, edge / 4.0), 16), edge);
    let middle = coarse.iter().sum::<Vec2>() / coarse.len() as f32;
    let scale = (area(ring) / area(&coarse)).abs().sqrt().min(100.0);
    coarse.into_iter().map(|point| middle + (point - middle) * scale).collect()
}

fn divided([a, b]: [Vec2; 2], longest: f32) -> impl Iterator<Item = Vec2> {
    let parts = (a.distance(b) / longest).ceil().max(1.0);
    (0..parts as u32).map(move |part| a.lerp(b, part as f32 / parts))
}

/// At least 8 points, evenly along the ring.
fn resampled(ring: &[Vec2], spacing: f32) -> Ring {
    let length: f64 = edges(ring).map(|[a, b]| f64::from(a.distance(b))).sum();
    let count = ((length / f64::from(spacing)).ceil() as usize).max(8);
    let (step, mut passed, mut points) = (length / count as f64, 0.0, Ring::with_capacity(count));
    for [a, b] in edges(ring) {
        let own = f64::from(a.distance(b));
        while points.len() < count && points.len() as f64 * step < passed + own {
            points.push(a.lerp(b, ((points.len() as f64 * step - passed) / own) as f32));
        }
        passed += own;
    }
    points
}

fn smoothed(mut ring: Ring, passes: usize) -> Ring {
    for _ in 0..passes {
        let (first, mut before) = (ring[0], ring[ring.len() - 1]);
        for index in 0..ring.len() {
            let (here, after) = (ring[index], ring.get(index + 1).copied().unwrap_or(first));
            (ring[index], before) = (0.75 * here + 0.125 * (before + after), here);
        }
    }
    ring
}

/// For finding the edges near a point.
pub fn tree(rings: &[Ring]) -> RTree<Line<[f32; 2]>> {
    let lines = rings.iter().flat_map(|ring| edges(ring)).map(|[a, b]| Line::new(a.to_array(), b.to_array()));
    RTree::bulk_load(lines.collect())
}
