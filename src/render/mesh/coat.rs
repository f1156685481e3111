//! A picture's material, as `shaders/mesh/coat.wgsl` takes it.

use glam::{Mat3, Vec4};

use crate::ops::style::{Coat, Layer};
use crate::plan::layout::gpu_struct;

gpu_struct! {
    pub struct Coating {
        axes: [Vec4; 3],
        is_object_space: u32,
        is_shadeless: u32,
        is_translucent: u32,
        alpha: f32,
        alpha_fix: f32,
        bump_scale: f32,
        normal_scale: f32,
        rim_fade: f32,
    }
}

impl Coating {
    pub fn new(coat: Coat, has_normal_map: bool) -> Self {
        let axes = coat.object_axes.unwrap_or(Mat3::IDENTITY);
        Self {
            axes: [0, 1, 2].map(|axis| axes.col(axis).extend(0.0)),
            is_object_space: coat.object_axes.is_some().into(),
            is_shadeless: (coat.layer == Layer::Shadeless).into(),
            is_translucent: (coat.is_translucent && coat.layer != Layer::Depth).into(),
            alpha: if coat.layer == Layer::Shadeless { coat.alpha } else { 1.0 },
            alpha_fix: if coat.layer == Layer::Image { coat.alpha_fix } else { 0.0 },
            bump_scale: coat.bump_scale,
            normal_scale: if has_normal_map { coat.normal_scale } else { 0.0 },
            rim_fade: coat.rim_fade,
        }
    }
}
