//! Surroundings as an equirectangular picture in linear light.

use std::io::Cursor;
use std::path::Path;

use exr::prelude::f16;
use glam::{UVec2, Vec3};
use image::{ImageFormat, ImageReader, Limits};

use super::{Problem, read_bytes};

const LIMIT_MB: u64 = 1024;
const MAX_SIDE: u32 = 16384;
/// Larger pictures are averaged down to this width.
const KEPT_WIDTH: u32 = 4096;
/// What a half float can hold.
const BRIGHTEST: f32 = 6e4;

#[derive(Debug)]
pub struct Panorama {
    pub size: UVec2,
    /// Red, green, blue and one unused half float for each pixel, from the top row down.
    pub pixels: Vec<[u16; 4]>,
}

impl Panorama {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let fail = |error| Problem::new(path, error);
        let format = ImageFormat::from_path(path).map_err(fail)?;
        let mut reader = ImageReader::with_format(Cursor::new(read_bytes(path, LIMIT_MB)?), format);
        let mut limits = Limits::no_limits();
        (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE / 2));
        reader.limits(limits);
        let picture = reader.decode().map_err(fail)?.into_rgb32f();
        let full = UVec2::from(picture.dimensions());
        if full.min_element() == 0 {
            return Err(Problem::new(path, "the picture is empty"));
        }

        // The library's own resizing would clip the light at 1.
        let block = full.x.max(2 * full.y).div_ceil(KEPT_WIDTH).min(full.min_element());
        let size = full / block;
        let light = |at: UVec2| {
            Vec3::from(picture[(at.x, at.y)].0).map(|channel| if channel > 0.0 { channel.min(BRIGHTEST) } else { 0.0 })
        };
        let averaged = |index: u32| {
            let corner = UVec2::new(index % size.x, index / size.x) * block;
            let sum: Vec3 = (0..block * block).map(|part| light(corner + UVec2::new(part % block, part / block))).sum();
            (sum / (block * block) as f32).extend(1.0).to_array().map(|channel| f16::from_f32(channel).to_bits())
        };
        Ok(Self { size, pixels: (0..size.element_product()).map(averaged).collect() })
    }
}
