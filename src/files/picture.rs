//! Pictures for surfaces.

use std::io::Cursor;
use std::path::Path;

use glam::UVec2;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::exr::Channels;
use super::{Problem, lens, read_bytes};
use crate::geometry::Picture;
use crate::geometry::solid::{Photo, Pixels, Readings};

const LIMIT_MB: u64 = 1024;
const MAX_SIDE: u64 = 16384;

pub fn read(path: &Path) -> Result<Picture, Problem> {
    decode(path, &read_bytes(path, LIMIT_MB)?)
}

/// Also keeps what makes it a depth map.
pub fn read_photo(path: &Path) -> Result<Photo, Problem> {
    let bytes = read_bytes(path, LIMIT_MB)?;
    let photo = if image::guess_format(&bytes).is_ok_and(|format| format == ImageFormat::OpenExr) {
        Channels::decode(&bytes).map_err(|cause| Problem::new(path, cause))?.into_photo()
    } else {
        let image = upright(path, &bytes)?;
        let size = UVec2::new(image.width(), image.height());
        let is_fine = image.color().bytes_per_pixel() > image.color().channel_count();
        let grey = || image.to_luma16().iter().map(|&level| f32::from(level) / f32::from(u16::MAX)).collect();
        Photo {
            readings: is_fine.then(|| Readings::grey(Pixels { size, values: grey() })),
            ..Picture::new(image.into_rgba8()).into()
        }
    };
    Ok(Photo { lens: lens::beside(path).map_err(|problem| problem.to_string()), ..photo })
}

/// `path` is the picture's own, or that of the model that holds it.
pub(super) fn decode(path: &Path, bytes: &[u8]) -> Result<Picture, Problem> {
    upright(path, bytes).map(|image| Picture::new(image.into_rgba8()))
}

fn upright(path: &Path, bytes: &[u8]) -> Result<DynamicImage, Problem> {
    let fail = |error| Problem::new(path, error);
    // Only TGA has no signature.
    let format = image::guess_format(bytes).or_else(|_| ImageFormat::from_path(path)).map_err(fail)?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder().map_err(fail)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into()).map_err(|cause| Problem::new(path, cause))?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(fail)?;
    image.apply_orientation(orientation);
    Ok(image)
}

pub(super) fn check_size(width: u64, height: u64) -> Result<(), String> {
    match (width.min(height), width.max(height)) {
        (0, _) => Err("the picture is empty".into()),
        (_, ..=MAX_SIDE) => Ok(()),
        _ => Err(format!("the picture is {width} x {height} pixels; the limit is {MAX_SIDE} a side")),
    }
}
