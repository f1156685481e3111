//! From where a hand stands, 0 to 1, to a parameter's number, and back for pickup and feedback.

use super::{Binding, Curve};
use crate::param::{Grain, Kind, Param};

/// A binding's range, curve and direction, laid over one parameter's slider.
#[derive(Clone, Copy, Debug)]
pub struct Travel<'a> {
    param: &'a Param,
    ends: [f32; 2],
    curve: Curve,
    invert: bool,
}

impl<'a> Travel<'a> {
    /// The whole slider.
    pub fn plain(param: &'a Param) -> Self {
        Self { param, ends: [param.range.min, param.range.max], curve: Curve::Linear, invert: false }
    }

    pub fn new(binding: &Binding, param: &'a Param) -> Self {
        let ends = binding.range.map_or(Self::plain(param).ends, |ends| ends.map(|end| param.hold(end)));
        Self { param, ends, curve: binding.curve, invert: binding.invert }
    }

    /// A choice's options each get an equal share of the travel.
    pub fn number(&self, hand: f32) -> f32 {
        let (hand, [from, to]) = (self.flip(hand.clamp(0.0, 1.0)), self.ends);
        match (self.bend(hand, |x| x * x), self.param.kind) {
            (..=0.0, _) => self.param.snap(from),
            (1.0.., _) => self.param.snap(to),
            (share, Kind::Choice(_)) => from + (share * self.notches()).floor().copysign(to - from),
            (share, _) => {
                let [from, to] = self.ends.map(|end| self.param.position(end));
                self.param.at_position(from + share * (to - from))
            }
        }
    }

    /// A number outside the range is at its nearer end.
    pub fn hand(&self, number: f32) -> f32 {
        let [from, to] = self.ends;
        let share = match self.param.kind {
            _ if from == to => 0.0,
            Kind::Choice(_) => ((number - from) * (to - from).signum() + 0.5) / self.notches(),
            _ => {
                let [from, to, at] = [from, to, number].map(|number| self.param.position(number));
                (at - from) / (to - from)
            }
        };
        self.flip(self.bend(share.clamp(0.0, 1.0), f32::sqrt))
    }

    /// How far one click of an encoder moves the hand: as a 7-bit fader's step, or a quarter of a notch.
    pub fn click(&self) -> f32 {
        let fine = 1.0 / 127.0;
        if self.param.grain == Grain::Smooth { fine } else { (0.25 / self.notches()).max(fine) }
    }

    /// The lower end first.
    pub fn span(&self) -> [f32; 2] {
        [self.ends[0].min(self.ends[1]), self.ends[0].max(self.ends[1])]
    }

    fn notches(&self) -> f32 {
        (self.ends[1] - self.ends[0]).abs() + 1.0
    }

    fn flip(&self, share: f32) -> f32 {
        if self.invert { 1.0 - share } else { share }
    }

    /// Every curve is made of squares, so with the square root as `power` this undoes itself.
    fn bend(&self, share: f32, power: fn(f32) -> f32) -> f32 {
        match self.curve {
            Curve::Linear => share,
            Curve::EaseIn => power(share),
            Curve::EaseOut => 1.0 - power(1.0 - share),
            Curve::EaseInOut if share < 0.5 => power(2.0 * share) / 2.0,
            Curve::EaseInOut => 1.0 - power(2.0 - 2.0 * share) / 2.0,
        }
    }
}
