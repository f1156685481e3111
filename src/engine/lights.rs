//! Feedback to MIDI controllers: their lights, rings and motors.

use std::collections::HashMap;
use std::sync::Arc;

use super::feedback::{REST, Show};
use super::{Engine, Outgoing};
use crate::control::{Binding, Gesture, MidiControl, Source, Touch, midi};

/// How soon a copy of our own message counts as an echo of it. Just after a touch, it must be sooner than
/// a finger could strike the button again.
const ECHO_TIME: f64 = 0.15;
const ECHO_TIME_WHILE_PLAYED: f64 = 0.045;

#[derive(Clone, Copy)]
struct Light {
    /// What the device is believed to show.
    shown: Option<u16>,
    touched: f64,
    /// A value that may yet come back, and until when.
    echo: Option<(u16, f64)>,
}

const UNLIT: Light = Light { shown: None, touched: f64::MIN, echo: None };

#[derive(Default)]
pub(super) struct Lights {
    /// The ports that feedback can reach, each with the channel that it was last played on.
    outputs: HashMap<Arc<str>, u8>,
    /// By the control, with its port and channel.
    lights: HashMap<Source, Light>,
}

impl Lights {
    /// A port that has been away is painted afresh.
    pub fn set_outputs(&mut self, ports: Vec<Arc<str>>) {
        self.outputs.retain(|port, _| ports.contains(port));
        self.lights.retain(|source, _| source.port().is_some_and(|port| self.outputs.contains_key(port)));
        for port in ports.into_iter().filter(|port| !midi::is_loop(port)) {
            self.outputs.entry(port).or_insert(1);
        }
    }

    /// A device shows what the hand did, which may not be what came of it.
    pub fn touched(&mut self, source: &Source, now: f64) {
        if let Source::Midi { port: Some(port), channel: Some(channel), .. } = source
            && let Some(last) = self.outputs.get_mut(port)
        {
            *last = *channel;
            self.lights.insert(source.clone(), Light { touched: now, ..UNLIT });
        }
    }

    pub fn is_echo(&mut self, gesture: &Gesture, now: f64) -> bool {
        let top = f32::from(gesture.source.midi_control().map_or(0, MidiControl::top));
        let share = if let Touch::Move(share) | Touch::Press(share) = gesture.touch { share } else { 0.0 };
        let is_it = |(value, until): &mut (u16, f64)| now < *until && *value == (share * top).round() as u16;
        self.lights.get_mut(&gesture.source).and_then(|light| light.echo.take_if(is_it)).is_some()
    }

    /// A binding for any port lights the controls that have played it.
    fn controls_of(&self, binding: &Binding) -> Vec<Source> {
        match &binding.source {
            Source::Midi { port: Some(port), channel, control } => {
                let on = |&last: &u8| Source::Midi {
                    port: Some(port.clone()),
                    channel: channel.or(Some(last)),
                    control: *control,
                };
                self.outputs.get(port).map(on).into_iter().collect()
            }
            any @ Source::Midi { .. } => self.lights.keys().filter(|source| any.hears(source)).cloned().collect(),
            Source::Osc { .. } => Vec::new(),
        }
    }
}

impl Engine {
    /// Returns whether a control is still owed its value, once it has come to rest.
    pub(super) fn light_up(&mut self) -> bool {
        if self.lights.outputs.is_empty() {
            return false;
        }
        let (bindings, now, mut is_owed) = (self.state.bindings.clone(), self.now, false);
        let mut wanted: HashMap<Source, (&Binding, Show)> = HashMap::new();
        for (index, binding) in bindings.iter().enumerate().filter(|(_, binding)| binding.feedback) {
            for source in self.lights.controls_of(binding) {
                let entry = wanted.entry(source).or_insert((binding, Show::Nothing));
                if entry.1 == Show::Nothing {
                    *entry = (binding, self.show(index));
                }
            }
        }
        // A light that no longer has a binding goes out.
        for (source, light) in self.lights.lights.extract_if(|source, _| !wanted.contains_key(source)) {
            if let (
                Source::Midi { port: Some(port), channel: Some(on), control: key @ MidiControl::Note(_) },
                Some(1..),
            ) = (source, light.shown)
            {
                self.outgoing.extend(messages(&port, on, key, 0));
            }
        }
        for (source, (binding, show)) in wanted {
            let Source::Midi { port: Some(port), channel: Some(channel), control } = source.clone() else { continue };
            let light = self.lights.lights.entry(source).or_insert(UNLIT);
            let control = match (control, binding.led_number) {
                (MidiControl::Note(_), Some(number)) => MidiControl::Note(number),
                (_, Some(number)) => MidiControl::Cc(number),
                (control, None) => control,
            };
            let [off, on] = binding.led.map_or([0, control.top()], |ends| ends.map(u16::from)).map(f32::from);
            let value = match show {
                Show::Position(_) if now < light.touched + REST => {
                    is_owed = true;
                    continue;
                }
                Show::Position(share) => (off + (on - off) * share).round() as u16,
                Show::Lamp(is_lit) => (if is_lit { on } else { off }) as u16,
                Show::Nothing => 0,
            };
            if light.shown.replace(value) != Some(value) {
                let time = if now < light.touched + 1.0 { ECHO_TIME_WHILE_PLAYED } else { ECHO_TIME };
                light.echo = Some((value, now + time));
                self.outgoing.extend(messages(&port, binding.led_channel.unwrap_or(channel), control, value));
            }
        }
        is_owed
    }
}

fn messages(port: &Arc<str>, channel: u8, control: MidiControl, value: u16) -> impl Iterator<Item = Outgoing> {
    midi::encode(channel, control, value)
        .into_iter()
        .filter_map(|bytes| midi::Message::new(port, &bytes))
        .map(Outgoing::Midi)
}
