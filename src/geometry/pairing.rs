//! Pairs the vertices of one shape with the points of an unrelated one, keeping neighbours together.
//!
//! An even sample of the first shape flows onto one of the second: by sliced optimal transport, so
//! that it covers all of it, and then by mutual attraction, so that it fits. Every move is smoothed
//! over the first shape. Each vertex follows that flow, and takes the point nearest to where it lands.

use glam::{IVec3, Mat3, Quat, Vec2, Vec3, Vec4};
use rstar::RTree;
use rstar::primitives::GeomWithData;
use rustc_hash::FxHashMap;

use super::{Frame, bounds_of};

/// A sample has a point in each of the cubes that its shape touches, with so many cubes along a side.
const SAMPLE_CUBES: f32 = 36.0;
/// Cells along a side of the lattice that smooths a move, at first and at last.
const COARSEST: f32 = 2.0;
const FINEST: f32 = 24.0;
const TRANSPORT_ROUNDS: usize = 60;
const FITTING_ROUNDS: usize = 5;
/// Of more points than this, an even share is searched.
const MOST_POINTS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Pair {
    pub point: u32,
    /// Where the vertex lands, along the point's tangent and bitangent: short of the next point.
    pub offset: Vec2,
}

pub fn spatial(vertices: &[Vec4], points: &[Vec4], frames: &[Frame]) -> Vec<Pair> {
    let ((vertices, _), (points, size)) = (in_unit_box(vertices), in_unit_box(points));
    let flow = flow(&sample(&vertices), &sample(&points));
    let stride = points.len().div_ceil(MOST_POINTS);
    let search = Search::new(points.iter().step_by(stride).map(|&point| point * size));
    let mut spacings = vec![None; points.len().div_ceil(stride)];
    let pair = |vertex: Vec3| {
        let landing = (vertex + flow.at(vertex)) * size;
        let found = search.nearest(landing);
        let (point, spacing) = (found * stride, &mut spacings[found]);
        let position = points[point] * size;
        let spacing = *spacing.get_or_insert_with(|| search.spacing_at(position));
        let offset = Quat::from_vec4(frames[point].0).conjugate() * (landing - position);
        Pair { point: point as u32, offset: offset.truncate().clamp_length_max(0.75 * spacing) }
    };
    vertices.into_iter().map(pair).collect()
}

/// The points stretched to fill the cube from 0 to 1, and the size that they had.
fn in_unit_box(points: &[Vec4]) -> (Vec<Vec3>, Vec3) {
    let finite = points.iter().map(|point| if point.is_finite() { point.truncate() } else { Vec3::ZERO });
    let finite = finite.map(|point| point.clamp_length_max(1e12));
    let [low, high] = bounds_of(finite.clone());
    // A flat shape is not blown up into noise.
    let size = (high - low).max(Vec3::splat(0.2 * (high - low).max_element() + 1e-12));
    (finite.map(|point| ((point - low.midpoint(high)) / size + 0.5).clamp(Vec3::ZERO, Vec3::ONE)).collect(), size)
}

/// As dense where the model is coarse as where it is fine.
fn sample(points: &[Vec3]) -> Vec<Vec3> {
    let mut cubes: FxHashMap<IVec3, Vec3> = FxHashMap::default();
    points.iter().for_each(|&point| _ = cubes.entry((point * SAMPLE_CUBES).as_ivec3()).or_insert(point));
    cubes.into_values().collect()
}

