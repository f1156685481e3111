//! Flat meshes: a grid over a picture, or triangles within its outline.

use glam::{UVec2, Vec2};
use rstar::RTree;
use rustc_hash::{FxHashMap, FxHashSet};
use spade::{
    AngleLimit, ConstrainedDelaunayTriangulation, HasPosition, Point2, RefinementParameters, Triangulation as _,
};

use super::mask::Mask;
use super::outline::{self, MOST_RETRIES, Ring, Tracing};
use super::pixels::{extent_of, uv_of};
use crate::geometry::buckets::Buckets;

const MOST_GRID_VERTICES: u64 = 2_200_000;
const MOST_OUTLINE_VERTICES: usize = 100_000;
/// An equilateral triangle's height, for a side of 1.
const ROW: f32 = 0.866_025_4;
/// In edge lengths: how far inside the outline a row of vertices follows it. A balloon is steepest
/// there, and a lattice alone would leave its rim lumpy.
const RIM: f32 = 0.6;

/// The twin of an edge on the outline.
pub const NO_TWIN: u32 = u32::MAX;

/// Edge `3 * face + k` runs from that face's corner `k` to the next, counter-clockwise.
pub struct Flat {
    pub points: Vec<Vec2>,
    pub faces: Vec<[u32; 3]>,
    /// For each edge, the one that runs the other way.
    pub twins: Vec<u32>,
}

pub fn next_corner(corner: u32) -> u32 {
    corner - corner % 3 + (corner + 1) % 3
}

impl Flat {
    fn new(points: Vec<Vec2>, faces: Vec<[u32; 3]>) -> Self {
        let corners = faces.as_flattened();
        let Buckets { starts, items } = Buckets::new(corners.len(), points.len(), |corner| corners[corner]);
        let end = |edge: u32| corners[next_corner(edge) as usize] as usize;
        let twin = |edge: u32| {
            let leaving = &items[starts[end(edge)] as usize..starts[end(edge) + 1] as usize];
            leaving.iter().copied().find(|&other| end(other) == corners[edge as usize] as usize).unwrap_or(NO_TWIN)
        };
        Self { twins: (0..corners.len() as u32).map(twin).collect(), points, faces }
    }

    /// With 2 to the power of `subdivide` cells on the short side.
    pub fn grid(size: UVec2, subdivide: u32) -> Result<Self, String> {
        let cells = (size.as_vec2() / size.min_element() as f32 * (1 << subdivide) as f32).round().as_uvec2();
        let (counts, extent) = (cells + 1, extent_of(size));
        let count = counts.as_u64vec2().element_product();
        if count > MOST_GRID_VERTICES {
            return Err(format!("subdivide {subdivide} makes {count} vertices; the limit is {MOST_GRID_VERTICES}"));
        }
        let point = |index| (uv_of(UVec2::new(index % counts.x, index / counts.x), counts) - 0.5) * extent;
        let halves = |cell: u32| {
            let (top, bottom) = (cell + cell / cells.x, cell + cell / cells.x + counts.x);
            [[top, bottom, bottom + 1], [top, bottom + 1, top + 1]]
        };
        Ok(Self::new((0..count as u32).map(point).collect(), (0..cells.element_product()).flat_map(halves).collect()))
    }

    /// Every triangle has a vertex that is not on the outline.
    pub fn within(mask: &Mask, tracing: Tracing) -> Result<Self, String> {
        let rings = untangled(&outline::traced(mask)?, tracing)?;
        let (mut triangulation, _) = triangulated(&rings, inner_points(&rings, mask, tracing.edge))?;
        let wishes = RefinementParameters::new()
            .with_angle_limit(AngleLimit::from_deg(10.0))
            .with_max_allowed_area(f64::from(0.75 * ROW * tracing.edge * tracing.edge))
            .with_min_required_area(f64::from(1e-3 * tracing.edge * tracing.edge))
            .with_max_additional_vertices(triangulation.num_vertices() + 10_000)
            .exclude_outer_faces(true);
        let outer: FxHashSet<_> = triangulation.refine(wishes).excluded_faces.into_iter().collect();
        let inner = triangulation.inner_faces().filter(|face| !outer.contains(&face.fix()));
        let faces = inner.map(|face| face.vertices().map(|vertex| vertex.fix().index() as u32)).collect();
        let points = triangulation.vertices().map(|vertex| vertex.data().position);
        let flat = Self::new(points.map(|point| Vec2::new(point.x as f32, point.y as f32)).collect(), faces);
        if flat.faces.is_empty() {
            return Err("the subject is too small to mesh; lower edge_length".into());
        }
        Ok(flat.with_spines())
    }

