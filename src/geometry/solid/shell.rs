//! A sheet with a back and walls. Vertices are joined by what they are, never by where they lie.

use super::base::Base;
use super::sheet::Sheet;

const MOST_RINGS: f32 = 128.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Open,
    /// Front and back share the outline, and only cuts have walls.
    Pillow,
    /// With so many rings of quads.
    Walls(u32),
}

impl Base {
    /// Walls of this height whose quads are about square.
    pub fn walls(&self, height: f32) -> Closing {
        let rings = if self.is_grid { (height / self.edge).round().max(3.0) } else { (height / self.edge).ceil() };
        Closing::Walls(rings.clamp(1.0, MOST_RINGS) as u32)
    }
}

pub struct Shell {
    /// Each is a vertex of the sheet, and how far it lies from the front towards the back.
    pub vertices: Vec<(u32, f32)>,
    /// The front's, as in the sheet; then the back's, and then the walls'.
    pub faces: Vec<[u32; 3]>,
}

impl Shell {
    pub fn new(sheet: &Sheet, closing: Closing) -> Self {
        let count = sheet.spots.len() as u32;
        let mut shell = Self { vertices: (0..count).map(|spot| (spot, 0.0)).collect(), faces: sheet.faces.clone() };
        let rings = match closing {
            Closing::Open => return shell,
            Closing::Pillow => 1,
            Closing::Walls(rings) => rings,
        };
        let mut add = |spot: u32, depth: f32| {
            shell.vertices.push((spot, depth));
            shell.vertices.len() as u32 - 1
        };
        let is_shared = |spot: u32| closing == Closing::Pillow && sheet.on_outline[spot as usize];
        let backs: Vec<u32> = (0..count).map(|spot| if is_shared(spot) { spot } else { add(spot, 1.0) }).collect();
        // Just one open edge leaves each vertex that has any.
        let mut columns = vec![0; count as usize];
        for &[spot, _] in &sheet.open_edges {
            for ring in (1..rings).rev() {
                columns[spot as usize] = add(spot, ring as f32 / rings as f32);
            }
        }
        let at = |spot: u32, ring: u32| match ring {
            0 => spot,
            _ if ring == rings => backs[spot as usize],
            _ => columns[spot as usize] + 1 - ring,
        };
        shell.faces.extend(sheet.faces.iter().map(|&[a, b, c]| [a, c, b].map(|spot| backs[spot as usize])));
        for (&[a, b], ring) in sheet.open_edges.iter().flat_map(|edge| (0..rings).map(move |ring| (edge, ring))) {
            let halves = [[at(b, ring), at(a, ring), at(a, ring + 1)], [at(b, ring), at(a, ring + 1), at(b, ring + 1)]];
            shell.faces.extend(halves.into_iter().filter(|[a, b, c]| a != b && b != c && c != a));
        }
        shell
    }
}