/// The smooth move that takes `from` onto `to`.
fn flow(from: &[Vec3], to: &[Vec3]) -> Lattice {
    let (mut moved, mut random) = (from.to_vec(), fastrand::Rng::with_seed(1));
    let advance = |moved: &mut [Vec3], cells: f32, pulls: &[(Vec3, Vec3)]| {
        let smoothed = Lattice::new(cells, pulls.iter().copied());
        moved.iter_mut().zip(from).for_each(|(point, &start)| *point += smoothed.at(start));
    };
    for round in 0..TRANSPORT_ROUNDS {
        let turn = Quat::from_array(std::array::from_fn(|_| random.f32() - 0.5)).normalize();
        let mut pulls: Vec<(Vec3, Vec3)> = from.iter().map(|&start| (start, Vec3::ZERO)).collect();
        for axis in Mat3::from_quat(turn).to_cols_array_2d().map(Vec3::from) {
            let (ours, theirs) = (ranked(&moved, axis), ranked(to, axis));
            for (rank, &(along, index)) in ours.iter().enumerate() {
                pulls[index].1 += axis * (theirs[(2 * rank + 1) * theirs.len() / (2 * ours.len())].0 - along);
            }
        }
        let progress = round as f32 / TRANSPORT_ROUNDS as f32;
        advance(&mut moved, COARSEST + (0.6 * FINEST - COARSEST) * progress, &pulls);
    }
    let goals = Search::new(to.iter().copied());
    for _ in 0..FITTING_ROUNDS {
        let movers = Search::new(moved.iter().copied());
        let towards = (0..from.len()).map(|index| (index, to[goals.nearest(moved[index])]));
        let drawn_by = to.iter().map(|&goal| (movers.nearest(goal), goal));
        let pulls: Vec<_> = towards.chain(drawn_by).map(|(index, goal)| (from[index], goal - moved[index])).collect();
        advance(&mut moved, FINEST, &pulls);
    }
    Lattice::new(FINEST, from.iter().zip(moved).map(|(&start, end)| (start, end - start)))
}

/// How far along an axis each point is, with its index, in that order.
fn ranked(points: &[Vec3], axis: Vec3) -> Vec<(f32, usize)> {
    let mut ranked: Vec<_> = points.iter().map(|point| point.dot(axis)).zip(0..).collect();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    ranked
}

/// A smooth average of vectors that are given at places in the unit cube.
struct Lattice {
    cells: f32,
    /// Weighted sums, with the weight in `w`.
    nodes: Vec<Vec4>,
}

impl Lattice {
    fn new(cells: f32, given: impl Iterator<Item = (Vec3, Vec3)>) -> Self {
        let mut nodes = vec![Vec4::ZERO; (cells as usize + 2).pow(3)];
        for (place, vector) in given {
            Self::around(cells, place).for_each(|(node, weight)| nodes[node] += vector.extend(1.0) * weight);
        }
        Self { cells, nodes }
    }

    fn around(cells: f32, place: Vec3) -> impl Iterator<Item = (usize, f32)> {
        let (side, cell) = (cells as i32 + 2, (place * cells).as_ivec3());
        (0..8).map(move |corner| {
            let node = cell + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let weight = (1.0 - (place * cells - node.as_vec3()).abs()).element_product();
            (((node.z * side + node.y) * side + node.x) as usize, weight)
        })
    }

    fn at(&self, place: Vec3) -> Vec3 {
        let sum: Vec4 = Self::around(self.cells, place).map(|(node, weight)| self.nodes[node] * weight).sum();
        sum.truncate() / sum.w.max(1e-20)
    }
}

struct Search(RTree<GeomWithData<[f32; 3], u32>>);

impl Search {
    /// Of points in one place it keeps the first, since a search would have to look at them all.
    fn new(points: impl Iterator<Item = Vec3>) -> Self {
        let mut distinct = FxHashMap::default();
        for (point, index) in points.zip(0..) {
            distinct.entry(point.to_array().map(f32::to_bits)).or_insert(GeomWithData::new(point.to_array(), index));
        }
        Self(RTree::bulk_load(distinct.into_values().collect()))
    }

    fn nearest(&self, place: Vec3) -> usize {
        self.0.nearest_neighbor(place.to_array()).map_or(0, |found| found.data as usize)
    }

    /// Wide enough to reach across the longer side of a grid's faces.
    fn spacing_at(&self, point: Vec3) -> f32 {
        let near = self.0.nearest_neighbor_iter_with_distance_2(point.to_array()).take(6);
        near.last().map_or(0.0, |(_, squared)| squared.sqrt())
    }
}
