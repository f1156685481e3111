//! Joins: operators that fold any number of fields into one, from the left.

mod unions;

use glam::{Vec4, vec4};

pub use unions::*;

use super::{Args, Family, Input, Op, Role};
use crate::param::Param;

#[derive(Debug)]
pub struct Join {
    pub step: fn(Args) -> Step,
}

#[derive(Clone, Copy, PartialEq)]
enum Boolean {
    Add,
    Cut,
    Intersect,
}

fn carved(args: Args, union: &'static Union, boolean: Boolean, steps: f32, seam_width: f32) -> Step {
    let (k, glow) = (args.length("k"), args.real("seam_glow"));
    let cover = args.real("seam").max(glow.min(1.0));
    Step {
        inverted: boolean != Boolean::Add,
        cuts: boolean == Boolean::Cut,
        numbers: (union.pack)(k, steps),
        seam: (cover > 0.0).then(|| Seam { color: args.color("seam_color"), glow, cover, width: seam_width, size: k }),
        ..Step::mixing(union, k)
    }
}

const SEAM: Param = Param::real("seam", 0.0, "How much the seam takes its own colour.").within(0.0, 1.0);
const SEAM_GLOW: Param =
    Param::real("seam_glow", 0.0, "How brightly the seam glows in that colour.").size_up_to(10.0).limits(0.0, 1e3);
const SEAM_COLOR: Param =
    Param::color("seam_color", 0xff8a30, "The seam's own colour, which `seam` or `seam_glow` shows.");

const INPUTS: &[Input] = &[Input { name: "inputs", accepts: &[Family::Field], many: true }];

const STAIR_COUNT: Param =
    Param::real("steps", 3.0, "One more than the number of stairs or columns.").slider(1.0, 11.0).limits(1.0, 1000.0);
const COLUMN_COUNT: Param = STAIR_COUNT.stepped();
const HALF_WIDTH: Param = Param::real("steps", 0.1, "Half the width of the groove or tongue.")
    .slider(0.0, 0.5)
    .at_least(0.0)
    .labelled("half width");

pub static STAIR_COMBINE: Op = Op {
    name: "stair_combine",
    help: "Joins fields, from the first to the last, with stairs, columns or a groove along each seam.",
    role: Role::Join(Join {
        step: |args| {
            let smooth = args.is_on("smooth_columns");
            let (columns, flutes) = if smooth { (&SMOOTH_COLUMNS, &SMOOTH_FLUTES) } else { (&COLUMNS, &FLUTES) };
            let (count, half_width) = (args.real("steps"), args.length("steps"));
            let (union, boolean, steps) = [
                (columns, Boolean::Add, count),
                (flutes, Boolean::Cut, count),
                (flutes, Boolean::Intersect, count),
                (&STAIRS, Boolean::Add, count),
                (&STAIRS, Boolean::Intersect, count),
                (&STAIRS, Boolean::Cut, count),
                (&TONGUE, Boolean::Intersect, half_width),
                (&TONGUE, Boolean::Add, half_width),
            ][args.choice("method")];
            carved(args, union, boolean, steps, args.real("seam_width"))
        },
    }),
    inputs: INPUTS,
    params: &[
        Param::real("k", 0.5, "How far the seam reaches; the depth of a groove or tongue.")
            .slider(0.0, 2.0)
            .at_least(0.0),
        STAIR_COUNT.with_forms(
            "method",
            &[
                &COLUMN_COUNT,
                &COLUMN_COUNT,
                &COLUMN_COUNT,
                &STAIR_COUNT,
                &STAIR_COUNT,
                &STAIR_COUNT,
                &HALF_WIDTH,
                &HALF_WIDTH,
            ],
        ),
        Param::choice(
            "method",
            &[
                "union_columns",
                "difference_columns",
                "intersection_columns",
                "union_stairs",
                "intersection_stairs",
                "difference_stairs",
                "groove",
                "tongue",
            ],
            3,
            "What the seam looks like.",
        ),
        Param::switch("smooth_columns", false, "Columns in a form that nests cleanly under further joins.")
            .only_in("method", &["union_columns", "difference_columns", "intersection_columns"]),
        SEAM,
        SEAM_GLOW,
        SEAM_COLOR,
        Param::real(
            "seam_width",
            1.0,
            "The share of each step or column that takes it; a small one draws their edges.",
        )
        .within(0.0, 1.0)
        .squared()
        .ignored_in("method", &["groove", "tongue"]),
    ],
};

pub static COMBINE: Op = Op {
    name: "combine",
    help: "Joins fields, from the first to the last, with a sharp, round or bevelled seam.",
    role: Role::Join(Join {
        step: |args| {
            let (union, boolean) = [
                (&PLAIN, Boolean::Add),
                (&SOFT, Boolean::Add),
                (&ROUND, Boolean::Add),
                (&CHAMFER, Boolean::Add),
                (&SOFT, Boolean::Add),
                (&PLAIN, Boolean::Cut),
                (&ROUND, Boolean::Cut),
                (&CHAMFER, Boolean::Cut),
                (&PLAIN, Boolean::Intersect),
                (&ROUND, Boolean::Intersect),
                (&CHAMFER, Boolean::Intersect),
                (&PIPE, Boolean::Add),
                (&ENGRAVE, Boolean::Intersect),
            ][args.choice("method")];
            carved(args, union, boolean, 0.0, 1.0)
        },
    }),
    inputs: INPUTS,
    params: &[
        Param::real("k", 0.0, "How far the seam and its blend of colours reach.").slider(0.0, 2.0).at_least(0.0),
        Param::choice(
            "method",
            &[
                "union",
                "union_soft",
                "union_round",
                "union_chamfer",
                "union_smooth",
                "cut_out",
                "cut_out_round",
                "cut_out_chamfer",
                "intersect",
                "intersect_round",
                "intersect_chamfer",
                "pipe",
                "engrave",
            ],
            2,
            "What the seam looks like.",
        ),
        SEAM,
        SEAM_GLOW,
        SEAM_COLOR,
    ],
};

/// Goes from the first input's distance and material to the second's.
fn faded(share: f32) -> Step {
    let weights = vec4(1.0 - share, share, 0.0, share);
    Step { tint: weights, ..Step::keeping_first(&WEIGHTED, weights) }
}

pub static BLEND: Op = Op {
    name: "blend",
    help: "Morphs one field into another, shape and material alike.",
    role: Role::Join(Join { step: |args| faded(args.real("amount")) }),
    inputs: INPUTS,
    params: &[Param::real("amount", 0.5, "0 is the first input, and 1 the second.").within(0.0, 1.0)],
};

pub static COMBINE_COLOR: Op = Op {
    name: "combine_color",
    help: "Mixes, adds or multiplies fields: their colours, and their distances too.",
    role: Role::Join(Join {
        step: |args| match args.option("method") {
            "mix" => faded(args.real("k")),
            "add" => {
                Step { tint: vec4(1.0, 1.0, 0.0, 0.5), steepness: 2.0, ..Step::keeping_first(&WEIGHTED, Vec4::ONE) }
            }
            _ => Step {
                tint: vec4(0.0, 0.0, 1.0, 0.5),
                steepness: 2.0,
                ..Step::keeping_first(&PRODUCT, Vec4::X / args.unit())
            },
        },
    }),
    inputs: INPUTS,
    params: &[
        Param::real("k", 0.5, "The second input's share of the mix.").within(0.0, 1.0).only_in("method", &["mix"]),
        Param::choice("method", &["mix", "add", "multiply"], 0, "What is done to both."),
    ],
};
