//! Finds the tempo and the beat in the last seconds of onset strength.
//!
//! Autocorrelation proposes a period. A comb of that period finds the phase, and a line through
//! the peaks under its teeth gives both precisely.

use std::collections::VecDeque;

use crate::control::tempo::{fit_line, steadied};

/// Music outside this is followed at half or twice its tempo.
const BPM: std::ops::Range<f64> = 70.0..185.0;
/// Of two tempos that fit, the one nearer to this wins.
const LIKELIEST_BPM: f64 = 128.0;
const KEPT_HOPS: usize = 800;
const FEWEST_HOPS: usize = 400;
const HOPS_BETWEEN_GUESSES: usize = 50;
/// The mean correlation at a beat's multiples below which there is no beat to speak of.
const CLEAR: f64 = 0.2;

#[derive(Clone, Copy, Debug)]
pub struct Beat {
    pub bpm: f64,
    /// Seconds since a beat.
    pub ago: f64,
}

pub struct Tracker {
    hop_seconds: f64,
    /// The newest first.
    strengths: VecDeque<f64>,
    hops: usize,
    /// The last guess, which the next must bear out, and the last tempo that was given out.
    guessed: Option<f64>,
    bpm: f64,
}

impl Tracker {
    pub fn new(hop_seconds: f64) -> Self {
        Self { hop_seconds, strengths: VecDeque::new(), hops: 0, guessed: None, bpm: 0.0 }
    }

    pub fn hear(&mut self, strength: f32) -> Option<Beat> {
        self.strengths.truncate(KEPT_HOPS - 1);
        self.strengths.push_front(strength.into());
        self.hops += 1;
        if self.strengths.len() < FEWEST_HOPS || !self.hops.is_multiple_of(HOPS_BETWEEN_GUESSES) {
            return None;
        }
        // Smoothed, so that a beat that falls between two hops counts as much as one that falls on one.
        let raw = self.strengths.make_contiguous();
        let smooth: Vec<f64> = (0..raw.len())
            .map(|age| 2.0 * raw[age] + raw[age.saturating_sub(1)] + raw.get(age + 1).unwrap_or(&0.0))
            .collect();
        let guess = self.period(&smooth).and_then(|period| through_peaks(&smooth, period));
        let bpm = guess.map(|(period, _)| 60.0 / (period * self.hop_seconds));
        let before = std::mem::replace(&mut self.guessed, bpm);
        let (bpm, (_, ago)) =
            (bpm.filter(|bpm| before.is_some_and(|before| (bpm / before - 1.0).abs() < 0.01))?, guess?);
        self.bpm = steadied(bpm, self.bpm);
        Some(Beat { bpm: self.bpm, ago: ago * self.hop_seconds })
    }

    /// In hops.
    fn period(&self, strengths: &[f64]) -> Option<f64> {
        let mean = strengths.iter().sum::<f64>() / strengths.len() as f64;
        let centred: Vec<f64> = strengths.iter().map(|strength| strength - mean).collect();
        let at_lag = |lag: usize| centred.iter().zip(&centred[lag..]).map(|(a, b)| a * b).sum::<f64>();
        let correlations: Vec<f64> = (0..centred.len().min(FEWEST_HOPS)).map(at_lag).collect();
        let period_of = |bpm: f64| 60.0 / bpm / self.hop_seconds;
        let fit = |bpm| {
            let multiples = (1..=4).map(|beats| between(&correlations, f64::from(beats) * period_of(bpm)));
            multiples.sum::<f64>() / 4.0 / correlations[0].max(1e-3)
        };
        let score = |&bpm: &f64| {
            let loyalty = if (bpm / self.bpm - 1.0).abs() < 0.03 { 1.2 } else { 1.0 };
            fit(bpm) * loyalty * (-0.6 * (bpm / LIKELIEST_BPM).log2().powi(2)).exp()
        };
        let candidates = (0..).map(|step| BPM.start + 0.1 * f64::from(step)).take_while(|bpm| BPM.contains(bpm));
        let best = candidates.max_by(|a, b| score(a).total_cmp(&score(b)))?;
        (fit(best) > CLEAR).then(|| period_of(best))
    }
}

fn between(values: &[f64], at: f64) -> f64 {
    let value = |index: usize| values.get(index).copied().unwrap_or(0.0);
    value(at as usize) * (1.0 - at.fract()) + value(at as usize + 1) * at.fract()
}

/// The exact period near `period`, and the age of the latest beat.
fn through_peaks(strengths: &[f64], period: f64) -> Option<(f64, f64)> {
    const REACH: usize = 3;
    let teeth = |first: usize| {
        let ages = (0..).map(move |beat| (first as f64 + f64::from(beat) * period).round() as usize);
        ages.take_while(|age| age + REACH + 1 < strengths.len())
    };
    let comb = |&first: &usize| teeth(first).map(|age| strengths[age]).sum::<f64>();
    let first = (REACH + 1..=REACH + 1 + period as usize).max_by(|a, b| comb(a).total_cmp(&comb(b)))?;
    let usual = comb(&first) / teeth(first).count() as f64;
    let peak = |(beat, tooth): (usize, usize)| {
        let age = (tooth - REACH..=tooth + REACH).max_by(|&a, &b| strengths[a].total_cmp(&strengths[b]))?;
        let [newer, top, older] = [age - 1, age, age + 1].map(|age| strengths[age]);
        // The top of the parabola through the three.
        let offset = (0.5 * (older - newer) / (2.0 * top - newer - older).max(1e-9)).clamp(-0.5, 0.5);
        (top > 0.4 * usual).then_some((beat as f64, age as f64 + offset))
    };
    let peaks: Vec<(f64, f64)> = teeth(first).enumerate().filter_map(peak).collect();
    // Without a recent beat the music has paused, and the tempo had best run on by itself.
    let is_enough = peaks.len() >= 4 && peaks[0].0 < 2.0;
    fit_line(peaks.into_iter()).filter(|_| is_enough)
}
