//! Pictures for surfaces, and their colours.

use std::fmt;

use glam::Vec3;
use image::RgbaImage;

/// Larger pictures are averaged down to this.
const KEPT_SIDE: u32 = 4096;

#[derive(PartialEq)]
pub struct Picture {
    /// Each half as wide and high as the last, down to one pixel.
    pub levels: Vec<RgbaImage>,
}

impl Picture {
    pub fn new(full: RgbaImage) -> Self {
        Self { levels: std::iter::successors(Some(full), halved).filter(|level| side(level) <= KEPT_SIDE).collect() }
    }

    /// The largest level with no side longer than this.
    pub fn level_within(&self, longest: u32) -> &RgbaImage {
        self.levels.iter().find(|level| side(level) <= longest).unwrap_or(&self.levels[self.levels.len() - 1])
    }

    /// Normal maps are blue on average. Files also give grey height maps under the same name.
    pub fn looks_like_normals(&self) -> bool {
        let [red, green, blue, _] = self.levels[self.levels.len() - 1][(0, 0)].0;
        blue > red.max(green).saturating_add(24)
    }
}

fn side(level: &RgbaImage) -> u32 {
    level.width().max(level.height())
}

/// Each pixel is the mean of four. Of an odd number of rows or columns, the middle one is left out.
fn halved(level: &RgbaImage) -> Option<RgbaImage> {
    const EVEN_BYTES: u32 = 0x00ff_00ff;
    let [width, height] = [level.width(), level.height()].map(|side| side as usize);
    let pair = |index: usize, full: usize| {
        let first = 2 * index + usize::from(full % 2 == 1 && full > 1 && 4 * index + 2 >= full);
        [first, (first + 1).min(full - 1)]
    };
    let (pixels, columns) =
        (level.as_raw().as_chunks::<4>().0, Vec::from_iter((0..(width / 2).max(1)).map(|x| pair(x, width))));
    let mut half = Vec::with_capacity(pixels.len() / 4 + 1);
    for y in 0..(height / 2).max(1) {
        let [upper, lower] = pair(y, height).map(|row| &pixels[row * width..][..width]);
        for &[left, right] in &columns {
            let word = u32::from_ne_bytes;
            let (a, b, c, d) = (word(upper[left]), word(upper[right]), word(lower[left]), word(lower[right]));
            // Two channels at a time, each with room for its sum.
            let mean = |shift: u32| {
                let part = |word: u32| word >> shift & EVEN_BYTES;
                ((part(a) + part(b) + part(c) + part(d) + 0x0002_0002) >> 2 & EVEN_BYTES) << shift
            };
            half.push((mean(0) | mean(8)).to_ne_bytes());
        }
    }
    RgbaImage::from_raw(columns.len() as u32, (height / 2).max(1) as u32, half.into_flattened())
        .filter(|_| side(level) > 1)
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Picture{:?}", self.levels[0].dimensions())
    }
}

pub fn to_linear(srgb: Vec3) -> Vec3 {
    srgb.map(|channel| match channel {
        1.0 => 1.0,
        ..=0.04045 => channel / 12.92,
        _ => ((channel + 0.055) / 1.055).powf(2.4),
    })
}

pub fn to_srgb(linear: Vec3) -> Vec3 {
    linear.map(|channel| match channel {
        1.0.. => 1.0,
        ..=0.003_130_8 => channel.max(0.0) * 12.92,
        _ => 1.055 * channel.powf(2.4_f32.recip()) - 0.055,
    })
}
