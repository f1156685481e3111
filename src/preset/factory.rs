//! The presets that are built into the program.

use std::path::Path;

use glam::Vec2;
use toml_edit::{Array, DocumentMut};

use super::Preset;
use crate::files::{AssetKind, Problem, picture, toml};
use crate::geometry::solid::Traits;
use crate::param::name;

macro_rules! presets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../presets/", $name, ".toml")))),*] };
}

/// Each preset's name and text, in playing order.
pub const SET: &[(&str, &str)] = presets![
    "temple",
    "nave",
    "meridian",
    "colonnade",
    "stepwell",
    "island",
    "koi",
    "reef",
    "mercury",
    "candy",
    "lattice",
    "bismuth",
    "clockwork",
    "relic",
    "moongate",
    "bloom",
    "moth",
    "rose",
    "oracle",
    "causeway",
    "echo",
    "conduit",
    "nova",
    "halo"
];

const AROUND_MESH: &str = include_str!("../../presets/ready-made/mesh.toml");
const BETWEEN_MESHES: &str = include_str!("../../presets/ready-made/morph.toml");
const AROUND_PICTURE: &str = include_str!("../../presets/ready-made/picture.toml");
const BEHIND_DARK_PICTURE: &str = include_str!("../../presets/ready-made/pale-look.toml");
/// The width and height that a picture's subject is fitted to.
const STAGE: Vec2 = Vec2::new(2.8, 1.9);
/// The size of its triangles there, for a soft outline and for a crisp one.
const EDGES_ON_STAGE: [f32; 2] = [0.06, 0.022];
/// A subject less bright than this would be lost against the night.
const DARK: f32 = 0.2;
/// The thickness of a picture that has no outline but its frame.
const CUSHION: f64 = 0.5;

/// The factory preset of this name, in any spelling.
pub fn open(wanted: &str) -> Option<Preset> {
    let (name, text) = SET.iter().find(|(name, _)| name::same(name, wanted))?;
    Some(Preset::parse(Path::new(&format!("{name}.toml")), (*text).into()).expect("factory presets are tested"))
}

/// A file if there is one at `path`, else the factory preset of that name.
pub fn file_or_named(path: &Path) -> Result<Preset, Problem> {
    let name = path.to_str().filter(|_| !path.is_file());
    let is_bare = path.extension().is_none() && path.file_name() == Some(path.as_os_str());
    match (name.and_then(open), name) {
        (Some(preset), _) => Ok(preset),
        (None, Some(name)) if is_bare && !path.exists() => {
            let unknown = name::unknown("factory preset", name, SET.iter().map(|&(name, _)| name));
            Err(Problem::new(path, format!("no such file, and {unknown}")))
        }
        _ => Preset::open(path),
    }
}

/// The text of a preset that shows off the given model or picture.
pub(super) fn around(path: &Path) -> Result<String, Problem> {
    if AssetKind::Mesh.check(path).is_ok() {
        return Ok(with_files(AROUND_MESH, "path", &[("model", path)])?.to_string());
    }
    let traits = Traits::of(&picture::read_photo(path)?.picture);
    let mut document = with_files(AROUND_PICTURE, "image", &[("picture", path)])?;
    let ([low, high], number) = (traits.bounds, |number: f32| toml::number((number * 1e3).round() / 1e3));
    let scale = (STAGE / (high - low)).min_element().min(20.0);
    document["nodes"]["pose"]["uniform_scale"] = number(scale).into();
    let node = &mut document["nodes"]["picture"];
    node["center"] = toml_edit::value(Array::from_iter((-low.midpoint(high)).extend(0.0).to_array().map(number)));
    node["edge_length"] = number((EDGES_ON_STAGE[usize::from(traits.is_crisp)] / scale).clamp(0.003, 1.0)).into();
    node["fine_outline"] = toml_edit::value(traits.is_crisp);
    if traits.fills_frame {
        node["thickness"] = toml_edit::value(CUSHION);
    }
    if traits.brightness < DARK {
        let look: DocumentMut = BEHIND_DARK_PICTURE.parse().expect("factory presets are tested");
        look.iter().for_each(|(key, value)| document["look"][key] = value.clone());
    }
    Ok(document.to_string())
}

/// The text of a preset in which the first model flows into the second, and back.
pub fn between_meshes([first, second]: [&Path; 2]) -> Result<String, Problem> {
    Ok(with_files(BETWEEN_MESHES, "path", &[("first", first), ("second", second)])?.to_string())
}

/// Gives these nodes their files. The paths are absolute, so the preset can be saved anywhere.
fn with_files(text: &str, key: &str, models: &[(&str, &Path)]) -> Result<DocumentMut, Problem> {
    let mut document: DocumentMut = text.parse().expect("factory presets are tested");
    let names: Vec<_> = models.iter().map(|(_, path)| path.file_stem().unwrap_or_default().to_string_lossy()).collect();
    toml::set(document.as_table_mut(), "title", names.join(" to ").into());
    for &(node, path) in models {
        let absolute = path.canonicalize().map_err(|error| Problem::new(path, error))?;
        let absolute =
            absolute.to_str().ok_or_else(|| Problem::new(path, "a preset cannot hold a path that is not UTF-8"))?;
        document["nodes"][node][key] = toml_edit::value(absolute);
    }
    Ok(document)
}
