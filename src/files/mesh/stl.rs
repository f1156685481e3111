//! STL: loose triangles, which are joined here so that they move as a surface.

use std::io::Cursor;
use std::path::Path;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::text::{self, NOT_A_NUMBER};
use crate::files::{Problem, Progress};
use crate::geometry::{Polygons, check_size};

const HEADER_BYTES: usize = 84;
const TRIANGLE_BYTES: usize = 50;

#[derive(Default)]
struct Welder {
    polygons: Polygons,
    known: FxHashMap<[u32; 3], u32>,
}

impl Welder {
    fn add(&mut self, corner: Vec3) -> Result<(), String> {
        let Polygons { positions, corners, .. } = &mut self.polygons;
        // Adding zero makes -0 and 0 the same.
        corners.push(*self.known.entry((corner + 0.0).to_array().map(f32::to_bits)).or_insert_with(|| {
            positions.push(corner);
            positions.len() as u32 - 1
        }));
        check_size(positions.len(), corners.len() / 3)
    }
}

pub fn parse(path: &Path, bytes: Vec<u8>, progress: Progress) -> Result<Polygons, Problem> {
    let mut welder = Welder::default();
    // Binary files may start with "solid" too, but the highest byte of their count is not a letter.
    let text = text::unmarked(&bytes);
    if text.iter().take(HEADER_BYTES).all(|&byte| byte >= b'\t') {
        read_text(path, &text, &mut welder, progress)?;
        drop(bytes);
    } else {
        read_binary(bytes, &mut welder, progress).map_err(|cause| Problem::new(path, cause))?;
    }
    let mut polygons = welder.polygons;
    drop(welder.known);
    polygons.sizes = vec![3; polygons.corners.len() / 3];
    polygons.crease();
    Ok(polygons)
}

/// The library's reader for text stops after the first solid, and takes seconds for a million triangles.
fn read_text(path: &Path, text: &[u8], welder: &mut Welder, progress: Progress) -> Result<(), Problem> {
    let mut corners = 0;
    for (number, line) in text::lines(text, progress).filter(|(_, line)| b"vVeE".contains(&line[0])) {
        let (mut words, fail) = (text::words(line), |cause: &str| Problem::new(path, cause).on_line(number));
        let keyword = words.next().unwrap_or_default();
        if keyword.eq_ignore_ascii_case(b"vertex") {
            welder.add(text::vector(&mut words).ok_or_else(|| fail(NOT_A_NUMBER))?).map_err(|cause| fail(&cause))?;
            corners += 1;
        } else if keyword.eq_ignore_ascii_case(b"endloop") && std::mem::take(&mut corners) != 3 {
            return Err(fail("a facet takes three vertices"));
        }
    }
    if corners == 0 { Ok(()) } else { Err(Problem::new(path, "the file ends in the middle of a facet")) }
}

fn read_binary(mut bytes: Vec<u8>, welder: &mut Welder, progress: Progress) -> Result<(), String> {
    let count = bytes.first_chunk::<HEADER_BYTES>().and_then(|header| header.last_chunk());
    let count = u32::from_le_bytes(*count.ok_or("the file ends in its header")?) as usize;
    check_size(0, count)?;
    let held = (bytes.len() - HEADER_BYTES) / TRIANGLE_BYTES;
    if held < count {
        return Err(format!("the file ends after {held} of its {count} triangles"));
    }
    // The library would take a header that starts with "solid" for text.
    bytes[0] = 0;
    let mut file = Cursor::new(bytes);
    for (index, triangle) in stl_io::create_stl_reader(&mut file).map_err(|error| error.to_string())?.enumerate() {
        let corners = triangle.map_err(|error| error.to_string())?.vertices;
        corners.into_iter().try_for_each(|corner| welder.add(corner.0.into()))?;
        if index % (1 << 16) == 0 {
            progress(index as f32 / count as f32);
        }
    }
    Ok(())
}
