//! Shakes the knobs that are not locked.

use fastrand::Rng;

use super::{Knob, Knobs, NodeId, Target};
use crate::param::{Kind, Nature};

impl Knobs {
    /// Moves each knob of a node, or else of all that is drawn, by up to `amount` of its slider.
    /// Choices and switches change with a likelihood of `amount` squared.
    pub fn randomise(&mut self, node: Option<NodeId>, amount: f32, rng: &mut Rng) {
        let preset = self.preset().clone();
        let is_drawn = preset.feeding(&preset.draw);
        for knob in preset.knobs().filter(|knob| node.map_or(is_drawn[knob.node], |node| node == knob.node)) {
            let param = self.param(knob);
            let is_ignored = self.args(knob.node).ignored_because_of(knob.param).is_some();
            if preset.is_locked(knob) || is_ignored || param.nature != Nature::Knob || amount <= 0.0 {
                continue;
            }
            match param.kind {
                Kind::Numbers(_) | Kind::Color => self.shake(knob, amount, rng),
                _ if rng.f32() < amount * amount => {
                    self.set_number(knob.into(), rng.u32(..=param.range.max as u32) as f32);
                }
                _ => {}
            }
        }
    }

    fn shake(&mut self, knob: Knob, amount: f32, rng: &mut Rng) {
        let param = self.param(knob);
        for part in 0..param.components() {
            let from = param.position(self.get(knob)[part]);
            // Small moves are the likelier, and one that passes an end bounces back from it.
            let moved = from + amount * (rng.f32() - rng.f32());
            let (low, high) = (from.min(0.0), from.max(1.0));
            let position = moved.max(2.0 * low - moved).min(2.0 * high - moved).clamp(low, high);
            let number = param.at_position(position);
            // A colour is saved in 255 steps, and a number is easier to read with few digits.
            let steps = if param.kind == Kind::Color { 255.0 } else { 1000.0 };
            self.set_number(Target { knob, component: Some(part) }, (number * steps).round() / steps);
        }
    }
}
