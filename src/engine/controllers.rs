//! Gestures on their way through the bindings.

use std::sync::Arc;

use super::{Control, Effect, Engine, Master, Move, State, Stride};
use crate::control::{Binding, Gesture, MidiControl, Mode, Pickup, Takeover, Touch, Travel};
use crate::param::{Grain, Kind, Value};

/// A button that is down, and the values to put back.
pub(super) struct Hold {
    binding: Binding,
    values: Vec<(String, Value)>,
}

impl State {
    pub(super) fn is_slider(&self, control: Control) -> bool {
        !control.is_trigger() && matches!(self.param(control).kind, Kind::Numbers(_) | Kind::Color)
    }

    /// What a binding does to one control. `is_key` is whether it is played by presses, as notes are.
    pub(super) fn mode_of(&self, binding: &Binding, control: Control, is_key: bool) -> Mode {
        match (binding.mode, control) {
            (Mode::Relative(_), _) => binding.mode,
            _ if control.is_trigger() => Mode::Trigger,
            (Mode::Auto, Control::Master(Master::Shift)) => Mode::Momentary,
            (Mode::Auto, _) if !is_key => Mode::Absolute,
            (Mode::Auto, Control::Master(Master::Bank)) => Mode::Step,
            (Mode::Auto, _) if self.is_slider(control) => Mode::Velocity,
            (Mode::Auto, _) => Mode::Trigger,
            (mode, _) => mode,
        }
    }

    /// A switch has nowhere to jump from, and a blackout must never wait to be picked up.
    pub(super) fn takeover_of(&self, binding: &Binding, control: Control) -> Takeover {
        if self.param(control).kind == Kind::Switch { Takeover::Jump } else { binding.takeover() }
    }

    /// What a button gives when it is on.
    pub(super) fn on_value(&self, binding: &Binding, control: Control) -> Result<Value, String> {
        match &binding.value {
            Some(text) => self.parse(control, text),
            None => Ok(Value::splat(Travel::new(binding, self.param(control)).number(1.0))),
        }
    }

    pub(super) fn is_at_on_value(&self, binding: &Binding, control: Control) -> bool {
        let value = self.value(control);
        self.on_value(binding, control)
            .is_ok_and(|on| self.components(control).all(|part| (on[part] - value[part]).abs() < 1e-4))
    }

    /// A toggle between a range's ends counts as on from halfway.
    pub(super) fn is_toggled(&self, binding: &Binding, control: Control) -> bool {
        match binding.value {
            Some(_) => self.is_at_on_value(binding, control),
            None => Travel::new(binding, self.param(control)).hand(self.number(control)) > 0.5,
        }
    }
}

/// A position, as a button that goes down or comes up. Some send only their top value, again at each press.
fn as_button(before: Option<f32>, position: f32) -> Option<Touch> {
    match (before.unwrap_or(0.0), position) {
        (..0.5, 0.5..) | (1.0, 1.0) => Some(Touch::Press(position)),
        (_, ..0.5) => Some(Touch::Release),
        _ => None,
    }
}

impl Engine {
    /// Plays the control's bindings, and returns what came of the most telling one.
    pub(super) fn follow(&mut self, gesture: &Gesture) -> Effect {
        self.keep_patched();
        let (bindings, reach, state) = (self.state.bindings.clone(), self.state.reach.clone(), &self.state);
        let hearing: Vec<usize> =
            (0..bindings.len()).filter(|&index| bindings[index].source.hears(&gesture.source)).collect();
        let (bank, is_shifted) = (state.bank, state.is_shifted);
        let rank = |index: usize| bindings[index].rank(bank, is_shifted);
        let best = hearing
            .iter()
            .filter(|&&index| reach[index].claims(&bindings[index]))
            .filter_map(|&index| rank(index))
            .max();
        let mut effect = Effect::Unbound;
        for index in hearing {
            let (binding, mut pickup) = (&bindings[index], self.state.pickups[index]);
            let touch = match gesture.touch {
                Touch::Move(sent) if !matches!(binding.mode, Mode::Relative(_)) => {
                    Touch::Move(binding.position_of(sent))
                }
                touch => touch,
            };
            // A button is let go of wherever it was pressed, even if the bank has changed since.
            if matches!(touch, Touch::Release | Touch::Move(..0.5)) {
                self.release(|held| held == binding);
            }
            // An earlier binding of this control may have changed the preset.
            self.keep_patched();
            let controls = self.state.reach[index].controls.clone();
            let outcome = if rank(index).is_some() && rank(index) >= best && !controls.is_empty() {
                self.play_binding(binding, &controls, gesture, touch, &mut pickup).unwrap_or_else(Effect::Refused)
            } else {
                pickup = Pickup::apart(if let Touch::Move(hand) = touch { Some(hand) } else { None });
                match rank(index) {
                    _ if binding.mode == Mode::Off => Effect::Off,
                    Some(_) if controls.is_empty() => Effect::Rests(binding.target.clone()),
                    _ => Effect::Elsewhere(binding.bank, binding.shift),
                }
            };
            Arc::make_mut(&mut self.state.pickups)[index] = pickup;
            if let Effect::Refused(cause) = &outcome {
                self.complain(|_| format!("{} to {}: {cause}", binding.source, binding.target));
            }
            effect = effect.or(outcome);
        }
        effect
    }

