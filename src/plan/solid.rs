//! What is needed to make a solid of a picture or of text.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;

use super::Assets;
use crate::files::Asset;
use crate::geometry::solid::distances::signed_distances;
use crate::geometry::solid::{Base, Keying, Settings, Sources, Spacing, Subject};
use crate::ops::Args;
use crate::ops::picture::{self, Shaping};
use crate::preset::Node;

/// A node's picture or its text, by the names of its files.
#[derive(Clone, Debug, PartialEq)]
pub struct Motif {
    /// The picture or the font, the depth map and the normal map.
    files: [Option<PathBuf>; 3],
    text: String,
    spacing: Spacing,
}

impl Motif {
    pub fn of(node: &Node, args: Args) -> Self {
        let files = std::array::from_fn(|index| node.file(index).map(Path::to_path_buf));
        Self { files, text: node.text.clone(), spacing: picture::spacing(args) }
    }

    /// `None` until the first file has been read. The others are done without.
    pub fn found_in(&self, assets: &Assets) -> Option<Found> {
        let files = self.files.each_ref().map(|path| assets.get(path.as_ref()?).cloned());
        files[0].is_some().then(|| Found { files, text: self.text.clone(), spacing: self.spacing })
    }
}

/// A motif with the contents of its files.
#[derive(Clone)]
pub struct Found {
    files: [Option<Arc<Asset>>; 3],
    text: String,
    spacing: Spacing,
}

impl PartialEq for Found {
    fn eq(&self, other: &Self) -> bool {
        let versions = |found: &Self| found.files.each_ref().map(|file| file.as_ref().map(Arc::as_ptr));
        (versions(self), &self.text, self.spacing) == (versions(other), &other.text, other.spacing)
    }
}

impl Found {
    pub fn sources(&self) -> Result<Sources<'_>, String> {
        let subject = match self.files[0].as_deref() {
            Some(Asset::Picture(photo)) => Subject::Picture(&photo.picture),
            Some(Asset::Font(font)) => Subject::Text(font, &self.text, self.spacing),
            _ => return Err("its file is in use as something other than a picture".into()),
        };
        let [depth, normals] = [1, 2].map(|index| self.files[index].as_ref()?.photo());
        Ok(Sources { subject, depth, normals })
    }

    /// The grid of distances to its outline.
    pub fn distances(&self, (keying, threshold): (Keying, f32)) -> Result<Vec<f32>, String> {
        signed_distances(self.sources()?.subject, keying, threshold)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Solid {
    pub motif: Motif,
    pub settings: Settings,
    pub shaping: Shaping,
    pub color: Vec3,
}

impl Solid {
    pub fn order(&self, assets: &Assets) -> Option<Order> {
        Some(Order { found: self.motif.found_in(assets)?, settings: self.settings })
    }
}

/// All that a base mesh is made from.
#[derive(Clone, PartialEq)]
pub struct Order {
    found: Found,
    settings: Settings,
}

impl Order {
    pub fn base(&self) -> Result<Base, String> {
        Base::new(self.found.sources()?, self.settings)
    }
}
