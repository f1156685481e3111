//! The operator table. File keys, terminal rows, addresses, GPU records and the manual all derive
//! from these declarations.

mod args;
pub mod blend;
pub mod element;
pub mod field;
pub mod join;
pub mod light;
pub mod material;
pub mod mesh;
pub mod picture;
pub mod points;
pub mod rebuild;
pub mod reference;
pub mod settings;
pub mod signal;
pub mod style;
pub mod transform;
mod volume;

use std::fmt;

pub use args::Args;

use crate::files::AssetKind;
use crate::param::{Param, name};

/// What flows along a wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Field,
    Mesh,
    Points,
    Signal,
    Light,
    /// Parameters of the scene or the instrument, which nothing wires to.
    Settings,
}

impl Family {
    pub const DRAWN: &[Self] = &[Self::Field, Self::Mesh];

    pub fn can_be_drawn(self) -> bool {
        Self::DRAWN.contains(&self)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Field => "a field",
            Self::Mesh => "a mesh",
            Self::Points => "points",
            Self::Signal => "a signal",
            Self::Light => "light",
            Self::Settings => "settings",
        })
    }
}

#[derive(Debug)]
pub struct Input {
    pub name: &'static str,
    pub accepts: &'static [Family],
    /// Takes a list of any length, where others take exactly one node.
    pub many: bool,
}

impl Input {
    const fn one(name: &'static str, accepts: &'static [Family]) -> Self {
        Self { name, accepts, many: false }
    }
}

#[derive(Debug)]
pub struct FileKey {
    pub name: &'static str,
    pub kind: AssetKind,
    pub is_needed: bool,
    pub help: &'static str,
}

impl FileKey {
    const fn needed(name: &'static str, kind: AssetKind, help: &'static str) -> Self {
        Self { name, kind, is_needed: true, help }
    }

    const fn optional(name: &'static str, kind: AssetKind, help: &'static str) -> Self {
        Self { name, kind, is_needed: false, help }
    }
}

/// What an operator does, with all that the planner needs to run it.
#[derive(Debug)]
pub enum Role {
    Shape(field::Shape),
    Space(field::Space),
    Join(join::Join),
    Recipe(&'static field::Term),
    /// Moves whatever it is given.
    Transform(fn(Args) -> transform::Placement),
    Source(element::Source),
    Modifier(element::Modifier),
    Blend(blend::Blend),
    Rebuild(rebuild::Rebuild),
    Style(fn(Args) -> style::Style),
    Signal(signal::Signal),
    Lamp,
    Environment,
    Settings,
}

#[derive(Debug)]
pub struct Op {
    pub name: &'static str,
    pub help: &'static str,
    pub role: Role,
    pub inputs: &'static [Input],
    pub params: &'static [Param],
}

impl Op {
    /// What the operator makes; `None` if that is whatever it is given.
    pub fn makes(&self) -> Option<Family> {
        Some(match self.role {
            Role::Shape(_) | Role::Space(_) | Role::Join(_) | Role::Recipe(_) => Family::Field,
            Role::Source(element::Source::Pattern(element::Pattern { rows: None, .. }))
            | Role::Rebuild(rebuild::Rebuild::ScatterPoints) => Family::Points,
            Role::Source(_) | Role::Rebuild(_) | Role::Style(_) => Family::Mesh,
            Role::Modifier(element::Modifier { makes, .. }) | Role::Blend(blend::Blend { makes, .. }) => makes,
            Role::Signal(_) => Family::Signal,
            Role::Lamp | Role::Environment => Family::Light,
            Role::Settings => Family::Settings,
            Role::Transform(_) => return None,
        })
    }

    /// The keys that name files. They are not parameters, so nothing on the network can set them.
    pub fn files(&self) -> &'static [FileKey] {
        const fn path(kind: AssetKind) -> [FileKey; 1] {
            [FileKey::needed("path", kind, "A file, relative to the preset.")]
        }
        match self.role {
            _ if self.has_text() => picture::FONT,
            _ if picture::is_outline(self) => &picture::PICTURES[..1],
            Role::Source(element::Source::Solid(_)) => picture::PICTURES,
            Role::Source(element::Source::File) => &const { path(AssetKind::Mesh) },
            Role::Modifier(element::Modifier { needs: element::Needs::Picture, .. }) => {
                &const { path(AssetKind::Picture) }
            }
            Role::Shape(_) if std::ptr::eq(self, &field::CUSTOM) => &const { path(AssetKind::Shape) },
            Role::Environment => &const { path(AssetKind::Panorama) },
            _ => &[],
        }
    }

