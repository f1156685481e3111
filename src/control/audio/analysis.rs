//! From samples to the level of each band and the onsets in it, a hundred times a second.

use std::collections::VecDeque;
use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use realfft::num_complex::Complex32;
use realfft::{RealFftPlanner, RealToComplex};

use super::beat::{Beat, Tracker};
use crate::ops::signal::{Band, Sound};

const RATES: Range<u32> = 8000..384_001;
const HOPS_PER_SECOND: u32 = 100;
/// Long enough to tell a kick drum from a bass line's overtones.
const WINDOW_HOPS: usize = 4;
/// How long before the end of its window a sound starts, on average, when its rise is steepest.
const ONSET_DELAY: f64 = 0.016;

/// -60 dB. Anything quieter is hum and hiss, which automatic gain must not turn into a show.
const SILENT: f32 = 1e-3;
/// Automatic gain treats no peak as lower than this, or than a share of the whole sound's.
const LOWEST_PEAK: f32 = 0.01;
const LOWEST_SHARE: f32 = 0.05;
/// A peak halves in about seven seconds, so a breakdown stays quieter than the drop for a while.
const PEAK_KEPT: f32 = 0.999;
/// A band's onsets are at least this many hops apart.
const ONSET_GAP: u32 = 8;

/// What one call of [`Analyser::hear`] found.
#[derive(Clone, Copy, Debug)]
pub struct Heard {
    pub sound: Sound,
    /// Now and then, while there is a clear one.
    pub beat: Option<Beat>,
}

#[derive(Default)]
struct Listener {
    bins: Range<usize>,
    peak: f32,
    /// The mean of recent rises, which an onset must stand out from.
    usual_rise: f32,
    hops_since_onset: u32,
}

pub struct Analyser {
    rate: u32,
    hop: usize,
    samples: VecDeque<f32>,
    window: Vec<f32>,
    fft: Arc<dyn RealToComplex<f32>>,
    spectrum: Vec<Complex32>,
    /// Each bin's recent greatest magnitude. A steady low note wobbles from hop to hop, but stays under it.
    held: Vec<f32>,
    listeners: [Listener; Band::ALL.len()],
    tracker: Tracker,
    sound: Sound,
}

impl Analyser {
    pub fn new(rate: u32) -> Result<Self, String> {
        if !RATES.contains(&rate) {
            return Err(format!("the sample rate must be from {} to {} Hz, not {rate}", RATES.start, RATES.end - 1));
        }
        let hop = (rate / HOPS_PER_SECOND) as usize;
        let length = hop * WINDOW_HOPS;
        let fft = RealFftPlanner::new().plan_fft_forward(length);
        let spectrum = fft.make_output_vec();
        // Hann's window, scaled so that the squares of the bins add up to the mean square of the samples.
        let scale = (16.0_f32 / 3.0).sqrt() / length as f32;
        let bin = |hertz: f32| ((hertz * length as f32 / rate as f32).ceil() as usize).min(spectrum.len());
        let listener = |band: Band| Listener {
            bins: bin(band.hertz().start)..bin(band.hertz().end),
            hops_since_onset: ONSET_GAP,
            ..Listener::default()
        };
        Ok(Self {
            rate,
            hop,
            samples: vec![0.0; length - hop].into(),
            window: (0..length).map(|index| scale * (PI * index as f32 / length as f32).sin().powi(2)).collect(),
            held: vec![0.0; spectrum.len()],
            listeners: Band::ALL.map(listener),
            tracker: Tracker::new(hop as f64 / f64::from(rate)),
            sound: Sound::default(),
            fft,
            spectrum,
        })
    }

    /// The samples from one analysis to the next.
    pub fn hop(&self) -> usize {
        self.hop
    }

    /// Takes more samples. `None` if they complete no hop, or only go on being silent.
    pub fn hear(&mut self, samples: &[f32]) -> Option<Heard> {
        let (before, mut beat) = (self.sound, None);
        self.samples.extend(samples);
        while self.samples.len() >= self.window.len() {
            let strength = self.analyse();
            let waiting = (self.samples.len() - self.window.len()) as f64 / f64::from(self.rate);
            let found = self.tracker.hear(strength);
            beat = found.map(|found| Beat { ago: found.ago + waiting + ONSET_DELAY, ..found }).or(beat);
            self.samples.drain(..self.hop);
        }
        (self.sound != before || beat.is_some()).then_some(Heard { sound: self.sound, beat })
    }

    /// Returns how strongly something starts in this hop.
    fn analyse(&mut self) -> f32 {
        let mut windowed: Vec<f32> =
            self.samples.iter().zip(&self.window).map(|(sample, weight)| sample * weight).collect();
        self.fft.process(&mut windowed, &mut self.spectrum).expect("the buffers are the transform's own size");
        let mut rises = windowed;
        for ((bin, held), rise) in self.spectrum.iter().zip(&mut self.held).zip(&mut rises) {
            let magnitude = bin.norm_sqr().sqrt();
            *rise = (magnitude - *held).max(0.0);
            *held = magnitude.max(*held * 0.93);
        }

        let (mut strength, mut whole_peak) = (0.0, 0.0);
        for (band, listener) in self.listeners.iter_mut().enumerate() {
            let level = self.spectrum[listener.bins.clone()].iter().map(Complex32::norm_sqr).sum::<f32>().sqrt();
            let level = if level < SILENT { 0.0 } else { level };
            listener.peak = level.max(listener.peak * PEAK_KEPT).max(LOWEST_PEAK).max(whole_peak * LOWEST_SHARE);
            whole_peak = listener.peak.max(whole_peak);
            (self.sound.levels[band], self.sound.gained[band]) = (level, level / listener.peak);

            let rise = rises[listener.bins.clone()].iter().map(|rise| rise * rise).sum::<f32>().sqrt() / listener.peak;
            let rise = if level == 0.0 { 0.0 } else { rise };
            listener.hops_since_onset = listener.hops_since_onset.saturating_add(1);
            let stands_out = rise > 0.08 + 2.0 * listener.usual_rise && rise * listener.peak > 0.3 * level;
            if stands_out && listener.hops_since_onset > ONSET_GAP {
                self.sound.onsets[band] = self.sound.onsets[band].wrapping_add(1);
                listener.hops_since_onset = 0;
            }
            listener.usual_rise += 0.02 * (rise - listener.usual_rise);
            // In dance music the kick is on the beat, and the hats often between.
            strength += rise * [0.0, 1.0, 0.4, 0.25, 0.15][band];
        }
        strength
    }
}
