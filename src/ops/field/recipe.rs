//! Operators as expressions in shapes, spaces and unions. Those prune soundly, so these do too.

use crate::ops::join::Step;
use crate::ops::{Args, Op};

pub const MAX_COPIES: usize = 256;

#[derive(Debug)]
pub enum Term {
    Input(usize),
    /// The union of all inputs but the first.
    Rest,
    /// The first term if there is more than one input, else the second.
    IfRest(&'static Term, &'static Term),
    Shape(&'static Op),
    Space(&'static Op, &'static Term),
    Join(&'static Term, fn(Args) -> Step, &'static Term),
    Negated(&'static Term),
    /// The first input at each of `count` points of the second, joined.
    Copies(fn(Args) -> Step),
}

/// How some measure of a field, such as its size, follows from that of its parts.
pub struct Rules<T> {
    pub shape: T,
    pub space: fn(T) -> T,
    pub join: fn(T, T) -> T,
}

impl Term {
    /// The most that the measure can be, whatever the knobs say.
    pub fn measure<T: Copy>(&self, inputs: &[T], rules: &Rules<T>) -> T {
        let of = |term: &Term| term.measure(inputs, rules);
        match *self {
            Self::Input(index) => inputs[index],
            Self::Rest => inputs[1..].iter().copied().reduce(rules.join).unwrap_or(rules.shape),
            Self::IfRest(with, without) => of(if inputs.len() > 1 { with } else { without }),
            Self::Shape(_) => rules.shape,
            Self::Space(_, inside) => (rules.space)(of(inside)),
            Self::Join(first, _, second) => (rules.join)(of(first), of(second)),
            Self::Negated(term) => of(term),
            Self::Copies(_) => {
                let copy = (rules.space)(inputs[0]);
                (1..MAX_COPIES).fold(copy, |all, _| (rules.join)(all, copy))
            }
        }
    }
}
