//! OpenEXR pictures and depth maps. The picture is the first layer's data window.

use std::io::Cursor;

use exr::meta::MetaData;
use exr::prelude::{ReadChannels, ReadLayers};
use glam::{UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::picture::check_size;
use crate::geometry::solid::{Photo, Pixels, Readings, Scale};
use crate::geometry::{Picture, to_srgb};

/// Counting every channel, at four bytes each.
const LIMIT_MB: u64 = 2048;
/// A point whose alpha is above this counts for the calibration.
const VALID: f32 = 0.95;

pub struct Channels {
    pub size: UVec2,
    list: Vec<(String, Vec<f32>)>,
}

impl Channels {
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let failure = |error| format!("this EXR cannot be read: {error}");
        for header in MetaData::read_from_buffered(bytes, false).map_err(failure)?.headers {
            let [width, height] = [header.layer_size.0, header.layer_size.1].map(|side| side as u64);
            check_size(width, height)?;
            if 4 * width * height * header.channels.list.len() as u64 > LIMIT_MB << 20 {
                return Err(format!("its channels come to more than the limit of {LIMIT_MB} MB"));
            }
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let layer = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(failure)?.layer_data;
        let list = layer.channel_data.list.into_iter();
        Ok(Self {
            size: UVec2::new(layer.size.0 as u32, layer.size.1 as u32),
            list: list
                .map(|channel| (channel.name.to_string(), channel.sample_data.values_as_f32().collect()))
                .collect(),
        })
    }

    /// The channel of this name, or else the first that has it after a prefix, as in `depth.Z`.
    pub fn named(&self, wanted: &str) -> Option<&[f32]> {
        let ends_so = |name: &str| name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(wanted));
        let found = self.list.iter().filter(|(name, _)| ends_so(name)).min_by_key(|(name, _)| name.contains('.'));
        found.map(|(_, values)| &values[..])
    }

    fn three(&self, [a, b, c]: [&str; 3]) -> Option<[&[f32]; 3]> {
        Some([self.named(a)?, self.named(b)?, self.named(c)?])
    }

    fn lone(&self) -> &[f32] {
        let other = self.list.iter().find(|(name, _)| name != "A").unwrap_or(&self.list[0]);
        self.named("Z").or(self.named("Y")).unwrap_or(&other.1)
    }

    fn pixels<T>(&self, value: impl Fn(usize) -> T) -> Pixels<T> {
        Pixels { size: self.size, values: (0..self.size.element_product() as usize).map(value).collect() }
    }

    fn colors(&self) -> RgbaImage {
        let (rgb, alpha) = (self.three(["R", "G", "B"]).unwrap_or([self.lone(); 3]), self.named("A"));
        let pixel = |index: usize| {
            let alpha = alpha.map_or(1.0, |alpha| alpha[index]);
            // The format holds light already multiplied by alpha.
            let light = Vec3::from(rgb.map(|channel| channel[index])) / if alpha > 0.0 { alpha.min(1.0) } else { 1.0 };
            (to_srgb(light) * 255.0)
                .extend((alpha * 255.0).min(if alpha < 1.0 { 254.0 } else { 255.0 }))
                .round()
                .as_u8vec4()
                .to_array()
        };
        self.pixels(pixel).into_image()
    }

    /// Colours are points, unless they are grey or there is a Z beside them.
    fn readings(&self) -> Readings {
        let differ = |a: &[f32], b: &[f32]| a.iter().zip(b).any(|(a, b)| a.to_bits() != b.to_bits());
        let in_colors = self.three(["R", "G", "B"]).filter(|&[r, _, b]| self.named("Z").is_none() && differ(r, b));
        let points = self.three(["X", "Y", "Z"]).or(in_colors);
        let distances = points.map_or(self.lone(), |[_, _, z]| z);
        Readings {
            values: self.pixels(|index| distances[index]),
            scale: Scale::Distance,
            rays: points.map(|[x, y, z]| self.pixels(|index| Vec2::new(x[index], y[index]) / z[index])),
            validity: self.named("A").map(|alpha| self.pixels(|index| alpha[index] > VALID)),
        }
    }

    pub(super) fn into_photo(self) -> Photo {
        Photo { readings: Some(self.readings()), ..Picture::new(self.colors()).into() }
    }
}
