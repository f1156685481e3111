//! Depth maps of any kind, as whole and calibrated distances from a camera.

use glam::{DMat3, DVec3, UVec2, Vec2, Vec3};

use super::mask::Mask;
use super::matte::brightness_of;
use super::pixels::{Pixels, flipped, uv_of};
use super::{Photo, percentile};
use crate::geometry::Picture;

/// Degrees across the long side, where nothing says otherwise.
const FIELD_OF_VIEW: f32 = 50.0;
/// Brightness is no depth, and looks right only as a low relief.
const BRIGHTNESS_SHARE: f32 = 0.2;
/// From one pixel to the next, no surface is this steep.
const STEP_SLOPE: f32 = 10.0;

/// Which way the camera looks through each place in the picture, as X/Z and Y/Z with Y down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    top_left: Vec2,
    across: Vec2,
}

impl Lens {
    /// All in pixels.
    pub fn new(size: Vec2, focal_lengths: Vec2, center: Vec2) -> Self {
        Self { top_left: -center / focal_lengths, across: (size - 1.0) / focal_lengths }
    }

    fn usual(extent: Vec2) -> Self {
        let across = extent * (FIELD_OF_VIEW / 2.0).to_radians().tan();
        Self { top_left: -across / 2.0, across }
    }

    /// The one that comes nearest to these rays, if they fan out as a camera's do.
    fn fitted(rays: &Pixels<Vec2>) -> Option<Self> {
        let places = Pixels::from_fn(rays.size, |pixel| flipped(uv_of(pixel, rays.size))).values;
        let known = || places.iter().zip(&rays.values).filter(|(_, ray)| ray.is_finite());
        let [x, y] = [0, 1].map(|axis| plane_through(known().map(|(&place, ray)| (place, ray[axis], 1.0))));
        let (x, y) = x.zip(y)?;
        let lens = Self { top_left: Vec2::new(x.z, y.z), across: Vec2::new(x.x, y.y) };
        (lens.across.min_element() > 1e-3).then_some(lens)
    }

