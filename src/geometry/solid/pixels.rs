//! A value for each pixel of a picture.

use std::ops::{Add, Mul};

use glam::{IVec2, UVec2, Vec2};
use image::RgbaImage;

/// From the top row down.
#[derive(Clone, Debug, PartialEq)]
pub struct Pixels<T> {
    pub size: UVec2,
    pub values: Vec<T>,
}

impl<T: Copy> Pixels<T> {
    pub fn from_fn(size: UVec2, mut value: impl FnMut(UVec2) -> T) -> Self {
        let mut values = Vec::with_capacity(size.element_product() as usize);
        for y in 0..size.y {
            values.extend((0..size.x).map(|x| value(UVec2::new(x, y))));
        }
        Self { size, values }
    }

    pub fn from_image(image: &RgbaImage, value: impl Fn([u8; 4]) -> T) -> Self {
        let values = image.as_raw().as_chunks().0.iter().map(|&rgba| value(rgba)).collect();
        Self { size: image.dimensions().into(), values }
    }

    pub fn map<U>(&self, change: impl Fn(T) -> U) -> Pixels<U> {
        Pixels { size: self.size, values: self.values.iter().map(|&value| change(value)).collect() }
    }

    pub fn width(&self) -> usize {
        self.size.x as usize
    }

    /// Beyond the border, the nearest pixel's.
    #[inline]
    pub fn at(&self, pixel: IVec2) -> T {
        let pixel = pixel.clamp(IVec2::ZERO, self.size.as_ivec2() - 1);
        self.values[pixel.y as usize * self.width() + pixel.x as usize]
    }

    pub fn nearest(&self, uv: Vec2) -> T {
        self.at((flipped(uv) * self.size.as_vec2()).as_ivec2())
    }

    /// Bilinear, with the corner pixels at the picture's corners.
    pub fn sample(&self, uv: Vec2) -> T
    where
        T: Add<Output = T> + Mul<f32, Output = T>,
    {
        let place = flipped(uv.clamp(Vec2::ZERO, Vec2::ONE)) * (self.size - 1).as_vec2();
        let (corner, share) = (place.as_ivec2(), place.fract());
        let row = |left: IVec2| self.at(left) * (1.0 - share.x) + self.at(left + IVec2::X) * share.x;
        row(corner) * (1.0 - share.y) + row(corner + IVec2::Y) * share.y
    }

    /// Gives each pixel that is not `known` the value of the nearest that is, along rows and columns.
    pub fn refill(&mut self, known: &Pixels<bool>) {
        let width = self.width();
        let mut distances = known.map(|is_known| if is_known { 0 } else { u16::MAX - 1 }).values;
        let values = &mut self.values[..];
        let mut take = |pixel: usize, from: usize| {
            if distances[from] + 1 < distances[pixel] {
                (distances[pixel], values[pixel]) = (distances[from] + 1, values[from]);
            }
        };
        let count = known.values.len();
        for row in (0..count).step_by(width) {
            (row + 1..row + width).for_each(|pixel| take(pixel, pixel - 1));
            (row + 1..row + width).rev().for_each(|pixel| take(pixel - 1, pixel));
        }
        (width..count).for_each(|pixel| take(pixel, pixel - width));
        (width..count).rev().for_each(|pixel| take(pixel - width, pixel));
    }
}

impl Pixels<[u8; 4]> {
    pub fn into_image(self) -> RgbaImage {
        RgbaImage::from_raw(self.size.x, self.size.y, self.values.into_flattened()).expect("it has every pixel")
    }
}

/// Between UVs, which run up, and shares of a picture's rows, which run down.
pub fn flipped(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

/// The UV at which [`Pixels::sample`] gives this pixel.
pub fn uv_of(pixel: UVec2, size: UVec2) -> Vec2 {
    flipped(pixel.as_vec2() / (size - 1).max(UVec2::ONE).as_vec2())
}

/// A picture's width and height in the scene.
pub fn extent_of(size: UVec2) -> Vec2 {
    size.as_vec2() * 2.0 / size.max_element() as f32
}
