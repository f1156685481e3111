//! A signal made from another.

use super::{Memory, Signal, lean};
use crate::ops::{Args, Family, Input, Op, Role};
use crate::param::Param;

pub static REMAP: Op = Op {
    name: "remap",
    help: "Scales, clamps, bends and slows another signal.",
    role: Role::Signal(Signal {
        start: |args, _, input| Memory { level: mapped(args, input), ..Memory::default() },
        run: |args, memory, passage| memory.approach(mapped(args, passage.input), passage.seconds, args.real("lag")),
        value: |args, memory, input| if lags(args) { memory.level } else { mapped(args, input) },
        needs_steps: lags,
    }),
    inputs: &[Input::one("input", &[Family::Signal])],
    params: &[
        Param::pair("from", [0.0, 1.0], "The two inputs that give the ends of the output.").slider(-2.0, 2.0),
        Param::pair("to", [0.0, 1.0], "The output's two ends. The first may be the greater.").slider(-2.0, 2.0),
        Param::switch("clamp", true, "Keeps the output between its ends."),
        Param::real("curve", 0.5, "Leans the output towards its first end or its second.").within(0.01, 0.99),
        Param::real("lag", 0.0, "Seconds that the output takes to follow a step.").size_up_to(4.0),
    ],
};

fn lags(args: Args) -> bool {
    args.real("lag") > 0.0
}

fn mapped(args: Args, input: f64) -> f64 {
    let (from, to) = (args.vector("from").as_dvec3(), args.vector("to").as_dvec3());
    // An input range with no width is a threshold.
    let share = if from.x == from.y { f64::from(input > from.x) } else { (input - from.x) / (from.y - from.x) };
    let inside = share.clamp(0.0, 1.0);
    let beyond = if args.is_on("clamp") { 0.0 } else { share - inside };
    to.x + (to.y - to.x) * (lean(inside, args.real("curve")) + beyond)
}