    pub fn corners(&self, face: [u32; 3]) -> [Vec2; 3] {
        face.map(|vertex| self.points[vertex as usize])
    }

    pub fn area(&self, face: [u32; 3]) -> f32 {
        let [a, b, c] = self.corners(face);
        (b - a).perp_dot(c - a) / 2.0
    }

    pub fn ends(&self, edge: u32) -> [u32; 2] {
        [edge, next_corner(edge)].map(|corner| self.faces.as_flattened()[corner as usize])
    }

    pub fn outline(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..).zip(&self.twins).filter(|&(_, &twin)| twin == NO_TWIN).map(|(edge, _)| self.ends(edge))
    }

    pub fn on_outline(&self) -> Vec<bool> {
        let mut marks = vec![false; self.points.len()];
        self.outline().for_each(|[from, _]| marks[from as usize] = true);
        marks
    }

    /// Puts vertices along the middle of limbs that have none, which would stay flat.
    fn with_spines(self) -> Self {
        let (marks, outline) = (self.on_outline(), FxHashSet::from_iter(self.outline()));
        let is_outer = |vertex: u32| marks.get(vertex as usize) == Some(&true);
        let is_chord = |&[a, b, _]: &[u32; 3]| is_outer(a) && is_outer(b) && !outline.contains(&[a, b]);
        let Self { mut points, faces: mut waiting, .. } = self;
        let mut add_middle = |of: &[u32]| {
            points.push(of.iter().map(|&vertex| points[vertex as usize]).sum::<Vec2>() / of.len() as f32);
            points.len() as u32 - 1
        };
        let (mut middles, mut faces) = (FxHashMap::default(), Vec::new());
        while let Some([a, b, c]) = waiting.pop() {
            if let Some([a, b, c]) = [[a, b, c], [b, c, a], [c, a, b]].into_iter().find(is_chord) {
                let middle = *middles.entry([a.min(b), a.max(b)]).or_insert_with(|| add_middle(&[a, b]));
                waiting.extend([[a, middle, c], [middle, b, c]]);
            } else if [a, b, c].into_iter().all(is_outer) {
                let middle = add_middle(&[a, b, c]);
                faces.extend([[a, b, middle], [b, c, middle], [c, a, middle]]);
            } else {
                faces.push([a, b, c]);
            }
        }
        Self::in_reading_order(&points, faces)
    }

    /// Neighbours end up near one another in memory, and a blend sweeps from the top down.
    fn in_reading_order(points: &[Vec2], mut faces: Vec<[u32; 3]>) -> Self {
        let mut is_used = vec![false; points.len()];
        faces.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        let mut order: Vec<usize> = (0..points.len()).filter(|&vertex| is_used[vertex]).collect();
        order.sort_unstable_by(|&a, &b| points[b].y.total_cmp(&points[a].y).then(points[a].x.total_cmp(&points[b].x)));
        let mut ranks = vec![0; points.len()];
        (0..).zip(&order).for_each(|(rank, &vertex)| ranks[vertex] = rank);
        faces.as_flattened_mut().iter_mut().for_each(|vertex| *vertex = ranks[*vertex as usize]);
        faces.sort_unstable_by_key(|&[a, b, c]| a.min(b).min(c));
        Self::new(order.into_iter().map(|vertex| points[vertex]).collect(), faces)
    }
}

#[derive(Clone, Copy)]
struct Vertex {
    position: Point2<f64>,
    ring: Option<usize>,
}

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.position
    }
}

impl From<Point2<f64>> for Vertex {
    fn from(position: Point2<f64>) -> Self {
        Self { position, ring: None }
    }
}

type Triangulation = ConstrainedDelaunayTriangulation<Vertex>;

