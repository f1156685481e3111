//! Keeping controllers in step: when they are told, and what a bound control should show.

use super::{Engine, State};
use crate::control::net::{Peer, Reply};
use crate::control::{MidiControl, Mode, Travel, midi};
use crate::param::Kind;

/// Changes are gathered for this many seconds, so that a flood in is a trickle out.
const PERIOD: f64 = 0.02;
/// A control that has not moved for this many seconds is at rest, and is then told its value.
pub(super) const REST: f64 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub enum Outgoing {
    Network(Peer, Reply),
    Midi(midi::Message),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Show {
    Position(f32),
    Lamp(bool),
    /// The binding rests, or is in another bank.
    Nothing,
}

#[derive(Default)]
pub(super) struct Feedback {
    told_at: f64,
    told_revision: u64,
    has_more: bool,
}

impl Feedback {
    pub fn deadline(&self, state: &State) -> Option<f64> {
        (self.has_more || self.told_revision != state.revision).then_some(self.told_at + PERIOD)
    }
}

impl Engine {
    /// The answers and feedback that are due.
    pub fn take_outgoing(&mut self) -> Vec<Outgoing> {
        if self.feedback.deadline(&self.state).is_some_and(|due| self.now >= due) {
            let has_more = self.light_up() | self.update_surfaces();
            self.feedback = Feedback { told_at: self.now, told_revision: self.state.revision, has_more };
        }
        std::mem::take(&mut self.outgoing)
    }

    pub(super) fn show(&self, index: usize) -> Show {
        let (state, binding, reach) = (&self.state, &self.state.bindings[index], &self.state.reach[index]);
        let Some(&control) = reach.controls.first().filter(|_| reach.is_on) else { return Show::Nothing };
        let is_key = matches!(binding.source.midi_control(), Some(MidiControl::Note(_)));
        let param = state.param(control);
        match state.mode_of(binding, control, is_key) {
            _ if control.is_trigger() => Show::Lamp(state.is_lit(control)),
            Mode::Set => Show::Lamp(state.is_at_on_value(binding, control)),
            Mode::Toggle => Show::Lamp(state.is_toggled(binding, control)),
            _ if param.kind == Kind::Switch => Show::Lamp(state.is_toggled(binding, control)),
            Mode::Absolute | Mode::Relative(_) => {
                Show::Position(Travel::new(binding, param).hand(state.number(control)))
            }
            _ => Show::Lamp(self.is_held(binding)),
        }
    }
}
