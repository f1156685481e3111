//! The ways to move a control, which are the same whether a key, a knob or a message asks.

use glam::Vec3;

use super::{Control, Engine, Master};
use crate::control::Travel;
use crate::param::{Curve, Grain, Kind, Nature, Param, Value};
use crate::preset::{Edit, Knobs, NodeId, Target};

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    /// In real units: one number for each component, or one for all.
    Numbers(Vec<f32>),
    /// Likewise, by slider position.
    Positions(Vec<f32>),
    /// As a person would type it. What is past the limits is refused, not held.
    Text(String),
    /// One step up, or down if the sign is negative.
    Step(Stride, f32),
    /// Fires a trigger, flips a switch, or takes a choice's next option.
    Press,
    /// Back to what the file says.
    Reset,
    /// To the operator's default.
    Default,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stride {
    Fine,
    Normal,
    Coarse,
}

impl Stride {
    /// About how much of the slider one step covers.
    pub fn share(self) -> f32 {
        match self {
            Self::Fine => 0.001,
            Self::Normal => 0.01,
            Self::Coarse => 0.1,
        }
    }
}

impl Engine {
    pub(super) fn apply(&mut self, control: Control, change: Move) -> Result<(), String> {
        if !self.state.is_playable(control) {
            return Err(format!("{} sweeps nothing in this preset", self.state.address(control)));
        }
        let (param, value) = (self.state.param(control), self.state.value(control));
        let parts = self.state.components(control);
        let spread = |numbers: Vec<f32>| {
            if numbers.len() != 1 && numbers.len() != parts.len() {
                let expected = if parts.len() == 1 { "one value".into() } else { param.expects() };
                return Err(format!("{} takes {expected}, not {} numbers", param.name, numbers.len()));
            }
            let mut spread = value;
            parts.clone().zip(numbers.iter().cycle()).for_each(|(part, &number)| spread[part] = number);
            Ok(spread)
        };
        let value = match (change, control) {
            // Held to 1, channels that count to 255 would silently give another colour.
            (Move::Numbers(numbers), _) if param.kind == Kind::Color && numbers.iter().any(|&number| number >= 2.0) => {
                return Err(format!("{} takes numbers from 0 to 1, or {}", param.name, param.expects()));
            }
            (Move::Numbers(numbers), _) => spread(numbers)?,
            (Move::Positions(positions), _) => spread(positions)?.map(|position| Travel::plain(param).number(position)),
            (Move::Text(text), _) => self.state.parse(control, &text)?,
            (Move::Step(stride, sign), Control::Macro(index)) => {
                self.step_macro(index, stride.share().copysign(sign));
                return Ok(());
            }
            (Move::Step(stride, sign), _) => value.map(|number| stepped(param, number, stride, sign)),
            (Move::Press, _) if param.nature == Nature::Gate => Value::X * f32::from(value.x == 0.0),
            (Move::Press, _) => match param.kind {
                Kind::Choice(_) | Kind::Switch => Value::X * ((value.x + 1.0) % (param.range.max + 1.0)),
                Kind::Numbers(_) | Kind::Color => value,
            },
            (change @ (Move::Reset | Move::Default), Control::Macro(_)) => {
                // All its knobs go back as one step of undo.
                self.remember_move(control);
                self.editing.is_by_hand = false;
                return self.state.moved_by(control).into_iter().try_for_each(|knob| self.apply(knob, change.clone()));
            }
            (Move::Reset, Control::Knob(target)) => self.state.knobs().stored_in_form(target.knob),
            (Move::Reset, Control::Depth(index)) => {
                let (knobs, modulation) = (self.state.knobs(), &self.state.preset().modulations[index]);
                Value::X * Knobs::new(knobs.preset().clone()).amount(modulation) / self.state.span_under(modulation)
            }
            (Move::Reset | Move::Default, _) => param.default,
        };
        self.set(control, value);
        Ok(())
    }

