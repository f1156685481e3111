//! The light from all around, as a cube whose levels are ever more blurred. It is rebuilt only when it changes.

use std::sync::Arc;

use glam::{UVec2, Vec3};
use wgpu::{BindingResource, Buffer, Texture, TextureUsages, TextureView, TextureViewDimension, util::DeviceExt};

use super::kernel::{Kernel, Slot, shaders};
use super::targets::{self, LIGHT, squares};
use super::view::View;
use super::{Gpu, Recorder};
use crate::files::Asset;
use crate::files::panorama::Panorama;
use crate::ops::Role;
use crate::plan::Assets;
use crate::preset::{Knobs, LOOK};

const SMALLEST_SIDE: u32 = 4;

/// All that the cube's light depends on.
enum Source {
    Made { kernel: usize, side: u32, colors: [Vec3; 5], sun_height: f32 },
    Panorama(Arc<Asset>),
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Panorama(one), Self::Panorama(other)) => Arc::ptr_eq(one, other),
            (
                Self::Made { kernel, side, colors, sun_height },
                Self::Made { kernel: k, side: s, colors: c, sun_height: h },
            ) => (kernel, side, colors, sun_height) == (k, s, c, h),
            _ => false,
        }
    }
}

pub struct Surroundings {
    /// The look's environments in their order, then the one from a panorama, and the blur.
    kernels: Vec<Kernel>,
    view: Buffer,
    wrapping: wgpu::Sampler,
    /// Bound where a kernel reads no picture, or no cube.
    unused: [TextureView; 2],
    cube: Texture,
    pub levels: TextureView,
    source: Option<Source>,
}

impl Surroundings {
    pub fn new(gpu: &Gpu, view: &Buffer) -> Self {
        let source = View::source() + shaders!("noise", "look/sky", "look/surroundings");
        let slots: [&[Slot]; 2] =
            [&[Slot::Uniform, Slot::Faces(LIGHT), Slot::FILTER], &[Slot::Texture { filterable: true }, Slot::Cube]];
        let names = ["build_studio", "build_sky", "build_from_panorama", "blur_surroundings"];
        let cube = new_cube(gpu, SMALLEST_SIDE);
        Self {
            kernels: Kernel::each(gpu, &source, &slots, &names),
            view: view.clone(),
            wrapping: targets::filter(gpu, wgpu::AddressMode::Repeat),
            unused: [
                targets::texture(gpu, UVec2::ONE, LIGHT, TextureUsages::empty()),
                as_cube(&new_cube(gpu, SMALLEST_SIDE), None),
            ],
            levels: as_cube(&cube, None),
            cube,
            source: None,
        }
    }

    /// Brings the cube up to date, and tells `view` how to read it.
    pub fn record(&mut self, gpu: &Gpu, recorder: &mut Recorder, live: &Knobs, assets: &Assets, view: &mut View) {
        let nodes = &live.preset().nodes;
        let environment = nodes.iter().position(|node| matches!(node.op.role, Role::Environment) && !node.is_bypassed);
        let panorama_of = |id: usize| assets.get(&nodes[id].files[0]).filter(|asset| asset.panorama().is_some());
        let source = match environment.and_then(|id| Some((id, panorama_of(id)?))) {
            Some((id, asset)) => {
                view.surround_with(live.args(id));
                Source::Panorama(asset.clone())
            }
            None => Source::Made {
                kernel: live.args(LOOK).choice("environment"),
                side: (view.size.y / 5).next_power_of_two().clamp(64, 256),
                colors: [view.sun_color, view.fill_color, view.rim_color, view.sky_color, view.horizon_color],
                sun_height: live.args(LOOK).real("sun_elevation"),
            },
        };
        if self.source.as_ref() != Some(&source) {
            match &source {
                &Source::Made { kernel, side, .. } => self.build(gpu, recorder, kernel, side, None),
                Source::Panorama(asset) => {
                    let panorama = asset.panorama().expect("an environment's file is read as one");
                    let side = (panorama.size.x / 4).next_power_of_two().max(16);
                    self.build(gpu, recorder, 2, side, Some(upload(gpu, panorama)));
                }
            }
            self.source = Some(source);
        }
        view.blurriest = (self.cube.mip_level_count() - 1) as f32;
    }

    fn build(&mut self, gpu: &Gpu, recorder: &mut Recorder, kernel: usize, side: u32, picture: Option<TextureView>) {
        if self.cube.width() != side {
            self.cube = new_cube(gpu, side);
            self.levels = as_cube(&self.cube, None);
        }
        let picture = picture.as_ref().unwrap_or(&self.unused[0]);
        // OpenGL cannot write a cube as an array of faces, so each level is copied in.
        let sheets = new_sheets(gpu, side, TextureViewDimension::D2Array);
        for level in 0..self.cube.mip_level_count() {
            let faces = level_view(&sheets, TextureViewDimension::D2Array, Some(level));
            let sharper = level.checked_sub(1).map_or(self.unused[1].clone(), |level| as_cube(&self.cube, Some(level)));
            let written = [
                self.view.as_entire_binding(),
                BindingResource::TextureView(&faces),
                BindingResource::Sampler(&self.wrapping),
            ];
            let read = [picture, &sharper].map(BindingResource::TextureView);
            let groups = squares(UVec2::splat(side >> level), 8).extend(6);
            recorder.dispatch(&self.kernels[if level == 0 { kernel } else { 3 }], &[&written, &read], groups);
            let [from, to] = [&sheets, &self.cube]
                .map(|texture| wgpu::TexelCopyTextureInfo { mip_level: level, ..texture.as_image_copy() });
            let size = sheets.size().mip_level_size(level, sheets.dimension());
            recorder.encoder().copy_texture_to_texture(from, to, size);
        }
    }
}

fn new_cube(gpu: &Gpu, side: u32) -> Texture {
    new_sheets(gpu, side, TextureViewDimension::Cube)
}

/// Six faces with all their levels.
fn new_sheets(gpu: &Gpu, side: u32, seen_as: TextureViewDimension) -> Texture {
    let mut descriptor = targets::descriptor(UVec2::splat(side), LIGHT, targets::COMPUTED | TextureUsages::COPY_DST);
    (descriptor.size.depth_or_array_layers, descriptor.mip_level_count) = (6, (side / SMALLEST_SIDE).ilog2() + 1);
    descriptor.texture_binding_view_dimension = Some(seen_as);
    gpu.device.create_texture(&descriptor)
}

fn as_cube(cube: &Texture, level: Option<u32>) -> TextureView {
    level_view(cube, TextureViewDimension::Cube, level)
}

/// Of one level, or of all.
fn level_view(cube: &Texture, dimension: TextureViewDimension, level: Option<u32>) -> TextureView {
    cube.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        base_mip_level: level.unwrap_or(0),
        mip_level_count: level.map(|_| 1),
        ..Default::default()
    })
}

fn upload(gpu: &Gpu, panorama: &Panorama) -> TextureView {
    let descriptor = targets::descriptor(panorama.size, LIGHT, TextureUsages::empty());
    let bytes = bytemuck::cast_slice(&panorama.pixels);
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), bytes)
        .create_view(&Default::default())
}
