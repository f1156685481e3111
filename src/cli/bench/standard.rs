//! The scenes that the speed figures are quoted for.

use std::path::Path;

use anyhow::{Context, Result};

use crate::cli::scene::Scene;
use crate::plan::Assets;
use crate::preset::{Knobs, Preset};

pub const LARGE: &str = include_str!("../../../tests/scenes/large.toml");

pub const SCENES: [(&str, &str); 5] = [
    ("small", include_str!("../../../tests/scenes/small.toml")),
    ("medium", include_str!("../../../tests/scenes/medium.toml")),
    ("dense", include_str!("../../../tests/scenes/dense.toml")),
    ("endless", include_str!("../../../tests/scenes/endless.toml")),
    ("large", LARGE),
];

pub fn scene(wanted: &str) -> Result<Scene> {
    let (name, text) = SCENES.iter().find(|(name, _)| *name == wanted).context("there is no such scene")?;
    Ok(Scene { knobs: Knobs::new(Preset::parse(Path::new(name), (*text).into())?), assets: Assets::new() })
}
