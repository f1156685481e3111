//! Other ways to draw a mesh than as a solid.

use glam::{Mat3, Vec3};

use super::element::{MESH, POINTS, SIZE_FACTOR};
use super::{Op, Role};
use crate::param::Param;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawing {
    Solid,
    Wires,
    /// A lit ball on each vertex.
    Beads,
    /// Light that adds up, on each vertex.
    Sprites,
}

impl Drawing {
    pub fn shows_faces(self) -> bool {
        matches!(self, Self::Solid | Self::Wires)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layer {
    Image,
    Depth,
    Shadeless,
}

impl Layer {
    pub const ALL: [Self; 3] = [Self::Image, Self::Depth, Self::Shadeless];
    pub const NAMES: [&str; 3] = ["image_layer", "image_depth_layer", "shadeless"];
}

/// The material of a mesh that was made from a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coat {
    pub layer: Layer,
    /// Whether the picture's alpha can be partial, and not only cut holes.
    pub is_translucent: bool,
    pub alpha_fix: f32,
    pub alpha: f32,
    pub strength: f32,
    pub bump_scale: f32,
    pub normal_scale: f32,
    /// How far the normal map fades out towards the outline.
    pub rim_fade: f32,
    /// Takes the normal map to the world, if it is in object space.
    pub object_axes: Option<Mat3>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub drawing: Drawing,
    /// Multiplies the mesh's own.
    pub color: Vec3,
    pub glow: f32,
    pub size: f32,
    pub size_factor: f32,
    pub coat: Option<Coat>,
}

impl Style {
    pub const SOLID: Self =
        Self { drawing: Drawing::Solid, color: Vec3::ONE, glow: 0.0, size: 0.0, size_factor: 0.0, coat: None };
}

const TINT: Param = Param::color("color", 0xffffff, "Multiplies the colours that come in.");
const GLOW: Param = Param::real("glow", 1.0, "How brightly it shines.").size_up_to(10.0).limits(0.0, 1e3);

pub static WIREFRAME: Op = Op {
    name: "wireframe",
    help: "Draws only the edges of a mesh's triangles. They cast no shadow.",
    role: Role::Style(|args| Style {
        drawing: Drawing::Wires,
        color: args.color("color"),
        glow: args.real("glow"),
        size: args.real("width"),
        ..Style::SOLID
    }),
    inputs: &[MESH],
    params: &[
        Param::real("width", 1.5, "In pixels of a picture 1080 high.").slider(0.2, 8.0).limits(0.0, 100.0),
        TINT,
        GLOW,
    ],
};

pub static DRAW_POINTS: Op = Op {
    name: "draw_points",
    help: "Draws points as glowing sprites, or as beads.",
    role: Role::Style(|args| Style {
        drawing: [Drawing::Sprites, Drawing::Beads][args.choice("style")],
        color: args.color("color"),
        glow: args.real("glow"),
        size: args.real("size"),
        size_factor: args.real("size_factor"),
        coat: None,
    }),
    inputs: &[POINTS],
    params: &[
        Param::real("size", 0.015, "The radius of each.").size_up_to(0.2).limits(0.0, 10.0),
        GLOW,
        TINT,
        Param::choice(
            "style",
            &["sprites", "beads"],
            0,
            "Light that adds up, or balls that are lit and hide one another.",
        ),
        SIZE_FACTOR,
    ],
};
