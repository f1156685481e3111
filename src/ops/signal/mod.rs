//! Signals: numbers that move with the beat or the sound, for `[[modulate]]` to add to knobs.

mod audio;
mod envelope;
mod lfo;
mod remap;

use std::ops::Range;

pub use audio::{AUDIO, Band, Sound};
pub use envelope::ENVELOPE;
pub use lfo::LFO;
pub use remap::REMAP;

use super::Args;

#[derive(Debug)]
pub struct Signal {
    /// Its memory on first being played, at this position in bars and with this input.
    pub start: fn(Args, f64, f64) -> Memory,
    pub run: fn(Args, &mut Memory, &Passage),
    /// The output, given the input.
    pub value: fn(Args, &Memory, f64) -> f64,
    /// Whether `run` is right only for a short passage.
    pub needs_steps: fn(Args) -> bool,
}

/// What a signal keeps from one moment to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Memory {
    /// For an LFO, how many cycles it has run.
    pub level: f64,
    /// How hard it was last struck.
    pub force: f64,
    pub is_rising: bool,
    pub is_held: bool,
    /// The count of onsets that it has answered; `None` until it has heard any count.
    onsets: Option<[u32; Band::ALL.len()]>,
}

/// A stretch of time that signals run through.
pub struct Passage<'a> {
    /// Where it lies in the music, in bars.
    pub position: Range<f64>,
    pub seconds: f64,
    /// Multiplies the rate of every LFO.
    pub speed: f64,
    /// Whether this signal's rate is a knob's, and so can have a place on the beat.
    pub is_steady: bool,
    pub sound: &'a Sound,
    pub input: f64,
}

impl Memory {
    /// Starts an attack from wherever the level is.
    pub fn strike(&mut self, force: f64) {
        (self.force, self.is_rising) = (force, true);
    }

    /// Holds it like a key, or lets go if `force` is zero. Pressing harder is not a new strike.
    pub fn hold(&mut self, force: f64) {
        match (self.is_held, force > 0.0) {
            (false, true) => self.strike(force),
            (true, true) => self.force = force,
            (_, false) => {}
        }
        self.is_held = force > 0.0;
    }

    fn hears_onset(&mut self, sound: &Sound, band: Band) -> bool {
        self.onsets.replace(sound.onsets).is_some_and(|before| before[band as usize] != sound.onsets[band as usize])
    }

    /// Closes in on `goal`, and has come within 5% of it after `time` seconds.
    fn approach(&mut self, goal: f64, seconds: f64, time: f32) {
        let left = if time > 0.0 { (-3.0 * seconds / f64::from(time)).exp() } else { 0.0 };
        let gap = (self.level - goal) * left;
        self.level = goal + if gap.abs() < 1e-7 { 0.0 } else { gap };
    }
}

/// Bends 0 to 1 towards its bottom or its top. A bias of a half leaves it straight.
fn lean(share: f64, bias: f32) -> f64 {
    share / ((1.0 / f64::from(bias) - 2.0) * (1.0 - share) + 1.0)
}
