//! The pass that mixes two finished pictures and dims them.

use std::collections::HashMap;

use glam::{UVec2, Vec2};
use wgpu::{BindingResource, RenderPipeline, TextureFormat, TextureView};

use super::kernel::{Layout, Slot, compile, shaders};
use super::targets::pixels_of;
use super::{Gpu, Recorder, targets};
use crate::engine::Frame;
use crate::plan::layout::{Unread, gpu_struct};

gpu_struct! {
    struct Faders {
        unread: Unread,
        share: f32,
        brightness: f32,
        /// The target applies the sRGB curve itself.
        target_encodes: u32,
        has_alpha: u32,
        /// The target's, in pixels.
        size: Vec2,
        /// The share of the pictures' width and height that fits.
        crop: Vec2,
        shows_pattern: u32,
        unused: u32,
        padding: UVec2,
    }
}

/// How a picture is put on a target.
#[derive(Clone, Copy, Debug)]
pub struct Showing {
    pub brightness: f32,
    pub shows_pattern: bool,
    /// Otherwise the target is opaque.
    pub has_alpha: bool,
}

impl Showing {
    pub fn of(frame: &Frame, has_alpha: bool) -> Self {
        Self { brightness: frame.brightness, shows_pattern: frame.shows_pattern, has_alpha }
    }
}

pub struct Fade {
    module: wgpu::ShaderModule,
    layout: Layout,
    faders: wgpu::Buffer,
    sampler: wgpu::Sampler,
    pipelines: HashMap<TextureFormat, RenderPipeline>,
}

impl Fade {
    pub fn new(gpu: &Gpu) -> Self {
        let picture = Slot::Texture { filterable: true };
        let slots = [Slot::Uniform, picture, picture, Slot::FILTER];
        Self {
            module: compile(gpu, &(Faders::wgsl() + shaders!("screen", "mix"))),
            layout: Layout::new(gpu, wgpu::ShaderStages::FRAGMENT, &[&slots]),
            faders: gpu.buffer_of("faders", &[Faders::default()], wgpu::BufferUsages::UNIFORM),
            sampler: targets::filter(gpu, wgpu::AddressMode::ClampToEdge),
            pipelines: HashMap::new(),
        }
    }

    pub fn submit(
        &mut self,
        gpu: &Gpu,
        pictures: [&TextureView; 2],
        share: f32,
        Showing { brightness, shows_pattern, has_alpha }: Showing,
        target: &TextureView,
    ) {
        let format = target.texture().format();
        let pipeline = self.pipelines.entry(format).or_insert_with(|| {
            self.layout.raster_pipeline(gpu, &self.module, ("cover", &[]), Some(("fade", &[format])), None)
        });
        let size = pixels_of(target).as_vec2();
        let stretch = size / pixels_of(pictures[1]).as_vec2();
        let faders = Faders {
            share,
            brightness,
            target_encodes: format.has_srgb_suffix().into(),
            has_alpha: has_alpha.into(),
            size,
            crop: stretch / stretch.max_element(),
            shows_pattern: shows_pattern.into(),
            ..Faders::default()
        };
        gpu.write(&self.faders, &[faders]);
        let [leaving, coming] = pictures.map(BindingResource::TextureView);
        let resources = [self.faders.as_entire_binding(), leaving, coming, BindingResource::Sampler(&self.sampler)];
        let mut recorder = Recorder::new(gpu, None);
        let mut pass = recorder.raster("fade", &[target], None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.layout.bind(gpu, 0, &resources), &[]);
        pass.draw(0..3, 0..1);
        drop(pass);
        recorder.submit();
    }
}
