//! Lights besides the sun. They need no wiring: every one in a preset shines.

use super::{Op, Role};
use crate::param::Param;

pub static LIGHT: Op = Op {
    name: "light",
    help: "A coloured lamp. Up to eight shine at once, without being wired or drawn.",
    role: Role::Lamp,
    inputs: &[],
    params: &[
        Param::real("strength", 4.0, "How bright it is, up close.").size_up_to(20.0).limits(0.0, 1e3),
        Param::color("color", 0xff7a3c, "The light's colour."),
        Param::vector("position", [1.5, 1.5, 1.5], "Where it hangs, before the orbit.").slider(-6.0, 6.0),
        Param::real("orbit", 0.0, "Degrees around the y axis.").angle(),
        Param::real("range", 1.5, "The distance at which it is half as bright.")
            .slider(0.1, 8.0)
            .at_least(0.01)
            .squared(),
        Param::real("halo", 0.2, "How much the air around it glows.").size_up_to(2.0).limits(0.0, 100.0),
        Param::switch("shadows", true, "Whether fields cast its shadows, which takes time."),
    ],
};

pub static ENVIRONMENT: Op = Op {
    name: "environment",
    help: "Surroundings from an equirectangular .hdr or .exr file, in place of the look's own. The first one counts.",
    role: Role::Environment,
    inputs: &[],
    params: &[
        Param::real("strength", 1.0, "Multiplies its light.").size_up_to(4.0).limits(0.0, 100.0),
        Param::real("turn", 0.0, "Degrees about the y axis.").angle(),
        Param::real("backdrop", 1.0, "How much of it shows behind the scene, over the look's sky.").within(0.0, 1.0),
        Param::real("blur", 0.0, "Puts the backdrop out of focus.").within(0.0, 1.0),
    ],
};