    /// Sets a value, held within its limits. A trigger fires on anything but zero.
    pub(super) fn set(&mut self, control: Control, value: Value) {
        let (param, is_on) = (self.state.param(control), value.x.abs() >= 0.5);
        let number = if param.kind == Kind::Switch { is_on.into() } else { param.hold(value.x) };
        let is_new =
            self.state.value(control) != if matches!(control, Control::Knob(_)) { value } else { Value::X * number };
        let name_of = |node: NodeId| self.state.preset().nodes[node].name.clone();
        match control {
            _ if control.is_trigger() && value.x == 0.0 => {}
            Control::Knob(Target { knob, .. }) if param.nature == Nature::Gate => {
                self.state.motion.memory_mut(knob.node).into_iter().for_each(|memory| memory.hold(number.into()));
            }
            Control::Knob(_) | Control::Depth(_) | Control::Bypass(_) | Control::Solo(_) if !is_new => {}
            Control::Knob(target) => {
                self.remember_move(control);
                self.state.knobs_mut().set(target, value);
            }
            Control::Macro(index) => {
                self.remember_move(control);
                self.state.knobs_mut().set_macro(index, number);
            }
            Control::Depth(index) => {
                self.remember_move(control);
                let modulation = self.state.preset().modulations[index];
                let amount = (f64::from(number) * f64::from(self.state.span_under(&modulation)) * 1e5).round() / 1e5;
                self.state.knobs_mut().set_amount(&modulation, amount as f32);
            }
            Control::Fire(knob) => {
                self.state.motion.memory_mut(knob.node).into_iter().for_each(|memory| memory.strike(1.0))
            }
            Control::Bypass(node) => self.edit(&Edit::Bypass(name_of(node))),
            Control::Solo(node) => self.edit(&Edit::Solo(name_of(node))),
            Control::Load(index) => self.play(index),
            Control::Cue(index) => self.cue(index),
            Control::Recall(index) => self.recall(index),
            Control::Store(index) => self.edit(&Edit::Store(index)),
            Control::Master(master) => self.set_master(master, number),
        }
    }

    fn set_master(&mut self, master: Master, number: f32) {
        let before = self.state.masters.get(master);
        if !Control::Master(master).is_trigger() {
            self.state.put(master, number, self.now);
        }
        match master {
            Master::Bank => self.state.bank = number as u8,
            Master::Shift => self.state.is_shifted = number > 0.0,
            Master::Bpm => self.set_bpm(number.into()),
            Master::Source if number != before => self.change_source(),
            Master::Offset => self.state.tempo.offset = f64::from(number) / 1000.0,
            Master::Tap => self.tap(),
            Master::Resync => self.resync(),
            Master::NudgeBack => self.nudge_beat(-1.0),
            Master::NudgeAhead => self.nudge_beat(1.0),
            Master::Advance if number != before => self.restart_advance(),
            Master::Next | Master::Previous => self.play_neighbour(master == Master::Next),
            Master::Go => self.go(),
            Master::CueNext | Master::CuePrevious => self.cue_neighbour(master == Master::CueNext),
            Master::Fader => self.crossfade(before, number),
            Master::Randomise => self.randomise(None),
            _ => {}
        }
    }

    pub(super) fn orbit(&mut self, shares: Vec3) {
        for (name, share) in
            ["orbit", "tilt", "dolly"].into_iter().zip(shares.to_array()).filter(|&(_, share)| share != 0.0)
        {
            let Some(control) = self.state.lookup(&format!("/camera/{name}")) else { continue };
            let param = self.state.param(control);
            let from = param.position(self.state.number(control));
            let to = if name == "orbit" {
                (from + share).rem_euclid(1.0)
            } else {
                (from + share).clamp(from.min(0.0), from.max(1.0))
            };
            self.set(control, Value::X * (param.at_position(to) * 1e3).round() / 1e3);
        }
    }

    /// A macro stands where its first knob does, so the step grows until that knob, if whole, gives way.
    fn step_macro(&mut self, index: usize, step: f32) {
        self.remember_move(Control::Macro(index));
        let knobs = self.state.knobs_mut();
        let Some(start) = knobs.macro_position(index) else { return };
        for count in 1_u16.. {
            let position = start + step * f32::from(count);
            knobs.set_macro(index, position);
            if knobs.macro_position(index) != Some(start) || !(0.0..1.0).contains(&position) {
                break;
            }
        }
    }
}

/// Steps are round numbers, and stop at the slider's ends unless the value is already past one.
fn stepped(param: &Param, number: f32, stride: Stride, sign: f32) -> f32 {
    let slope = match param.curve {
        Curve::Linear => 1.0,
        Curve::Square => 2.0 * param.position(number).abs().max(0.1),
    };
    let rough = f64::from(stride.share() * slope * (param.range.max - param.range.min)) * 1.001;
    let decade = 10_f64.powf(rough.log10().floor());
    let round = [5.0, 2.0].map(|digit| digit * decade).into_iter().find(|&size| size <= rough).unwrap_or(decade);
    let size = if param.grain == Grain::Smooth { round } else { round.max(1.0) };
    // By way of the digits that the number is written with, so that 0.6 and 0.02 make 0.62.
    let written: f64 = number.to_string().parse().unwrap_or(number.into());
    let moved = ((written + size.copysign(sign.into())) * 1e7).round() / 1e7;
    param.snap((moved as f32).clamp(param.range.min.min(number), param.range.max.max(number)))
}
