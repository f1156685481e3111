//! A tempo that is tapped.

use std::collections::VecDeque;

/// The latest run of taps.
#[derive(Debug, Default)]
pub struct Taps(VecDeque<f64>);

impl Taps {
    const AVERAGED: usize = 8;
    /// A longer pause starts a new run.
    const LONGEST_GAP: f64 = 2.0;
    /// A shorter gap is a bouncing contact or a held key.
    const SHORTEST_GAP: f64 = 0.15;

    /// The tempo tapped so far, from the second tap on.
    pub fn tap(&mut self, now: f64) -> Option<f64> {
        if self.0.back().is_some_and(|last| !(Self::SHORTEST_GAP..Self::LONGEST_GAP).contains(&(now - last))) {
            self.0.clear();
        }
        if self.0.len() == Self::AVERAGED {
            self.0.pop_front();
        }
        self.0.push_back(now);
        let beats = self.0.len() - 1;
        (beats > 0).then(|| (600.0 * beats as f64 / (now - self.0[0])).round() / 10.0)
    }
}