    fn ray(self, uv: Vec2) -> Vec2 {
        self.top_left + flipped(uv) * self.across
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// From 0 to 1.
    Grey,
    Distance,
}

/// A depth map as its file has it.
#[derive(Clone, Debug)]
pub struct Readings {
    pub values: Pixels<f32>,
    pub scale: Scale,
    /// X/Z and Y/Z, if the file holds whole points.
    pub rays: Option<Pixels<Vec2>>,
    /// Which pixels count for the calibration, if not all do.
    pub validity: Option<Pixels<bool>>,
}

impl Readings {
    pub fn grey(values: Pixels<f32>) -> Self {
        Self { values, scale: Scale::Grey, rays: None, validity: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polarity {
    Auto,
    NearBright,
    FarBright,
}

/// How a map's values are taken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    pub polarity: Polarity,
    /// How many times as far as the nearest grey the farthest is.
    pub range: f32,
    pub stretches: bool,
    pub zero_is_hole: bool,
}

impl Reading {
    /// Holes are not numbers.
    fn distances(self, Readings { values, scale, .. }: &Readings) -> Pixels<f32> {
        let is_distance = *scale == Scale::Distance && self.polarity != Polarity::NearBright;
        let is_known = |value: f32| value.is_finite() && (value > 0.0 || !is_distance && !self.zero_is_hole);
        let known = values.map(|value| if is_known(value) { value } else { f32::NAN });
        if is_distance {
            return known;
        }
        let [low, high] = bounds_of(&known.values);
        let is_stretched = (self.stretches || *scale == Scale::Distance) && high > low;
        known.map(|value| {
            let value = if is_stretched { (value - low) / (high - low) } else { value.clamp(0.0, 1.0) };
            let nearness = if self.polarity == Polarity::FarBright { 1.0 - value } else { value };
            (nearness + (1.0 - nearness) / self.range).recip()
        })
    }
}

pub struct Depth {
    /// Along the camera's axis, in the scene's units.
    pub distances: Pixels<f32>,
    lens: Lens,
    /// How far the file's own rays stray from the lens's.
    strays: Option<Pixels<Vec2>>,
    /// Where the calibration took its values.
    pub trusted: Mask,
    /// The distance at which the picture has its own size.
    pub reference: f32,
}

impl Depth {
    /// `subject` is the mask of a cutout, whose outline must not pick up the background's depth.
    pub fn from_map(map: &Photo, reading: Reading, extent: Vec2, subject: Option<&Mask>) -> Result<Self, String> {
        let grey = || Readings::grey(Pixels::from_image(&map.picture.levels[0], brightness_of));
        let own = map.readings.is_none().then(grey);
        let readings = map.readings.as_ref().or(own.as_ref()).expect("there is one or the other");
        let lens = map.lens.clone()?.or_else(|| Lens::fitted(readings.rays.as_ref()?));
        Self::new(readings, reading, (lens.unwrap_or(Lens::usual(extent)), extent), subject)
    }

    /// Blurred to the mesh's `edge`, so that grain makes no spikes.
    pub fn from_brightness(picture: &Picture, reading: Reading, (extent, edge): (Vec2, f32)) -> Result<Self, String> {
        let level = picture.level_within((2.0 / edge).max(16.0) as u32);
        let range = 1.0 + (reading.range - 1.0) * BRIGHTNESS_SHARE;
        let readings = Readings::grey(Pixels::from_image(level, brightness_of));
        Self::new(&readings, Reading { range, zero_is_hole: false, ..reading }, (Lens::usual(extent), extent), None)
    }

    fn new(
        readings: &Readings,
        reading: Reading,
        (lens, extent): (Lens, Vec2),
        subject: Option<&Mask>,
    ) -> Result<Self, String> {
        let mut distances = reading.distances(readings);
        let size = distances.size;
        let mut measured = distances.map(f32::is_finite);
        if measured.is_empty() {
            return Err("the depth map is all holes: no pixel is a number above zero".into());
        }
        let narrow = |mask: &mut Mask, to: &Mask| mask.values.iter_mut().zip(&to.values).for_each(|(a, b)| *a &= b);
        let inside = subject.map(|mask| Mask::from_fn(size, |pixel| mask.nearest(uv_of(pixel, size))));
        let mut trusted = measured.clone();
        inside.iter().chain(&readings.validity).for_each(|only| narrow(&mut trusted, only));
        let usual = calibrated(&distances, &trusted).or_else(|| calibrated(&distances, &measured)).unwrap_or(8.0);

        fill_holes(&mut distances);
        if let Some(core) = inside.map(|inside| inside.core()) {
            distances.refill(&core);
            narrow(&mut measured, &core);
        }
        let strays = readings.rays.as_ref().map(|rays| {
            Pixels::from_fn(size, |pixel| {
                let stray = rays.at(pixel.as_ivec2()) - lens.ray(uv_of(pixel, size));
                if measured.at(pixel.as_ivec2()) && stray.is_finite() {
                    stray.clamp_length_max(1e3)
                } else {
                    Vec2::ZERO
                }
            })
        });
        let reference = (extent / lens.across).element_product().sqrt();
        // Far enough for a sky, and near enough for its square to be finite.
        let distances = distances.map(|distance| (distance / usual * reference).clamp(1e-4, 1e4));
        Ok(Self { distances, lens, strays, trusted, reference })
    }

    /// The distance of the near or the far side where the map has a step, and never one in mid-air.
    pub fn sharp_distance(&self, uv: Vec2) -> f32 {
        let (smooth, nearest) = (self.distances.sample(uv), self.distances.nearest(uv));
        let pixel = 2.0 / self.distances.size.max_element() as f32;
        if (smooth - nearest).abs() > STEP_SLOPE * pixel { nearest } else { smooth }
    }

    /// Right, up and away from the camera.
    pub fn point(&self, uv: Vec2) -> Vec3 {
        let ray = self.lens.ray(uv) + self.strays.as_ref().map_or(Vec2::ZERO, |strays| strays.sample(uv));
        Vec3::new(ray.x, -ray.y, 1.0) * self.distances.sample(uv)
    }
}

/// The least and the greatest of those that are numbers.
pub fn bounds_of(values: &[f32]) -> [f32; 2] {
    values.iter().fold([f32::INFINITY, f32::NEG_INFINITY], |[low, high], &value| [low.min(value), high.max(value)])
}

/// The back of the subject, leaving out whatever lies well behind it.
fn calibrated(distances: &Pixels<f32>, among: &Mask) -> Option<f32> {
    let chosen = distances.values.iter().zip(&among.values).filter(|&(_, &counts)| counts);
    let mut values: Vec<f32> = chosen.map(|(&distance, _)| distance).collect();
    let median = percentile(&mut values, 0.5)?;
    values.retain(|&value| value <= 1.1 * median);
    percentile(&mut values, 0.95)
}

/// Most holes are background that the subject hid from one eye. So each pixel looks four ways for
/// a known one, and takes the second farthest: the farthest alone would draw streaks.
fn fill_holes(distances: &mut Pixels<f32>) {
    let UVec2 { x: width, y: height } = distances.size;
    let (width, count) = (width as usize, (width * height) as usize);
    while distances.values.iter().any(|distance| distance.is_nan()) {
        let mut farthest = vec![[0.0_f32; 2]; count];
        let mut look = |pixel: usize, seen: &mut f32| match distances.values[pixel] {
            distance if distance.is_nan() => {
                let [first, second] = farthest[pixel];
                farthest[pixel] = [first.max(*seen), second.max(first.min(*seen))];
            }
            distance => *seen = distance,
        };
        for is_backwards in [false, true] {
            let (mut in_columns, mut in_row) = (vec![0.0; width], 0.0);
            for step in 0..count {
                let pixel = if is_backwards { count - 1 - step } else { step };
                in_row *= f32::from(step % width > 0);
                look(pixel, &mut in_row);
                look(pixel, &mut in_columns[step % width]);
            }
        }
        for (distance, [first, second]) in distances.values.iter_mut().zip(farthest).filter(|(_, seen)| seen[0] > 0.0) {
            *distance = if second > 0.0 { second } else { first };
        }
    }
}

/// The a, b and c for which ax + by + c best fits these places, values and weights.
fn plane_through(samples: impl Iterator<Item = (Vec2, f32, f32)>) -> Option<Vec3> {
    let (mut matrix, mut sums) = (DMat3::ZERO, DVec3::ZERO);
    for (place, value, weight) in samples {
        let terms = place.extend(1.0).as_dvec3();
        let weighted = terms * f64::from(weight);
        matrix += DMat3::from_cols(weighted * terms.x, weighted * terms.y, weighted * terms.z);
        sums += weighted * f64::from(value);
    }
    let is_sound = matrix.determinant() > 1e-12 * matrix.z_axis.z.powi(3);
    is_sound.then(|| (matrix.inverse() * sums).as_vec3())
}

/// How fast distances grow along x and y, paying little heed to outliers.
pub fn slope_of(samples: &[(Vec2, f32)]) -> Vec2 {
    let (mut weights, mut slope) = (vec![1.0; samples.len()], Vec2::ZERO);
    for _ in 0..4 {
        let weighted = samples.iter().zip(&weights).map(|(&(place, distance), &weight)| (place, distance, weight));
        let Some(plane) = plane_through(weighted) else { break };
        let misses: Vec<f32> =
            samples.iter().map(|(place, distance)| distance - plane.dot(place.extend(1.0))).collect();
        let middle = percentile(&mut misses.clone(), 0.5).unwrap_or(0.0);
        let deviations: Vec<f32> = misses.iter().map(|miss| (miss - middle).abs()).collect();
        let limit = (2.5 * 1.4826 * percentile(&mut deviations.clone(), 0.5).unwrap_or(0.0)).max(1e-6);
        weights = deviations.iter().map(|deviation| limit / deviation.max(limit)).collect();
        slope = plane.truncate();
    }
    slope
}
