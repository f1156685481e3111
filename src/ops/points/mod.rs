//! Operators that make points, and that change them one at a time.

mod movers;
mod patterns;
mod simulation;

pub use movers::*;
pub use patterns::*;
pub use simulation::*;

use crate::param::Param;

pub(super) const fn count(default: f32, slider: f32) -> Param {
    Param::real("count", default, "How many points.").slider(1.0, slider).limits(1.0, 4e6).whole().squared()
}
