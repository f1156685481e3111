//! What a surface is made of. Fields and meshes share it.

use glam::Vec3;

use super::Args;
use crate::param::Param;

pub const COLOR: Param = Param::color("color", 0xffffff, "The surface's colour.");
pub const ROUGHNESS: Param =
    Param::real("roughness", 0.4, "From mirror to chalk. Below 0.35 it reflects the scene too.").within(0.0, 1.0);
pub const METAL: Param = Param::real("metal", 0.0, "From paint to bare metal.").within(0.0, 1.0);
pub const EMISSION: Param =
    Param::real("emission", 0.0, "How brightly it glows in its own colour.").size_up_to(10.0).limits(0.0, 1e3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// In linear light.
    pub color: Vec3,
    /// Roughness, metal and emission.
    pub finish: Vec3,
}

impl Material {
    pub const WHITE: Self = Self { color: Vec3::ONE, finish: Vec3::new(ROUGHNESS.default.x, 0.0, 0.0) };

    pub fn of(args: Args) -> Self {
        Self {
            color: args.color("color"),
            finish: ["roughness", "metal", "emission"].map(|name| args.real(name)).into(),
        }
    }
}

/// An object's own parameters, and then those that place it and give it a material.
macro_rules! object {
    ($($own:expr),* $(,)?) => {{
        use $crate::ops::{CENTER, ROTATE, material::*};
        &[$($own,)* CENTER, ROTATE, COLOR, ROUGHNESS, METAL, EMISSION]
    }};
}

pub(super) use object;
