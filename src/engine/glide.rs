//! Smoothing. The knob takes a controller's value at once, and only the picture eases after it, so that
//! asking, saving, feedback and pickup never see a value on its way.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Control, Engine, State};
use crate::param::{Grain, Value};
use crate::preset::{Knob, Knobs};

#[derive(Clone, Copy, Debug)]
struct Glide {
    /// How far behind the picture was at the start.
    behind: Value,
    /// It ends early if anything else moves the knob from here.
    to: Value,
    since: f64,
    seconds: f64,
    /// 1 for an even pace, and 2 to slow down towards the end.
    power: i32,
}

impl Glide {
    fn behind(&self, knob: Value, now: f64) -> Value {
        let left = if now < self.since + self.seconds {
            (1.0 - (now - self.since) / self.seconds).min(1.0) as f32
        } else {
            0.0
        };
        if knob == self.to { self.behind * left.powi(self.power) } else { Value::ZERO }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Glides(BTreeMap<Knob, Glide>);

impl Glides {
    /// Holds back the `live` values of those `knobs` that are still being followed.
    pub fn apply(&self, knobs: &Knobs, live: &mut Knobs, now: f64) {
        for (&knob, glide) in self.0.iter().filter(|(_, glide)| now < glide.since + glide.seconds) {
            live.set(knob.into(), live.get(knob) + glide.behind(knobs.get(knob), now));
        }
    }
}

impl State {
    /// Whether the picture's knobs are on their way somewhere.
    pub(super) fn is_easing(&self, now: f64) -> bool {
        self.snapshots.flight.is_some() || self.glides.0.values().any(|glide| now < glide.since + glide.seconds)
    }

    /// Lets the picture go evenly from `before` to where the knob is.
    pub(super) fn ramp(&mut self, knob: Knob, before: Value, seconds: f64, now: f64) {
        let to = self.knobs().get(knob);
        Arc::make_mut(&mut self.glides)
            .0
            .insert(knob, Glide { behind: before - to, to, since: now, seconds, power: 1 });
    }
}

impl Engine {
    /// Lets the picture take `seconds` to follow what `change` does to a control.
    pub(super) fn gliding<T>(&mut self, control: Control, seconds: f64, change: impl FnOnce(&mut Self) -> T) -> T {
        if seconds == 0.0 {
            return change(self);
        }
        let (state, now) = (&self.state, self.now);
        let shown = |moved| {
            let Control::Knob(target) = moved else { return None };
            let value = state.knobs().get(target.knob);
            let behind = state.glides.0.get(&target.knob).map_or(Value::ZERO, |glide| glide.behind(value, now));
            (state.param(moved).grain == Grain::Smooth).then_some((target.knob, value + behind))
        };
        let crossfaded = state.crossfaded().take_while(|_| control == Control::Master(super::Master::Fader));
        let crossfaded = crossfaded.map(|knob| Control::Knob(knob.into()));
        let before: Vec<(Knob, Value)> =
            state.moved_by(control).into_iter().chain(crossfaded).filter_map(shown).collect();
        let outcome = change(self);
        for (knob, shown) in before {
            let to = self.state.knobs().get(knob);
            Arc::make_mut(&mut self.state.glides)
                .0
                .insert(knob, Glide { behind: shown - to, to, since: now, seconds, power: 2 });
        }
        outcome
    }
}
