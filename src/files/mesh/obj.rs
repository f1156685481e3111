//! Wavefront OBJ. The libraries for it either renumber the vertices, whose order a range blend
//! sweeps through, or drop their colours.

use std::collections::HashMap;
use std::path::Path;

use glam::{Vec2, Vec3};

use super::mtl;
use super::text::{self, NOT_A_NUMBER};
use crate::files::{Problem, Progress};
use crate::geometry::{ABSENT, Polygons, check_size, to_linear};

#[derive(Default)]
struct Parser {
    polygons: Polygons,
    libraries: Vec<String>,
    /// The index of each material's paint.
    materials: HashMap<String, u32>,
}

pub fn parse(path: &Path, bytes: Vec<u8>, progress: Progress) -> Result<Polygons, Problem> {
    let (mut parser, mut continued) = (Parser::default(), Vec::new());
    for (number, line) in text::lines(&text::unmarked(&bytes), progress) {
        // A comment or a name may end in a Windows folder.
        let may_continue = !continued.is_empty() || matches!(line[0], b'v' | b'f');
        let outcome = match line.strip_suffix(b"\\").filter(|_| may_continue) {
            Some(unfinished) => {
                continued.extend([unfinished, b" "].concat());
                continue;
            }
            None if continued.is_empty() => parser.statement(line),
            None => parser.statement(&[&std::mem::take(&mut continued), line].concat()),
        };
        outcome.map_err(|cause| Problem::new(path, cause).on_line(number))?;
    }

    let Parser { mut polygons, libraries, materials } = parser;
    polygons.paints = mtl::paints(path, &libraries, &materials)?;
    // Some programs count colours to 255.
    let full = if polygons.colors.iter().any(|color| color.max_element() > 2.0) { 255.0 } else { 1.0 };
    polygons.colors.iter_mut().for_each(|color| *color = to_linear(*color / full));
    Ok(polygons)
}

impl Parser {
    fn statement(&mut self, line: &[u8]) -> Result<(), String> {
        let (polygons, mut words) = (&mut self.polygons, text::words(line));
        match words.next().unwrap_or_default() {
            b"v" | b"V" => {
                polygons.positions.push(text::vector(&mut words).ok_or(NOT_A_NUMBER)?);
                if let Some(color) = text::vector(&mut words) {
                    polygons.colors.resize(polygons.positions.len() - 1, Vec3::NAN);
                    polygons.colors.push(color);
                }
            }
            // Programs spell a normal or a UV that they could not work out in many ways.
            b"vn" | b"VN" => polygons.normals.push(text::vector(&mut words).unwrap_or(Vec3::NAN)),
            b"vt" | b"VT" => {
                let uv = [words.next(), words.next().or(Some(b"0"))].map(|word| text::number(word).unwrap_or(f32::NAN));
                polygons.uvs.push(Vec2::from(uv));
            }
            b"f" | b"F" => {
                let first = polygons.corners.len();
                words.try_for_each(|word| add_corner(polygons, word))?;
                polygons.sizes.push((polygons.corners.len() - first) as u32);
            }
            b"usemtl" => {
                let count = self.materials.len() as u32;
                let paint = *self.materials.entry(text::argument(line).into()).or_insert(count);
                polygons.paint_changes.push((polygons.corners.len() as u32, paint));
            }
            b"mtllib" => self.libraries.push(text::argument(line).into()),
            _ => {}
        }
        check_size(polygons.positions.len(), polygons.corners.len() / 3)
    }
}

fn add_corner(polygons: &mut Polygons, word: &[u8]) -> Result<(), &'static str> {
    let mut parts = word.split(|&byte| byte == b'/');
    let mut next = |count| parts.next().filter(|part| !part.is_empty()).map(|part| index(part, count)).transpose();
    let position = next(polygons.positions.len())?.ok_or(NOT_AN_INDEX)?;
    polygons.corners.push(position.ok_or("vertex numbers start at 1, not 0")?);
    polygons.corner_uvs.push(next(polygons.uvs.len())?.flatten().unwrap_or(ABSENT));
    polygons.corner_normals.push(next(polygons.normals.len())?.flatten().unwrap_or(ABSENT));
    Ok(())
}

const NOT_AN_INDEX: &str = "a face takes vertex numbers";

/// Numbers count from 1, or back from the last of `count` if negative. 0 stands for nothing.
fn index(word: &[u8], count: usize) -> Result<Option<u32>, &'static str> {
    let digits = word.strip_prefix(b"-").or(word.strip_prefix(b"+")).unwrap_or(word);
    let append = |sum: u32, byte: &u8| {
        byte.is_ascii_digit().then(|| sum.saturating_mul(10).saturating_add((byte - b'0').into()))
    };
    let number = digits.iter().try_fold(0, append).ok_or(NOT_AN_INDEX)?;
    Ok((number > 0)
        .then(|| if word[0] == b'-' { (count as u32).checked_sub(number).unwrap_or(ABSENT) } else { number - 1 }))
}
