//! Operators that move whatever they are given.

use glam::{Mat3, Vec3};

use super::{Family, Input, Op, ROTATE, Role};
use crate::param::Param;

/// Scales, turns, moves and then shears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub scale: Vec3,
    pub rotation: Mat3,
    pub offset: Vec3,
    /// In turn: x gains this much of y, y of z, and z of x.
    pub shear: Vec3,
}

impl Placement {
    pub const IN_PLACE: Self =
        Self { scale: Vec3::ONE, rotation: Mat3::IDENTITY, offset: Vec3::ZERO, shear: Vec3::ZERO };

    /// What it does to normals, but for their length.
    pub fn on_normals(&self) -> Mat3 {
        self.shearing().inverse().transpose()
            * self.rotation
            * Mat3::from_diagonal(self.scale.min_element() / self.scale)
    }

    pub fn shearing(&self) -> Mat3 {
        let one = |axis: usize| {
            let mut matrix = Mat3::IDENTITY;
            matrix.col_mut((axis + 1) % 3)[axis] = self.shear[axis];
            matrix
        };
        one(2) * one(1) * one(0)
    }
}

/// The most that a shear by this much lengthens anything, in either direction.
pub fn stretch_of_shear(shear: f32) -> f32 {
    (shear.abs() + (4.0 + shear * shear).sqrt()) / 2.0
}

const ANYTHING: &[Input] = &[Input::one("input", &[Family::Field, Family::Mesh, Family::Points])];

pub static TRANSFORM: Op = Op {
    name: "transform",
    help: "Scales and turns a field, a mesh or points about a pivot, then moves and shears it.",
    role: Role::Transform(|args| {
        let (scale, rotation) = (args.vector("scale") * args.real("uniform_scale"), args.rotation());
        let pivot = args.vector("pivot");
        let offset = args.vector("translate") + (pivot - rotation * (scale * pivot));
        Placement { scale, rotation, offset, shear: args.vector("shear") }
    }),
    inputs: ANYTHING,
    params: &[
        Param::vector("translate", [0.0; 3], "How far to move.").slider(-4.0, 4.0),
        ROTATE,
        Param::vector("scale", [1.0; 3], "Size along each axis.").slider(0.1, 4.0).limits(1e-3, 1e3).squared(),
        Param::real("uniform_scale", 1.0, "Multiplies the scale.").slider(0.1, 4.0).limits(1e-3, 1e3).squared(),
        Param::vector("pivot", [0.0; 3], "The point that scaling and turning leave in place.").slider(-4.0, 4.0),
        Param::vector("shear", [0.0; 3], "Slants x along y, then y along z, then z along x.")
            .slider(-1.0, 1.0)
            .limits(-10.0, 10.0),
    ],
};

pub static TRANSLATE: Op = Op {
    name: "translate",
    help: "Moves a field, a mesh or points.",
    role: Role::Transform(|args| Placement { offset: args.vector("translation"), ..Placement::IN_PLACE }),
    inputs: ANYTHING,
    params: &[Param::vector("translation", [0.0; 3], "How far to move.").slider(-4.0, 4.0)],
};
