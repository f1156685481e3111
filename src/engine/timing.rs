//! The tempo from a hand, from MIDI clock or from the sound; and the sound itself.

use std::sync::Arc;

use super::{Engine, Master, Tone};
use crate::control::audio::{Heard, Input, News, Request};
use crate::control::{Clock, ClockMessage, Taps};
use crate::ops::signal::Sound;
use crate::plan::BEATS_PER_BAR;

const NUDGE: f64 = 1.0 / 32.0 / BEATS_PER_BAR;
/// How much of the gap to the beat that is heard is closed at each guess.
const TRUST: f64 = 0.5;
/// A source that has said nothing for this many seconds is shown as lost.
const LOST: f64 = 2.0;

#[derive(Clone, Debug, Default)]
pub struct Listening {
    pub input: Option<Input>,
    /// Its full name, or why it cannot be heard; `None` while it opens.
    pub opened: Option<Result<String, String>>,
    /// `None` until they have been asked for and found.
    pub devices: Option<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Timing {
    taps: Taps,
    clock: Clock,
    /// The one port whose clock is followed.
    clock_port: Option<Arc<str>>,
    /// The analysis counts onsets from each opening; signals see one count that only climbs.
    onsets: [u32; 5],
    requests: Vec<Request>,
}

impl super::State {
    /// Hands the signals what they run on from now.
    pub(super) fn surround(&mut self) {
        let is_held = self.is_stopped || self.masters.is_on(Master::Freeze);
        let surroundings = &mut self.motion.surroundings;
        (surroundings.bpm, surroundings.shift) = (self.tempo.bpm(), self.tempo.picture_shift());
        surroundings.speed = if is_held { 0.0 } else { self.masters.get(Master::Speed).into() };
    }

    pub(super) fn run_signals(&mut self, now: f64) {
        self.motion.advance(&self.set[self.playing].played().knobs, self.tempo.bars(now));
    }

    /// Whether MIDI clock or the sound, if that is the source, is giving a tempo now.
    pub fn is_following(&self, now: f64) -> bool {
        self.followed_at.is_some_and(|at| now - at < LOST)
    }
}

impl Engine {
    /// What the audio thread is to do, since the last call.
    pub fn take_audio_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.timing.requests)
    }

    /// A tempo that is set by hand takes over from MIDI clock or the sound: the last move wins.
    pub(super) fn set_bpm(&mut self, bpm: f64) {
        self.state.tempo.set_bpm(bpm, self.now);
        if self.state.masters.is_on(Master::Source) {
            self.state.masters.set(Master::Source, 0.0);
            self.change_source();
            self.say(Tone::Plain, "The tempo is set by hand again");
        }
    }

    pub(super) fn tap(&mut self) {
        if let Some(bpm) = self.timing.taps.tap(self.now) {
            self.set_bpm(bpm);
            self.state.tempo.align(self.now, 1.0, self.now);
        }
    }

    pub(super) fn resync(&mut self) {
        self.state.tempo.resync(self.now);
        self.timing.clock = Clock::default();
        self.state.is_stopped = false;
    }

    pub(super) fn nudge_beat(&mut self, sign: f64) {
        self.state.tempo.nudge(NUDGE.copysign(sign), self.now);
        self.timing.clock.nudge(NUDGE.copysign(sign));
    }

    pub(super) fn change_source(&mut self) {
        (self.state.is_stopped, self.state.followed_at) = (false, None);
        if self.state.masters.option(Master::Source) == "audio" && self.state.listening.input.is_none() {
            self.say(Tone::Warning, "Choose an audio input for the tempo to follow");
        }
    }

    /// Takes a message that was sent at the time `at`. The clock is counted whatever the source, so
    /// that the place in the song is known when it is chosen.
    pub(super) fn hear_clock(&mut self, port: &Arc<str>, message: ClockMessage, at: f64) {
        let is_source = self.state.masters.option(Master::Source) == "midi";
        if self.timing.clock_port.as_ref() != Some(port) {
            if self.timing.clock.is_ticking(at) {
                return;
            }
            let is_first = self.timing.clock_port.replace(port.clone()).is_none();
            self.timing.clock = Clock::default();
            if is_first && !is_source {
                self.say(Tone::Plain, format!("{port} sends MIDI clock; set the tempo's source to midi to follow it"));
            }
        }
        let mut tempo = self.state.tempo;
        self.timing.clock.hear(message, at, &mut tempo, self.now);
        if is_source {
            let is_stopped = self.timing.clock.is_stopped();
            self.state.revision +=
                u64::from(tempo.bpm() != self.state.tempo.bpm() || is_stopped != self.state.is_stopped);
            (self.state.tempo, self.state.is_stopped, self.state.followed_at) = (tempo, is_stopped, Some(self.now));
        }
    }

    pub(super) fn request_audio(&mut self, request: Request) {
        if let Request::Listen(input) = &request {
            let listening = Arc::make_mut(&mut self.state.listening);
            (listening.input, listening.opened) = (input.clone(), None);
            self.fall_silent();
        }
        self.timing.requests.retain(|earlier| std::mem::discriminant(earlier) != std::mem::discriminant(&request));
        self.timing.requests.push(request);
    }

    fn fall_silent(&mut self) {
        let sound = &mut self.state.motion.surroundings.sound;
        *sound = Sound { onsets: sound.onsets, ..Sound::default() };
    }

    pub(super) fn hear_audio(&mut self, news: News) {
        match news {
            News::Devices(names) => Arc::make_mut(&mut self.state.listening).devices = Some(names),
            _ if self.state.listening.input.is_none() => {}
            News::Opened(opened) => {
                Arc::make_mut(&mut self.state.listening).opened = Some(opened.clone());
                self.timing.onsets = self.state.motion.surroundings.sound.onsets;
                self.fall_silent();
                match opened {
                    Ok(name) => self.say(Tone::Plain, format!("Listening to {name}")),
                    Err(cause) => self.say(Tone::Warning, format!("No sound: {cause}")),
                }
            }
            News::Heard(Heard { sound, beat }, at) => {
                let onsets = std::array::from_fn(|band| sound.onsets[band].wrapping_add(self.timing.onsets[band]));
                let before = std::mem::replace(&mut self.state.motion.surroundings.sound, Sound { onsets, ..sound });
                self.state.revision += u64::from(before.levels[0] == 0.0 || beat.is_some());
                if let Some(beat) = beat.filter(|_| self.state.masters.option(Master::Source) == "audio") {
                    self.state.tempo.set_bpm(beat.bpm, self.now);
                    self.state.tempo.align(at - beat.ago, TRUST, self.now);
                    self.state.followed_at = Some(self.now);
                }
            }
        }
    }
}
