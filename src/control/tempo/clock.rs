//! Follows MIDI clock: the count of ticks gives the position, and a line fitted through them the tempo.

use std::collections::VecDeque;

use super::{Tempo, fit_line, steadied};
use crate::control::ClockMessage;
use crate::plan::BEATS_PER_BAR;

const TICKS_PER_BEAT: f64 = 24.0;
const TICKS_PER_BAR: f64 = TICKS_PER_BEAT * BEATS_PER_BAR;
/// Two bars of ticks bring 2 ms of jitter down to a hundredth of a beat a minute.
const FITTED: usize = 192;
/// The fewest ticks that give a tempo, and all that are kept when it changes at a stroke.
const FEWEST: usize = 12;
/// After this many seconds without a tick, the clock has gone.
const SILENCE: f64 = 0.5;

#[derive(Debug, Default)]
pub struct Clock {
    /// When the latest ticks came.
    ticks: VecDeque<f64>,
    /// The number of the next tick from the top of the song, if the sender has said or ticks have been counted.
    next: Option<f64>,
    /// The next tick sets the position outright.
    is_located: bool,
    is_stopped: bool,
}

impl Clock {
    /// Whether the sender has stopped its song. Mere silence is not a stop.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    pub fn is_ticking(&self, now: f64) -> bool {
        self.ticks.back().is_some_and(|last| now - last < SILENCE)
    }

    /// Takes a message that was sent at the time `at`.
    pub fn hear(&mut self, message: ClockMessage, at: f64, tempo: &mut Tempo, now: f64) {
        match message {
            ClockMessage::Tick => self.tick(at, tempo, now),
            ClockMessage::Start => (self.next, self.is_located, self.is_stopped) = (Some(0.0), true, false),
            ClockMessage::Continue => (self.is_located, self.is_stopped) = (true, false),
            ClockMessage::Stop => self.is_stopped = true,
            ClockMessage::SongPosition(place) => (self.next, self.is_located) = (Some(6.0 * f64::from(place)), true),
        }
    }

    fn tick(&mut self, at: f64, tempo: &mut Tempo, now: f64) {
        if !self.is_ticking(at) {
            self.ticks.clear();
            // Ticks were lost, so the count goes on from where the tempo has run to.
            self.next.take_if(|_| !self.is_located && !self.is_stopped);
        }
        if self.ticks.len() == FITTED {
            self.ticks.pop_front();
        }
        self.ticks.push_back(at);
        let mut line = self.line();
        if line.is_some_and(|(period, due)| (at - due).abs() > period) {
            self.ticks.drain(..self.ticks.len() - FEWEST);
            line = self.line();
        }
        if let Some((period, _)) = line {
            tempo.set_bpm(steadied(60.0 / TICKS_PER_BEAT / period, tempo.bpm).clamp(1.0, 1000.0), now);
        }
        if self.is_stopped {
            return;
        }

        let since_tick = (now - line.map_or(at, |(_, due)| due)) * tempo.bars_per_second();
        let count = self.next.unwrap_or_else(|| ((tempo.position(now) - since_tick) * TICKS_PER_BAR).round());
        let position = count / TICKS_PER_BAR + since_tick;
        self.next = Some(count + 1.0);
        if std::mem::take(&mut self.is_located) {
            tempo.locate(position, now);
        } else {
            let gap = position - tempo.position(now);
            // The position may leap forwards, but waits for a clock that has fallen behind.
            let gap = gap.max(-0.5 * tempo.bars_per_second() * super::GLIDE_SECONDS);
            tempo.nudge(gap - tempo.glide_left(now), now);
        }
    }

    /// Moves the count by so many bars, so that a nudge outlasts the next tick.
    pub fn nudge(&mut self, bars: f64) {
        self.next = self.next.map(|next| next + bars * TICKS_PER_BAR);
    }

    /// The seconds between ticks, and when the latest would have come without jitter.
    fn line(&self) -> Option<(f64, f64)> {
        let points = self.ticks.iter().rev().enumerate().map(|(age, &at)| (-(age as f64), at));
        (self.ticks.len() >= FEWEST).then(|| fit_line(points)).flatten().filter(|&(period, _)| period > 0.0)
    }
}