    fn play_binding(
        &mut self,
        binding: &Binding,
        controls: &[Control],
        gesture: &Gesture,
        touch: Touch,
        pickup: &mut Pickup,
    ) -> Result<Effect, String> {
        let played = Effect::Played(binding.target.clone());
        if let (Some(MidiControl::Program(None)), Some(MidiControl::Program(Some(program)))) =
            (binding.source.midi_control(), gesture.source.midi_control())
        {
            return match (self.state.numbered(&binding.target, program), self.state.numbered(&binding.target, 0)) {
                (Some(control), _) => self.apply(control, Move::Press).map(|()| played),
                (None, Some(_)) => Err(format!("there is no number {}", u16::from(program) + 1)),
                (None, None) => self
                    .for_each(controls, 0.0, |it, control| it.apply(control, Move::Numbers(vec![program.into()])))
                    .map(|()| played),
            };
        }
        let is_key = !matches!(touch, Touch::Move(_) | Touch::Turn(_));
        match (self.state.mode_of(binding, controls[0], is_key), touch) {
            (_, Touch::Turn(clicks)) => self.turn(binding, controls, clicks, pickup)?,
            (Mode::Relative(encoding), Touch::Move(sent)) => {
                let clicks = match gesture.source.midi_control() {
                    Some(_) => encoding.clicks((sent * 127.0).round() as u8).into(),
                    // TouchOSC's encoders send 1 and 0 for the two ways; others send signed numbers.
                    None if sent == 0.0 => -1.0,
                    None => sent,
                };
                self.turn(binding, controls, clicks, pickup)?;
            }
            (Mode::Absolute, Touch::Move(hand)) => {
                return Ok(self.slide(binding, controls, hand, pickup).unwrap_or(played));
            }
            (_, Touch::Move(hand)) => {
                let before = std::mem::replace(pickup, Pickup::apart(Some(hand))).hand;
                if let Some(touch) = as_button(before, hand) {
                    self.push(binding, controls, touch)?;
                }
            }
            (_, touch) => self.push(binding, controls, touch)?,
        }
        Ok(played)
    }

    /// A pattern may reach values of several kinds, and need suit only one.
    fn for_each(
        &mut self,
        controls: &[Control],
        glide_seconds: f64,
        mut play: impl FnMut(&mut Self, Control) -> Result<(), String>,
    ) -> Result<(), String> {
        let outcomes =
            controls.iter().map(|&control| self.gliding(control, glide_seconds, |engine| play(engine, control)));
        outcomes.reduce(Result::or).unwrap_or(Ok(()))
    }

    /// Puts every control where the hand is, and notes where that left the first.
    fn put(&mut self, binding: &Binding, controls: &[Control], hand: f32) -> f32 {
        for &control in controls {
            let number = Travel::new(binding, self.state.param(control)).number(hand);
            self.gliding(control, binding.smoothing_seconds(false), |engine| engine.set(control, Value::splat(number)));
        }
        Travel::new(binding, self.state.param(controls[0])).hand(self.state.number(controls[0]))
    }

    /// Returns an effect if the fader has yet to pick its value up.
    fn slide(&mut self, binding: &Binding, controls: &[Control], hand: f32, pickup: &mut Pickup) -> Option<Effect> {
        let (travel, number) = (Travel::new(binding, self.state.param(controls[0])), self.state.number(controls[0]));
        let (takeover, knob) = (self.state.takeover_of(binding, controls[0]), travel.hand(number));
        if takeover == Takeover::Jump || pickup.catches(hand, knob) || travel.number(hand) == number {
            *pickup = Pickup::in_charge(hand, self.put(binding, controls, hand));
            return None;
        }
        let scaled = std::mem::replace(pickup, Pickup::apart(Some(hand))).scaled(hand, knob);
        if takeover == Takeover::Scale && scaled != knob {
            self.put(binding, controls, scaled);
            return None;
        }
        Some(Effect::Waits(binding.target.clone(), hand < knob))
    }

    /// An encoder has a position of its own while it is in charge, so that small turns add up to a whole notch.
    fn turn(
        &mut self,
        binding: &Binding,
        controls: &[Control],
        clicks: f32,
        pickup: &mut Pickup,
    ) -> Result<(), String> {
        let signed = if binding.invert { -clicks } else { clicks };
        if controls[0].is_trigger() {
            return if signed > 0.0 { self.apply(controls[0], Move::Press) } else { Ok(()) };
        }
        if let Some(step) = binding.step {
            let nudge = |engine: &mut Self, control| engine.nudge(binding, control, step * signed);
            return self.for_each(controls, binding.smoothing_seconds(false), nudge);
        }
        let travel = Travel::new(binding, self.state.param(controls[0]));
        let knob = travel.hand(self.state.number(controls[0]));
        let from = pickup.hand.filter(|_| pickup.is_in_charge(knob)).unwrap_or(knob);
        let hand = (from + clicks * travel.click()).clamp(0.0, 1.0);
        *pickup = Pickup::in_charge(hand, self.put(binding, controls, hand));
        Ok(())
    }

