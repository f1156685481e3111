//! Points in regular patterns.

use std::f32::consts::TAU;

use glam::{UVec3, vec4};

use super::count;
use crate::ops::element::{Packed, Pattern, Source, packed, reals};
use crate::ops::{Args, CENTER, Op, ROTATE, Role};
use crate::param::Param;

const COLOR: Param = Param::color("color", 0xffffff, "The points' colour.");
const COUNT: Param = count(100.0, 10_000.0);

const fn pattern(counts: fn(Args) -> UVec3, pack: fn(Args) -> Packed) -> Role {
    Role::Source(Source::Pattern(Pattern { pack, counts, rows: None }))
}

fn in_a_row(args: Args) -> UVec3 {
    UVec3::ONE.with_x(args.choice("count") as u32)
}

pub static GRID_POINTS: Op = Op {
    name: "grid_points",
    help: "Points that fill a box, in rows along x.",
    role: pattern(|args| args.vector("count").as_uvec3(), |args| packed([args.vector("size").extend(0.0)])),
    inputs: &[],
    params: &[
        Param::vector("count", [10.0; 3], "How many along each axis.").slider(1.0, 64.0).limits(1.0, 200.0).whole(),
        Param::vector("size", [2.0; 3], "From the first to the last, along each axis.").size_up_to(8.0),
        CENTER,
        ROTATE,
        COLOR,
    ],
};

pub static LINE_POINTS: Op = Op {
    name: "line_points",
    help: "Points along the x axis. FX2 climbs from 0 to 1.",
    role: pattern(in_a_row, |args| packed([reals(args, ["length"])])),
    inputs: &[],
    params: &[COUNT, Param::real("length", 2.0, "From the first to the last.").size_up_to(8.0), CENTER, ROTATE, COLOR],
};

pub static RING_POINTS: Op = Op {
    name: "ring_points",
    help: "Points around the y axis, facing out. FX2 climbs from 0 to 1.",
    role: pattern(in_a_row, |args| {
        // The last point stops one gap short, so that a whole ring has none twice.
        let angle = args.radians("fill") * (1.0 - args.real("count").recip());
        packed([vec4(args.real("radius"), angle, 0.0, 0.0)])
    }),
    inputs: &[],
    params: &[
        COUNT,
        Param::real("radius", 1.0, "From the centre to the points.").size_up_to(4.0),
        Param::real("fill", 360.0, "Degrees covered.").within(0.0, 360.0),
        CENTER,
        ROTATE,
        COLOR,
    ],
};

pub static SPIRAL_POINTS: Op = Op {
    name: "spiral_points",
    help: "Points that wind up the y axis, facing out. FX2 climbs from 0 to 1.",
    role: pattern(in_a_row, |args| {
        packed([reals(args, ["radius", "turns", "end_radius", "height"]) * vec4(1.0, TAU, 1.0, 1.0)])
    }),
    inputs: &[],
    params: &[
        count(500.0, 10_000.0),
        Param::real("turns", 5.0, "How often it goes around.").slider(-20.0, 20.0),
        Param::real("radius", 1.0, "At the first point.").size_up_to(4.0),
        Param::real("end_radius", 0.2, "At the last.").size_up_to(4.0),
        Param::real("height", 2.0, "From the first to the last.").slider(-4.0, 4.0),
        CENTER,
        ROTATE,
        COLOR,
    ],
};
