//! What MIDI messages mean, and ports that come and go.

use std::sync::Arc;

use super::{Effect, Engine, Sent, Tone};
use crate::control::midi::{Decoded, Message, Ports};
use crate::control::{Binding, ClockMessage, Gesture, Pickup, Source, Touch};

impl Engine {
    /// `at` is when the message arrived, which may be a little before it is handled.
    pub(super) fn receive_midi(&mut self, message: &Message, at: f64) {
        self.state.messages_heard += 1;
        let bindings = &self.state.bindings;
        let is_paired = |wide: &Source| bindings.iter().any(|binding| binding.source.hears(wide));
        for decoded in self.decoder.decode(message, at, is_paired) {
            self.take_decoded(decoded, at);
        }
    }

    pub(super) fn take_decoded(&mut self, decoded: Decoded, at: f64) {
        match decoded {
            Decoded::Gesture(gesture) => self.take_gesture(gesture, at, true),
            Decoded::Part(gesture) => self.take_gesture(gesture, at, false),
            Decoded::Clock(port, message) => self.follow_clock(&port, message, at),
            Decoded::Lost(port) => {
                self.let_go_of(&port);
                self.say(Tone::Warning, format!("MIDI input {port} has fallen silent"));
            }
        }
    }

    fn take_gesture(&mut self, gesture: Gesture, at: f64, may_teach: bool) {
        let is_echo = self.lights.is_echo(&gesture, self.now);
        // A real release that is taken for an echo would leave its button stuck.
        if is_echo && !matches!(gesture.touch, Touch::Release | Touch::Move(0.0)) {
            return self.note(Sent::Midi(gesture), Effect::Ignored("an echo of feedback"));
        }
        let taught = if may_teach && !is_echo { self.teach(&gesture, at) } else { None };
        let effect = taught.unwrap_or_else(|| self.follow(&gesture));
        if effect != Effect::Unbound && !is_echo {
            self.lights.touched(&gesture.source, self.now);
        }
        if may_teach || effect != Effect::Unbound {
            self.note(Sent::Midi(gesture), effect);
        }
    }

    /// Clock, start, stop, continue and song position, each with the time of its arrival.
    fn follow_clock(&mut self, port: &Arc<str>, message: ClockMessage, at: f64) {
        let name = match message {
            ClockMessage::Tick => "clock",
            ClockMessage::Start => "start",
            ClockMessage::Continue => "continue",
            ClockMessage::Stop => "stop",
            ClockMessage::SongPosition(_) => "song position",
        };
        self.hear_clock(port, message, at);
        // Ticks are shown now and then, so that they do not keep the terminal drawing.
        if message == ClockMessage::Tick && at < self.clock_noted + 2.0 {
            return;
        }
        self.clock_noted = at;
        self.note(Sent::Other(port.to_string(), name), Effect::Done("transport"));
    }

    pub(super) fn ports_changed(&mut self, ports: Ports) {
        let after = ports.clone().unwrap_or_default();
        let before =
            std::mem::replace(&mut Arc::make_mut(&mut self.state.devices).midi_ports, ports).unwrap_or_default();
        for port in before.iter().filter(|port| !after.contains(port)) {
            self.let_go_of(port);
            self.say(Tone::Warning, format!("MIDI input {port} is gone"));
        }
        self.gather_bindings();
        for port in after.iter().filter(|port| !before.contains(port)) {
            let has_profile = self.state.profile_of(port).map(|name| format!(", and plays as a {name}"));
            self.say(Tone::Plain, format!("MIDI input {port} is connected{}", has_profile.unwrap_or_default()));
        }
    }

    /// Its buttons come up, and its faders may be anywhere when it returns.
    fn let_go_of(&mut self, port: &str) {
        let is_its = |binding: &Binding| {
            binding.source.midi_control().is_some() && binding.source.port().is_none_or(|bound| bound == port)
        };
        self.release(is_its);
        self.decoder.forget(port);
        let pickups = Arc::make_mut(&mut self.state.pickups).iter_mut().zip(self.state.bindings.iter());
        pickups.filter(|(_, binding)| is_its(binding)).for_each(|(pickup, _)| *pickup = Pickup::default());
    }
}

impl super::State {
    /// The name of the profile that a port plays by.
    pub fn profile_of(&self, port: &str) -> Option<&str> {
        self.bindings.iter().filter(|binding| binding.source.port() == Some(port)).find_map(|it| it.profile.as_deref())
    }
}