    /// What kind of file the operator cannot do without.
    pub fn asset(&self) -> Option<AssetKind> {
        self.files().first().filter(|key| key.is_needed).map(|key| key.kind)
    }

    /// Whether it has the key `text`.
    pub fn has_text(&self) -> bool {
        std::ptr::eq(self, &picture::TEXT) || std::ptr::eq(self, &picture::EXTRUDE_TEXT)
    }

    /// Whether it joins any number of nodes of this family, none of which has a part of its own.
    pub fn joins(&self, family: Family) -> bool {
        self.inputs.first().is_some_and(|input| input.many && input.accepts.contains(&family))
    }

    /// The index of a parameter, by any spelling of its name.
    pub fn find_param(&self, wanted: &str) -> Result<usize, String> {
        name::find("parameter", wanted, self.params.iter().map(|param| param.name))
    }
}

const CENTER: Param = Param::vector("center", [0.0; 3], "Where the middle is.").slider(-4.0, 4.0);
const ROTATE: Param = Param::vector("rotate", [0.0; 3], "Degrees about each axis: Z first, then X, then Y.").angle();

/// Every operator that a node can have, in the manual's order.
pub static OPS: &[&Op] = &[
    &join::STAIR_COMBINE,
    &join::COMBINE,
    &join::BLEND,
    &field::BLEND_WITH,
    &join::COMBINE_COLOR,
    &field::SPHERE,
    &field::BOX,
    &field::TORUS,
    &field::CYLINDER,
    &field::PLANE,
    &field::BOX_FRAME,
    &field::CAPSULE_LINE,
    &field::CHAIN_LINK,
    &field::OCTAHEDRON,
    &field::PRISM,
    &field::CONE,
    &field::PYRAMID,
    &field::CAPPED_TORUS,
    &field::GYROID,
    &field::MENGER,
    &field::CUSTOM,
    &picture::EXTRUDE_CUTOUT,
    &picture::EXTRUDE_TEXT,
    &field::TWIST,
    &field::REPEAT_AXIS,
    &field::REPEAT_LIMITED,
    &field::REPEAT_POLAR,
    &field::REPEAT3,
    &field::REPEAT_AT_POINTS,
    &field::REFLECT,
    &field::BEND,
    &field::PUSH_PULL,
    &field::NOISE_DISPLACE,
    &field::SHELL,
    &field::ABSOLUTE,
    &field::INVERT,
    &field::SET_MATERIAL,
    &field::PALETTE,
    &transform::TRANSFORM,
    &transform::TRANSLATE,
    &light::LIGHT,
    &light::ENVIRONMENT,
    &mesh::LOAD_MESH,
    &mesh::SPHERE_MESH,
    &mesh::TORUS_MESH,
    &mesh::BOX_MESH,
    &mesh::CYLINDER_MESH,
    &mesh::GRID_MESH,
    &picture::CUTOUT,
    &picture::DEPTH_CUTOUT,
    &picture::DEPTH_BALLOON,
    &picture::IMAGE_PLANE,
    &picture::DEPTH_PLANE,
    &picture::TEXT,
    &blend::BLEND_MESH_TO_POINTS,
    &blend::BLEND_MESH_VERTICES,
    &mesh::SELECT_VERTICES,
    &mesh::DEFORM_MESH,
    &mesh::DISPLACE_MESH,
    &rebuild::RECOMPUTE_NORMALS,
    &rebuild::SUBDIVIDE,
    &rebuild::SPLIT_FACES,
    &rebuild::TRIM_FACES,
    &style::WIREFRAME,
    &points::VERTICES_TO_POINTS,
    &rebuild::SCATTER_POINTS,
    &points::GRID_POINTS,
    &points::LINE_POINTS,
    &points::RING_POINTS,
    &points::SPIRAL_POINTS,
    &points::ADD_NOISE,
    &points::SOFT_TRANSFORM_POINTS,
    &points::MOVE_TO_SDF,
    &points::SET_FX,
    &blend::BLEND_POINTS,
    &points::POINT_SIMULATION,
    &style::DRAW_POINTS,
    &rebuild::INSTANCE_MESH,
    &signal::LFO,
    &signal::ENVELOPE,
    &signal::AUDIO,
    &signal::REMAP,
];

pub fn find(wanted: &str) -> Result<&'static Op, String> {
    name::find("operator", wanted, OPS.iter().map(|op| op.name)).map(|index| OPS[index])
}
