//! The pictures and the font that the program carries, which any preset may name as `factory:NAME`.

use std::path::Path;

use super::Problem;
use crate::param::name;

const PREFIX: &str = "factory:";

macro_rules! media {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../presets/media/", $name)))),*] };
}

/// Saved presets name these, so none may ever be renamed or removed.
const FILES: &[(&str, &[u8])] = media![
    "island.webp",
    "island-depth.png",
    "koi.webp",
    "koi-depth.png",
    "mask.webp",
    "mask-depth.png",
    "moth.webp",
    "ridges.webp",
    "ridges-depth.png",
    "rose.webp",
    "round.ttf"
];

fn name_in(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(PREFIX)
}

pub(super) fn is_meant_by(path: &Path) -> bool {
    name_in(path).is_some()
}

/// `None` if the path is an ordinary one.
pub(super) fn read(path: &Path) -> Option<Result<&'static [u8], Problem>> {
    let wanted = name_in(path)?;
    let unknown = || Problem::new(path, name::unknown("factory file", wanted, FILES.iter().map(|&(name, _)| name)));
    Some(FILES.iter().find(|&&(name, _)| name == wanted).map(|&(_, bytes)| bytes).ok_or_else(unknown))
}