    /// Numbers stop at the ends of the range, unless they are already past one. Choices and banks go round.
    fn nudge(&mut self, binding: &Binding, control: Control, by: f32) -> Result<(), String> {
        let [low, mut high] = Travel::new(binding, self.state.param(control)).span();
        let is_bank = control == Control::Master(Master::Bank);
        if is_bank && binding.range.is_none() {
            high = self.state.bindings.iter().filter_map(|binding| binding.bank).fold(2, u8::max).into();
        }
        let goes_round = is_bank || !self.state.is_slider(control);
        let moved = self.state.value(control).map(|number| match number + by {
            next if goes_round => low + (next - low).round().rem_euclid(high - low + 1.0),
            next => next.clamp(low.min(number), high.max(number)),
        });
        self.set(control, moved);
        Ok(())
    }

    fn push(&mut self, binding: &Binding, controls: &[Control], touch: Touch) -> Result<(), String> {
        let force = match touch {
            Touch::Press(force) => force,
            Touch::Tap => 1.0,
            _ => return Ok(()),
        };
        // All that a pattern reaches goes the same way.
        let is_on = self.state.is_toggled(binding, controls[0]);
        let mode_of = |state: &State, control| match state.mode_of(binding, control, true) {
            Mode::Momentary | Mode::Velocity if touch == Touch::Tap => Mode::Toggle,
            mode => mode,
        };
        if matches!(mode_of(&self.state, controls[0]), Mode::Momentary | Mode::Velocity) {
            self.hold(binding, controls);
        }
        self.for_each(controls, binding.smoothing_seconds(true), |engine, control| {
            let (param, sign) = (engine.state.param(control), if binding.invert { -1.0 } else { 1.0 });
            let at = |hand| Value::splat(Travel::new(binding, param).number(hand));
            let value = match (mode_of(&engine.state, control), binding.step) {
                (Mode::Toggle, _) if is_on => at(0.0),
                (Mode::Toggle | Mode::Momentary | Mode::Set, _) => engine.state.on_value(binding, control)?,
                (Mode::Velocity | Mode::Absolute, _) => at(force),
                (Mode::Step, Some(step)) => return engine.nudge(binding, control, step * sign),
                (Mode::Step, None) if param.grain != Grain::Smooth => return engine.nudge(binding, control, sign),
                (Mode::Step, None) => {
                    engine.apply(control, Move::Step(Stride::Coarse, sign))?;
                    let [low, high] =
                        binding.range.map_or([f32::MIN, f32::MAX], |_| Travel::new(binding, param).span());
                    engine.state.value(control).map(|number| number.clamp(low, high))
                }
                _ => return engine.apply(control, Move::Press),
            };
            engine.set(control, value);
            Ok(())
        })
    }

    fn hold(&mut self, binding: &Binding, controls: &[Control]) {
        if self.is_held(binding) {
            return;
        }
        // Of two buttons on one value, the second must not put back the first one's doing.
        let at_rest = |control| {
            let address = self.state.address(control);
            let earlier = self.held.iter().flat_map(|hold| &hold.values).find(|(other, _)| *other == address);
            earlier.cloned().unwrap_or((address, self.state.value(control)))
        };
        let values = controls.iter().flat_map(|&control| self.state.moved_by(control)).map(at_rest).collect();
        self.held.push(Hold { binding: binding.clone(), values });
    }

    pub(super) fn is_held(&self, binding: &Binding) -> bool {
        self.held.iter().any(|hold| hold.binding == *binding)
    }

    /// Lets go of the chosen buttons, which puts their values back.
    pub(super) fn release(&mut self, is_chosen: impl Fn(&Binding) -> bool) {
        let released: Vec<_> = self.held.extract_if(.., |hold| is_chosen(&hold.binding)).collect();
        for Hold { binding, values } in released {
            for (address, value) in values {
                if let Some(control) = self.state.lookup(&address) {
                    self.gliding(control, binding.smoothing_seconds(true), |engine| engine.set(control, value));
                }
            }
        }
    }

    /// Before the preset is left. Buttons on the instrument's own controls, such as shift, stay down.
    pub(super) fn release_knobs(&mut self) {
        let is_knob = |(address, _): &(String, Value)| {
            use Control::*;
            matches!(self.state.lookup(address), Some(Knob(_) | Depth(_) | Bypass(_) | Solo(_)))
        };
        let on_knobs = self.held.iter().filter(|hold| hold.values.iter().any(is_knob));
        let bindings: Vec<Binding> = on_knobs.map(|hold| hold.binding.clone()).collect();
        self.release(|binding| bindings.contains(binding));
    }
}
