//! The intrinsics of the camera that took a depth map, from a JSON file beside it.

use std::path::Path;

use glam::Vec2;
use serde_json::Value;

use super::{Problem, is_there, read_text};
use crate::geometry::solid::Lens;

const LIMIT_MB: u64 = 1;

pub fn beside(map: &Path) -> Result<Option<Lens>, Problem> {
    let path = map.with_extension("json");
    let read = || parse(&read_text(&path, LIMIT_MB)?).map_err(|cause| Problem::new(&path, cause));
    is_there(&path).then(read).transpose()
}

fn parse(text: &str) -> Result<Lens, String> {
    let top: Value = serde_json::from_str(text).map_err(|error| format!("this is not JSON: {error}"))?;
    let size = numbers(&top["image_size"]).map(Vec2::from).filter(|size| size.min_element() >= 2.0);
    let size = size.ok_or("`image_size` must be [columns, rows], each at least 2")?;
    let matrix = numbers(&top["intrinsics"]).filter(|matrix: &[f32; 9]| matrix[6..8] == [0.0; 2]);
    let [fx, _, cx, _, fy, cy, ..] = matrix.ok_or("`intrinsics` must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")?;
    let focal_lengths = Vec2::new(fx, fy);
    // Estimators also give them as shares of the picture's size, which would be a lens of nearly 180 degrees.
    if focal_lengths.cmplt(size / 20.0).any() || focal_lengths.cmpgt(size * 1e3).any() {
        return Err(format!("`intrinsics` must be in pixels, and focal lengths of {fx} and {fy} are not"));
    }
    Ok(Lens::new(size, focal_lengths, Vec2::new(cx, cy)))
}

/// From a list, or a list of rows.
fn numbers<const COUNT: usize>(list: &Value) -> Option<[f32; COUNT]> {
    let items = list.as_array()?.iter().flat_map(|item| item.as_array().map_or(std::slice::from_ref(item), |row| row));
    let number = |item: &Value| item.as_f64().filter(|number| number.abs() < 1e9).map(|number| number as f32);
    items.map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}
