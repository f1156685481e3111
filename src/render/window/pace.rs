//! When frames are due, and how they kept to that.

use std::thread;
use std::time::{Duration, Instant};

use crate::engine::{Command, Link, Pacing, Report};

/// Frames are reported for this long at a time.
const PERIOD: Duration = Duration::from_millis(500);
/// A frame that follows the last by this many times its due has missed its turn on the display.
const LATE: f32 = 1.5;

pub struct Pace {
    due: Instant,
    counted_since: Instant,
    frames: u16,
    last_shown: Option<Instant>,
    pacing: Pacing,
}

impl Pace {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { due: now, counted_since: now, frames: 0, last_shown: None, pacing: Pacing::default() }
    }

    /// Frames that were missed are not made up for.
    pub fn wait(&mut self, frame_time: Duration, link: &Link) {
        thread::sleep(self.due.saturating_duration_since(Instant::now()));
        self.due = (self.due + frame_time).max(Instant::now());
        if self.counted_since.elapsed() >= PERIOD {
            let rate = f32::from(self.frames) / self.counted_since.elapsed().as_secs_f32();
            link.offer(Command::Report(Report::FramesPerSecond(rate)));
            if self.frames > 0 {
                link.offer(Command::Report(Report::Pacing(std::mem::take(&mut self.pacing))));
            }
            (self.counted_since, self.frames) = (Instant::now(), 0);
        }
    }

    /// A hidden window's frames are not late.
    pub fn skip(&mut self) {
        self.last_shown = None;
    }

    /// A frame took so many `seconds` to draw, of its `budget`, at this `scale`.
    pub fn shown(&mut self, seconds: f32, budget: f32, scale: f32) {
        let gap = self.last_shown.replace(Instant::now()).map_or(0.0, |last| last.elapsed().as_secs_f32());
        let Pacing { slowest, late, .. } = self.pacing;
        self.pacing =
            Pacing { slowest: slowest.max(seconds), budget, late: late + u32::from(gap > LATE * budget), scale };
        self.frames += 1;
    }
}
