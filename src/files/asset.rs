//! The files that nodes name.

use std::path::Path;

use super::panorama::Panorama;
use super::wgsl::CustomShape;
use super::{Loading, Problem, built_in, font, has_extension, mesh, picture};
use crate::geometry::solid::{Font, Photo};
use crate::geometry::{Mesh, Picture};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssetKind {
    Mesh,
    Picture,
    Panorama,
    Shape,
    Font,
}

impl AssetKind {
    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Mesh => mesh::EXTENSIONS,
            Self::Picture => &["png", "jpg", "jpeg", "webp", "exr", "tga", "bmp"],
            Self::Panorama => &["hdr", "exr"],
            Self::Shape => &["wgsl"],
            Self::Font => font::EXTENSIONS,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Mesh => "a mesh",
            Self::Picture => "a picture",
            Self::Panorama => "an environment",
            Self::Shape => "a custom shape",
            Self::Font => "a font",
        }
    }

    /// Whether it names something that the system or the program has, and not a file.
    pub fn is_installed(self, path: &Path) -> bool {
        built_in::is_meant_by(path) || self.is_font_family(path)
    }

    fn is_font_family(self, path: &Path) -> bool {
        self == Self::Font && font::is_family(path)
    }

    /// Whether the file's name is one of this kind's. Only an EXR fits two kinds.
    pub fn check(self, path: &Path) -> Result<(), Problem> {
        if self.is_font_family(path) || self.extensions().iter().any(|extension| has_extension(path, extension)) {
            return Ok(());
        }
        let what = self.noun();
        Err(Problem::new(path, format!("{what} must be a file ending in .{}", self.extensions().join(" or ."))))
    }

    pub fn read(self, path: &Path, show: &dyn Fn(Option<Loading>)) -> Result<Asset, Problem> {
        self.check(path)?;
        Ok(match self {
            Self::Mesh => Asset::Mesh(Loading::watch(path, show, |progress| mesh::read(path, progress))?),
            Self::Picture => Asset::Picture(picture::read_photo(path)?),
            Self::Panorama => Asset::Panorama(Panorama::read(path)?),
            Self::Shape => Asset::Shape(CustomShape::read(path)?),
            Self::Font => Asset::Font(font::read(path)?),
        })
    }
}

#[derive(Debug)]
pub enum Asset {
    Mesh(Mesh),
    Picture(Photo),
    Panorama(Panorama),
    Shape(CustomShape),
    Font(Font),
}

impl Asset {
    pub fn kind(&self) -> AssetKind {
        match self {
            Self::Mesh(_) => AssetKind::Mesh,
            Self::Picture(_) => AssetKind::Picture,
            Self::Panorama(_) => AssetKind::Panorama,
            Self::Shape(_) => AssetKind::Shape,
            Self::Font(_) => AssetKind::Font,
        }
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    pub fn picture(&self) -> Option<&Picture> {
        self.photo().map(|photo| &*photo.picture)
    }

    pub fn photo(&self) -> Option<&Photo> {
        if let Self::Picture(photo) = self { Some(photo) } else { None }
    }

    pub fn panorama(&self) -> Option<&Panorama> {
        if let Self::Panorama(panorama) = self { Some(panorama) } else { None }
    }

    pub fn shape(&self) -> Option<&CustomShape> {
        if let Self::Shape(shape) = self { Some(shape) } else { None }
    }
}
