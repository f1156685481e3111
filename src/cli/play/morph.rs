//! `stairwell A B`: a ready-made preset in which one model flows into another.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{self, AssetKind};
use crate::preset::{Preset, factory};

const FOLDER: &str = "morphs";

/// The preset's file. It is kept, so what is saved into it is there when the same two are played again.
pub fn between(models: [&Path; 2], config: &Path) -> Result<PathBuf> {
    models.iter().try_for_each(|model| AssetKind::Mesh.check(model))?;
    let fresh = Preset::parse(Path::new(""), factory::between_meshes(models)?)?;
    let is_theirs = |known: Preset| fresh.assets().all(|model| known.assets().any(|named| named == model));
    let numbered = |count| {
        let suffix = if count > 1 { format!(" {count}") } else { String::new() };
        config.join(FOLDER).join(format!("{}{suffix}.toml", fresh.title))
    };
    let is_usable = |file: &PathBuf| !file.exists() || Preset::open(file).is_ok_and(is_theirs);
    let file = (1..).map(numbered).find(is_usable).expect("the numbers do not end");
    if !file.exists() {
        files::write_in_new_folder(&file, fresh.source.as_bytes())?;
    }
    Ok(file)
}
