//! What is bound where a pass has nothing to bind.

use image::{Rgba, RgbaImage};
use wgpu::{AddressMode, Buffer, BufferUsages, Sampler, TextureFormat, TextureView};

use super::store::{smooth_sampler, texture};
use crate::geometry::Picture;
use crate::render::Gpu;

/// Room for one of any item that a shader has a list of.
const BYTES: u64 = 256;

pub struct Blanks {
    pub to_read: Buffer,
    /// No pass may write one buffer through two bindings.
    pub to_write: [Buffer; 2],
    /// White, and a normal that points straight out.
    pub maps: [TextureView; 2],
    pub repeating: Sampler,
}

impl Blanks {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = || gpu.buffer("blank", BYTES, BufferUsages::STORAGE | BufferUsages::UNIFORM);
        let pixel = |rgba| Picture::new(RgbaImage::from_pixel(1, 1, Rgba(rgba)));
        Self {
            to_read: buffer(),
            to_write: [buffer(), buffer()],
            maps: [[255; 4], [128, 128, 255, 255]].map(|rgba| texture(gpu, &pixel(rgba), TextureFormat::Rgba8Unorm)),
            repeating: smooth_sampler(gpu, AddressMode::Repeat),
        }
    }
}
