//! The table through which a shader walks around a vertex.
//!
//! It starts with a pair for each vertex: where its entries begin and end. An entry is the other two
//! corners of one of its faces. The first corners are then the vertex's neighbours, each once: on a
//! border, the one that would be missed gets an entry with no area.

use crate::geometry::buckets::Buckets;

/// Set on the end of a pinned vertex, on the first corner of an entry if the edge to it is a border,
/// and on the second if the face is a wall that meets the front or the back there.
pub const MARK: u32 = 1 << 31;

/// `is_crease` is given a vertex and one of its faces.
pub fn table(
    vertices: usize,
    faces: &[[u32; 3]],
    is_pinned: impl Fn(usize) -> bool,
    is_crease: impl Fn(usize, usize) -> bool,
) -> Vec<[u32; 2]> {
    let corners = faces.as_flattened();
    let Buckets { starts, items } = Buckets::new(corners.len(), vertices, |corner| corners[corner]);
    let marked = |word: u32, is_marked: bool| if is_marked { word | MARK } else { word };
    let (mut table, mut around) = (vec![[0; 2]; vertices], Vec::new());
    table.reserve(corners.len() + vertices / 8);
    for vertex in 0..vertices {
        around.clear();
        for &corner in &items[starts[vertex] as usize..starts[vertex + 1] as usize] {
            let (face, own) = (corner as usize / 3, corner as usize % 3);
            around.push((faces[face][(own + 1) % 3], faces[face][(own + 2) % 3], face));
        }
        // Around a closed fan, the first corners and the second are the same vertices.
        let is_open = around.iter().fold(0, |odd, &(next, last, _)| odd ^ next ^ last) != 0;
        let first = table.len() as u32;
        for &(next, last, face) in &around {
            let is_border = is_open && around.iter().all(|other| other.1 != next);
            table.push([marked(next, is_border), marked(last, is_crease(vertex, face))]);
            if is_open && around.iter().all(|other| other.0 != last) {
                table.push([last | MARK, last]);
            }
        }
        table[vertex] = [first, marked(table.len() as u32, is_pinned(vertex))];
    }
    table
}
