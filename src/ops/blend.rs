//! The three blends, which share their weights, sweeps and pairings.

use glam::{Vec3, Vec4, vec4};

use super::element::{ANY_FIELD, MESH, POINTS, Packed, packed};
use super::{Args, Family, Input, Op, Role};
use crate::param::Param;

#[derive(Debug)]
pub struct Blend {
    pub makes: Family,
    pub pack: fn(Args) -> Packed,
    /// Whether it changes colours, which then have to be stored.
    pub paints: fn(Args) -> bool,
}

/// Which element of the second input each of the first moves towards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    WrapAround,
    Adjust,
    Spatial,
}

impl Pairing {
    pub fn of(args: Args) -> Self {
        [Self::WrapAround, Self::Adjust, Self::Spatial][args.choice("pairing")]
    }
}

/// `mode` is one of `blend_mesh_to_points`.
fn pack(args: Args, value: &str, mode: usize, own: Vec4) -> Packed {
    let length = args.real("sweep_length");
    packed([
        vec4(args.real(value), args.real("range_width"), args.real("scatter"), mode as f32),
        args.vector("sweep_center").extend(args.real("sweep")),
        args.vector("sweep_direction").normalize_or(Vec3::Y).extend(1.0) / length,
        vec4(args.real("scatter_mode"), args.real("mark"), 0.0, 0.0) + own,
    ])
}

/// The siblings have no mode that reads FX2.
fn sibling_mode(args: Args) -> usize {
    [0, 1, 2, 4, 5][args.choice("blend_mode")]
}

const fn value(name: &'static str) -> Param {
    Param::real(name, 0.5, "0 leaves the first input at rest; 1 puts it on the second.").limits(-1e4, 1e4)
}

const RANGES: &[&str] = &["range_blend", "range_blend_smooth"];

const SHARED: [Param; 10] = [
    Param::real("range_width", 0.5, "The share of the vertices in motion at once, in the range modes.")
        .only_in("blend_mode", RANGES)
        .slider(0.0, 2.0)
        .at_least(0.0),
    Param::real("scatter", 0.0, "Lets vertices run ahead or lag behind, in mid-blend.")
        .slider(0.0, 2.0)
        .limits(-100.0, 100.0),
    Param::choice(
        "pairing",
        &["wrap_around", "adjust", "spatial"],
        0,
        "By index, starting over or spread evenly if the counts differ; or by shape, keeping neighbours together.",
    ),
    Param::real("glide", 1.0, "Lets vertices land between the points, so that the surface stays smooth.")
        .within(0.0, 1.0)
        .only_in("pairing", &["spatial"]),
    Param::choice(
        "scatter_mode",
        &["bands", "random"],
        0,
        "Scatters in bands, or each vertex alone. Random keeps seams shut.",
    )
    .only_with("scatter"),
    Param::choice(
        "sweep",
        &["order", "axis", "center", "field"],
        0,
        "What a range runs through: the vertex order, an axis, or the distance from a centre or from the field.",
    )
    .only_in("blend_mode", RANGES),
    Param::vector("sweep_direction", [0.0, -1.0, 0.0], "The way that the range travels.")
        .slider(-1.0, 1.0)
        .only_in("sweep", &["axis"]),
    Param::vector("sweep_center", [0.0; 3], "The middle of the axis, or where the range starts from.")
        .slider(-4.0, 4.0)
        .only_in("sweep", &["axis", "center"]),
    Param::real("sweep_length", 2.0, "How far the range travels.")
        .slider(0.1, 8.0)
        .at_least(1e-3)
        .ignored_in("sweep", &["order"]),
    Param::switch("mark", false, "Writes how far each has come to Selected, or to FX1."),
];

macro_rules! blend_params {
    ($value:expr, $modes:expr, $help:expr $(, $own:expr)*) => {{
        use SHARED as S;
        &[$value, S[0], S[1], Param::choice("blend_mode", $modes, 0, $help), S[2], S[3], S[4], S[5], S[6], S[7], S[8], S[9] $(, $own)*]
    }};
}

pub static BLEND_MESH_TO_POINTS: Op = Op {
    name: "blend_mesh_to_points",
    help: "Moves each vertex towards a point, and turns it towards that point's rotation.",
    role: Role::Blend(Blend {
        makes: Family::Mesh,
        pack: |args| pack(args, "blend_value", args.choice("blend_mode"), Vec4::W * args.real("take_color")),
        paints: |args| args.is_on("take_color"),
    }),
    inputs: &[MESH, POINTS, ANY_FIELD],
    params: blend_params![
        value("blend_value"),
        &[
            "blend",
            "use_selected_as_weight",
            "use_f1_as_weight",
            "use_f2_as_weight",
            "range_blend",
            "range_blend_smooth"
        ],
        "What weighs each vertex. F1 is inverted: a point with FX1 = 1 attracts nothing.",
        Param::real("take_color", 0.0, "How much of its point's colour a vertex takes on.").within(0.0, 1.0)
    ],
};

pub static BLEND_MESH_VERTICES: Op = Op {
    name: "blend_mesh_vertices",
    help: "Mixes each vertex of a mesh with one of another. The faces and UVs stay those of the first.",
    role: Role::Blend(Blend {
        makes: Family::Mesh,
        pack: |args| pack(args, "blend_value", sibling_mode(args), Vec4::ZERO),
        paints: |_| true,
    }),
    inputs: &[MESH, Input::one("mesh_b", &[Family::Mesh]), ANY_FIELD],
    params: blend_params![
        value("blend_value"),
        &["blend", "use_w1_as_weight", "use_w2_as_weight", "range_blend", "range_blend_smooth"],
        "What weighs each vertex. W1 is the first mesh's Selected; W2 is the second's, inverted."
    ],
};

pub static BLEND_POINTS: Op = Op {
    name: "blend_points",
    help: "Mixes each point with one of another set.",
    role: Role::Blend(Blend {
        makes: Family::Points,
        pack: |args| pack(args, "blend_factor", sibling_mode(args), Vec4::Z),
        paints: |_| true,
    }),
    inputs: &[POINTS, Input::one("points_b", &[Family::Points]), ANY_FIELD],
    params: blend_params![
        value("blend_factor"),
        &["mix", "use_a_f1", "use_b_f1", "range_blend", "range_blend_smooth"],
        "What weighs each point. The second set's FX1 is inverted."
    ],
};
