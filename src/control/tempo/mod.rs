//! Musical time. All clock readings are in seconds.
//!
//! The bars that have passed only ever climb, and signals run on them. The position in the music is
//! those bars plus a shift, which may leap; signals then ease onto it. So nothing here makes a jump.

mod clock;
mod taps;

pub use clock::Clock;
pub use taps::Taps;

use crate::plan::{BEATS_PER_BAR, DEFAULT_BPM};

/// The time constant with which a small correction is worked in.
const GLIDE_SECONDS: f64 = 0.25;

/// A tempo, and the moment from which it counts.
#[derive(Clone, Copy, Debug)]
pub struct Tempo {
    bpm: f64,
    since: f64,
    bars_then: f64,
    /// Bars to be gained, by running a little faster for a while.
    glide: f64,
    shift: f64,
    /// How far the picture runs ahead of the beat, to make up for the projector's delay.
    pub offset: f64,
}

impl Default for Tempo {
    fn default() -> Self {
        Self { bpm: DEFAULT_BPM, since: 0.0, bars_then: 0.0, glide: 0.0, shift: 0.0, offset: 0.0 }
    }
}

impl Tempo {
    /// A tempo that is at `bars` now, with this [`Self::picture_shift`].
    pub fn resumed(bpm: f64, bars: f64, picture_shift: f64, offset: f64, now: f64) -> Self {
        let tempo = Self { bpm, since: now, bars_then: bars, glide: 0.0, shift: 0.0, offset };
        Self { shift: picture_shift - tempo.picture_shift(), ..tempo }
    }

    pub fn bpm(&self) -> f64 {
        self.bpm
    }

    /// The bars that have passed.
    pub fn bars(&self, now: f64) -> f64 {
        self.bars_then + (now - self.since) * self.bars_per_second() + self.glide - self.glide_left(now)
    }

    /// Where the music is, in bars.
    pub fn position(&self, now: f64) -> f64 {
        self.bars(now) + self.shift
    }

    /// From [`Self::bars`] to the position that the picture shows.
    pub fn picture_shift(&self) -> f64 {
        self.shift + self.offset * self.bars_per_second()
    }

    /// Which beat of the bar it is, from 0.
    pub fn beat(&self, now: f64) -> usize {
        (self.position(now).rem_euclid(1.0) * BEATS_PER_BAR) as usize
    }

    pub fn seconds_to_next_beat(&self, now: f64) -> f64 {
        (1.0 - (self.position(now) * BEATS_PER_BAR).rem_euclid(1.0)) * 60.0 / self.bpm
    }

    /// Changes the speed from `now` on, leaving the position where it is.
    pub fn set_bpm(&mut self, bpm: f64, now: f64) {
        let pending = self.glide_left(now);
        *self = Self { bpm, since: now, bars_then: self.bars(now), glide: 0.0, ..*self };
        self.nudge(pending, now);
    }

    /// Gains so many bars, or loses them, without ever running backwards.
    pub fn nudge(&mut self, bars: f64, now: f64) {
        let wanted = self.glide_left(now) + bars;
        let most = 0.5 * self.bars_per_second() * GLIDE_SECONDS;
        let glide = wanted.clamp(-most, most);
        *self = Self { since: now, bars_then: self.bars(now), glide, shift: self.shift + wanted - glide, ..*self };
    }

    /// Makes `now` this position in the music.
    pub fn locate(&mut self, position: f64, now: f64) {
        let bars = self.bars(now);
        *self = Self { since: now, bars_then: bars, glide: 0.0, shift: position - bars, ..*self };
    }

    /// Makes `now` the first beat of the nearest bar.
    pub fn resync(&mut self, now: f64) {
        self.locate(self.position(now).round(), now);
    }

    /// Goes this share of the way to having a beat fall at the time `beat`.
    pub fn align(&mut self, beat: f64, share: f64, now: f64) {
        let aim = self.position(now) + self.glide_left(now) - (now - beat) * self.bars_per_second();
        let beats = aim * BEATS_PER_BAR;
        self.nudge(share * (beats.round() - beats) / BEATS_PER_BAR, now);
    }

    fn bars_per_second(&self) -> f64 {
        self.bpm / 60.0 / BEATS_PER_BAR
    }

    fn glide_left(&self, now: f64) -> f64 {
        self.glide * ((self.since - now).min(0.0) / GLIDE_SECONDS).exp()
    }
}

/// A measured tempo to a tenth, which stays as `shown` until the measure has clearly left it.
pub(super) fn steadied(measured: f64, shown: f64) -> f64 {
    if (measured - shown).abs() < 0.075 { shown } else { (measured * 10.0).round() / 10.0 }
}

/// The slope of the straight line that best fits the points, and its height at zero.
pub(super) fn fit_line(points: impl Iterator<Item = (f64, f64)> + Clone) -> Option<(f64, f64)> {
    let mean = |of: &dyn Fn((f64, f64)) -> f64| points.clone().map(of).sum::<f64>() / points.clone().count() as f64;
    let (mean_x, mean_y) = (mean(&|(x, _)| x), mean(&|(_, y)| y));
    let slope = mean(&|(x, y)| (x - mean_x) * (y - mean_y)) / mean(&|(x, _)| (x - mean_x).powi(2));
    slope.is_finite().then_some((slope, mean_y - slope * mean_x))
}