/// Also returns the rings that cross, whose crossing edges are left out.
fn triangulated(rings: &[Ring], inner: Vec<Vec2>) -> Result<(Triangulation, FxHashSet<usize>), String> {
    let vertex = |point: Vec2, ring| Vertex { position: Point2::new(point.x.into(), point.y.into()), ring };
    let (mut vertices, mut edges) = (Vec::new(), Vec::new());
    for (number, ring) in rings.iter().enumerate() {
        let first = vertices.len();
        edges.extend((0..ring.len()).map(|index| [first + index, first + (index + 1) % ring.len()]));
        vertices.extend(ring.iter().map(|&point| vertex(point, Some(number))));
    }
    vertices.extend(inner.into_iter().map(|point| vertex(point, None)));
    let failure = |error| format!("the outline cannot be meshed: {error}");
    let mut triangulation = Triangulation::new();
    let handles: Vec<_> =
        vertices.iter().map(|&vertex| triangulation.insert(vertex)).collect::<Result<_, _>>().map_err(failure)?;
    let mut crossing = FxHashSet::default();
    for ends in edges {
        let [from, to] = ends.map(|end| handles[end]);
        if from != to && triangulation.try_add_constraint(from, to).is_empty() {
            let others = triangulation.get_conflicting_edges_between_vertices(from, to);
            crossing.extend(others.filter_map(|edge| edge.from().data().ring).chain(vertices[ends[0]].ring));
        }
    }
    Ok((triangulation, crossing))
}

/// The rings, each as smooth as it can be without crossing itself or another.
fn untangled(traced: &[Ring], tracing: Tracing) -> Result<Vec<Ring>, String> {
    let mut retries = vec![0; traced.len()];
    let mut rings: Vec<Ring> = traced.iter().map(|ring| tracing.refined(ring, 0)).collect();
    for round in 1..=2 * MOST_RETRIES {
        let count: usize = rings.iter().map(Vec::len).sum();
        if count > MOST_OUTLINE_VERTICES {
            return Err(format!("the outline has {count} vertices; the limit is {MOST_OUTLINE_VERTICES}"));
        }
        let (_, mut crossing) = triangulated(&rings, Vec::new())?;
        if crossing.is_empty() {
            break;
        }
        let is_last = round == 2 * MOST_RETRIES;
        crossing.extend((0..rings.len()).filter(|_| is_last));
        for ring in crossing {
            retries[ring] = if is_last { MOST_RETRIES } else { retries[ring] + 1 };
            rings[ring] = tracing.refined(&traced[ring], retries[ring]);
        }
    }
    Ok(rings)
}

/// A row along the outline, and a lattice of equilateral triangles within that.
fn inner_points(rings: &[Ring], mask: &Mask, edge: f32) -> Vec<Vec2> {
    let edges = || rings.iter().flat_map(|ring| outline::edges(ring));
    let outline = outline::tree(rings);
    let is_clear = |point: Vec2, by: f32| outline.locate_within_distance(point.into(), by * by).next().is_none();
    let (mut rim, mut points) = (RTree::<[f32; 2]>::new(), Vec::new());
    let is_free = |rim: &RTree<[f32; 2]>, point: Vec2| {
        rim.locate_within_distance(point.into(), (0.55 * edge).powi(2)).next().is_none()
    };
    for [a, b] in edges() {
        let point = a.midpoint(b) + (b - a).perp().normalize_or_zero() * RIM * edge;
        if is_clear(point, 0.8 * RIM * edge) && is_free(&rim, point) {
            rim.insert(point.into());
            points.push(point);
        }
    }
    let extent = extent_of(mask.size);
    let reach = (extent / 2.0 / Vec2::new(edge, ROW * edge)).as_ivec2() + 1;
    for row in -reach.y..=reach.y {
        let point = |column: i32| Vec2::new(column as f32 + 0.5 * (row & 1) as f32, row as f32 * ROW) * edge;
        let is_inside = |point: Vec2| point.abs().cmplt(extent / 2.0).all() && mask.nearest(point / extent + 0.5);
        let fits = |&point: &Vec2| is_inside(point) && is_clear(point, (RIM + 0.25) * edge) && is_free(&rim, point);
        points.extend((-reach.x..=reach.x).map(point).filter(fits));
    }
    points
}
