//! Tells a picture's subject from its background.

use glam::{U8Vec4, UVec2, Vec2, Vec3};
use image::RgbaImage;

use super::mask::Mask;
use super::percentile;
use super::pixels::{Pixels, extent_of, uv_of};
use crate::geometry::Picture;

/// A keyed edge goes from clear to opaque over this much brightness or colour.
const SOFTNESS: f32 = 0.08;
/// A background is plain if this share of the border is within [`PLAIN_WITHIN`] of one colour.
const PLAIN_SHARE: f32 = 0.7;
const PLAIN_WITHIN: f32 = 0.06;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Auto,
    Alpha,
    Dark,
    Light,
    Color,
    None,
}

impl Key {
    pub const ALL: [Self; 6] = [Self::Auto, Self::Alpha, Self::Dark, Self::Light, Self::Color, Self::None];
    pub const NAMES: [&str; 6] = ["auto", "alpha", "dark", "light", "color", "none"];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keying {
    pub key: Key,
    pub level: f32,
    /// In sRGB.
    pub color: Vec3,
    pub tolerance: f32,
}

fn srgb_of(rgba: [u8; 4]) -> Vec3 {
    U8Vec4::from(rgba).as_vec4().truncate() / 255.0
}

pub fn brightness_of(rgba: [u8; 4]) -> f32 {
    (2126 * u32::from(rgba[0]) + 7152 * u32::from(rgba[1]) + 722 * u32::from(rgba[2])) as f32 / 2_550_000.0
}

fn difference(rgba: [u8; 4], color: Vec3) -> f32 {
    (srgb_of(rgba) - color).abs().max_element()
}

impl Keying {
    pub const AUTO: Self = Self { key: Key::Auto, level: 0.5, color: Vec3::ONE, tolerance: 0.2 };

    /// With `auto` replaced by what suits the picture.
    pub(super) fn fitted(self, picture: &Picture) -> Self {
        if self.key != Key::Auto {
            return self;
        }
        let small = picture.level_within(256);
        let background = plain_border(small).filter(|_| small.pixels().all(|pixel| pixel[3] >= 128));
        let has_subject = |color: &Vec3| small.pixels().any(|pixel| difference(pixel.0, *color) > self.tolerance);
        match background.filter(has_subject) {
            Some(color) => Self { key: Key::Color, color, ..self },
            None => Self { key: Key::Alpha, ..self },
        }
    }

    /// How opaque each pixel is.
    pub(super) fn matte(self, image: &RgbaImage) -> Pixels<u8> {
        let keyed = |rgba: [u8; 4], margin: f32| ((0.5 + margin / SOFTNESS).min(1.0) * f32::from(rgba[3])) as u8;
        match self.key {
            Key::Auto | Key::Alpha => Pixels::from_image(image, |rgba| rgba[3]),
            Key::Dark => Pixels::from_image(image, |rgba| keyed(rgba, self.level - brightness_of(rgba))),
            Key::Light => Pixels::from_image(image, |rgba| keyed(rgba, brightness_of(rgba) - self.level)),
            Key::Color => Pixels::from_image(image, |rgba| keyed(rgba, difference(rgba, self.color) - self.tolerance)),
            Key::None => Pixels::from_image(image, |_| u8::MAX),
        }
    }

    /// The pixels of a matte that reach `threshold`, without specks.
    pub(super) fn mask(self, matte: &Pixels<u8>, threshold: f32) -> Result<Mask, String> {
        let least = ((threshold * 255.0).ceil() as u8).max(1);
        let mut mask = matte.map(|alpha| alpha >= least);
        if mask.is_empty() {
            let most = f32::from(matte.values.iter().copied().max().unwrap_or(0)) / 255.0;
            let cause = match self.key {
                _ if most > 0.0 => format!("its most opaque pixel is {most:.2}, below alpha_threshold {threshold}"),
                Key::Dark => format!("no pixel is darker than key_level {}", self.level),
                Key::Light => format!("no pixel is lighter than key_level {}", self.level),
                Key::Color => format!("every pixel is within key_tolerance {} of the key's colour", self.tolerance),
                _ => "the picture is wholly transparent".into(),
            };
            return Err(format!("the mask is empty: {cause}"));
        }
        mask.drop_specks();
        Ok(mask)
    }
}

fn plain_border(image: &RgbaImage) -> Option<Vec3> {
    let on_border = |x, y| x == 0 || y == 0 || x + 1 == image.width() || y + 1 == image.height();
    let border: Vec<[u8; 4]> =
        image.enumerate_pixels().filter(|&(x, y, _)| on_border(x, y)).map(|(.., pixel)| pixel.0).collect();
    let median = |channel| percentile(&mut Vec::from_iter(border.iter().map(|&rgba| srgb_of(rgba)[channel])), 0.5);
    let color = Vec3::new(median(0)?, median(1)?, median(2)?);
    let alike = border.iter().filter(|&&rgba| difference(rgba, color) <= PLAIN_WITHIN).count();
    (alike as f32 >= PLAIN_SHARE * border.len() as f32).then_some(color)
}

/// What sort of picture it is, for choosing how to show it.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// Its subject has a crisp outline, as a logo has and fur has not.
    pub is_crisp: bool,
    pub fills_frame: bool,
    /// The subject's mean, from 0 to 1.
    pub brightness: f32,
    /// The subject's lower left and upper right corners, in the scene.
    pub bounds: [Vec2; 2],
}

impl Traits {
    pub fn of(picture: &Picture) -> Self {
        let image = picture.level_within(1024);
        let matte = Keying::AUTO.fitted(picture).matte(image);
        let is_inside = |alpha: u8| alpha >= 128;
        let inside = image.pixels().zip(&matte.values).filter(|&(_, &alpha)| is_inside(alpha));
        let (count, sum) = inside.fold((0, 0.0), |(count, sum), (pixel, _)| (count + 1, sum + brightness_of(pixel.0)));
        let crossings = matte.values.windows(2).filter(|pair| is_inside(pair[0]) != is_inside(pair[1])).count();
        let blurred = matte.values.iter().filter(|alpha| (16..240).contains(*alpha)).count();
        let place = |(x, y, _)| (uv_of(UVec2::new(x, y), matte.size) - 0.5) * extent_of(matte.size);
        let inside = image.enumerate_pixels().zip(&matte.values).filter(|&(_, &alpha)| is_inside(alpha));
        let bounds =
            inside.map(|(pixel, _)| [place(pixel); 2]).reduce(|[low, high], [at, _]| [low.min(at), high.max(at)]);
        Self {
            bounds: bounds.filter(|[low, high]| low.cmplt(*high).all()).unwrap_or([Vec2::NEG_ONE, Vec2::ONE]),
            is_crisp: blurred <= 3 * crossings,
            fills_frame: count == matte.values.len(),
            brightness: sum / count.max(1) as f32,
        }
    }
}
