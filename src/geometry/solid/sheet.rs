//! The base mesh without its small islands, and with its cuts open.

use super::base::{Base, Spot};
use super::flat::{NO_TWIN, next_corner};
use super::groups::Groups;
use crate::geometry::buckets::Buckets;

/// How many islands go and how many edges are cut. Knobs that move without changing these change no face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cuts {
    islands: usize,
    edges: usize,
}

impl Base {
    pub fn cuts(&self, cleanup_threshold: f32, split_threshold: f32) -> Cuts {
        Cuts {
            islands: self.islands.partition_point(|&area| area < 0.01 * cleanup_threshold),
            edges: self.cliffs.partition_point(|&(critical, _)| critical < split_threshold),
        }
    }
}

pub struct Sheet {
    /// One for each fan of faces that still hang together around a vertex of the base.
    pub spots: Vec<Spot>,
    pub faces: Vec<[u32; 3]>,
    /// Whether each vertex is on the outline or on a cut.
    pub is_pinned: Vec<bool>,
    pub(super) on_outline: Vec<bool>,
    /// Each has its face on the left.
    pub(super) open_edges: Vec<[u32; 2]>,
}

impl Sheet {
    /// `None` if no island is left.
    pub fn new(base: &Base, cuts: Cuts) -> Option<Self> {
        let (flat, least_area) = (&base.flat, *base.islands.get(cuts.islands)?);
        let (corners, twins) = (flat.faces.as_flattened(), &flat.twins);
        let (mut is_cut, mut touches_cut) = (vec![false; corners.len()], vec![false; flat.points.len()]);
        for &(_, edge) in &base.cliffs[..cuts.edges] {
            for side in [edge, twins[edge as usize]].map(|side| side as usize) {
                (is_cut[side], touches_cut[corners[side] as usize]) = (true, true);
            }
        }
        let mut fans = Groups::new(corners.len());
        for (edge, &twin) in (0..).zip(twins).filter(|&(edge, &twin)| twin != NO_TWIN && !is_cut[edge as usize]) {
            fans.join(edge, next_corner(twin));
        }
        let (fans, _) = fans.numbered();
        let kept: Vec<u32> = (0..corners.len() as u32)
            .filter(|&at| base.island_areas[corners[at as usize] as usize] >= least_area)
            .collect();
        let (examples, numbers) = Buckets::new(kept.len(), flat.points.len(), |at| corners[kept[at] as usize])
            .distinct(|at| fans[kept[at] as usize]);
        let sources: Vec<usize> = examples.iter().map(|&at| corners[kept[at as usize] as usize] as usize).collect();

        let (mut sides, mut open_edges) = (vec![(0.0, 0.0); sources.len()], Vec::new());
        for (at, &corner) in (0..).zip(&kept) {
            let (twin, vertex) = (twins[corner as usize], numbers[at as usize]);
            let fan = |corner: u32| fans[corner as usize];
            // A lone cut, which parts no fan at either end, stays shut.
            if twin == NO_TWIN || fan(corner) != fan(next_corner(twin)) || fan(twin) != fan(next_corner(corner)) {
                open_edges.push([vertex, numbers[next_corner(at) as usize]]);
            }
            if touches_cut[corners[corner as usize] as usize] {
                let (sum, count) = &mut sides[vertex as usize];
                (*sum, *count) = (*sum + base.face_distances[corner as usize / 3], *count + 1.0);
            }
        }
        // On a cut, a vertex slides along its ray to the depth of its own side.
        let spot = |(&source, (sum, count)): (&usize, (f32, f32))| {
            let spot = base.spots[source];
            if count > 0.0 { Spot { point: spot.point * (sum / count / spot.point.z), ..spot } } else { spot }
        };
        let outline = flat.on_outline();
        Some(Self {
            spots: sources.iter().zip(sides).map(spot).collect(),
            faces: numbers.as_chunks().0.to_vec(),
            is_pinned: sources.iter().map(|&source| outline[source] || touches_cut[source]).collect(),
            on_outline: sources.iter().map(|&source| outline[source]).collect(),
            open_edges,
        })
    }
}
