//! Decides how much of the last frames this one can draw on, from how far the knobs have moved.

use std::sync::Arc;

use glam::{UVec2, Vec2};

use crate::files::Asset;
use crate::ops::Family;
use crate::preset::{CAMERA, Knobs, LOOK};
use crate::render::mesh::Activity;

/// A scene that stands still is drawn this many times, and then no more.
const STILL_SAMPLES: u32 = 24;
/// About how many frames a moving picture averages.
const MOVING_SAMPLES: f32 = 9.0;
/// Shares of a slider in one frame. Up to the first, a move is a drift; from the second, it is a throw.
const DRIFT: f32 = 0.003;
const THROW: f32 = 0.025;
/// What a running simulation counts as.
const SIMULATED: f32 = 0.016;

/// How one frame is sampled and blended in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sampling {
    pub jitter: Vec2,
    pub dither: f32,
    /// The past's share of the result.
    pub keep: f32,
    /// Nothing has changed since the last frame.
    pub is_still: bool,
    /// Another frame would add nothing to the picture.
    pub is_complete: bool,
}

#[derive(Default)]
pub struct History {
    last: Option<(Knobs, UVec2, Vec<Arc<Asset>>)>,
    /// How many frames' worth the picture holds.
    samples: f32,
    /// Counts the frames since it held none.
    frame: u32,
}

impl History {
    /// `files` are those whose contents are in this frame.
    pub fn next(&mut self, live: &Knobs, size: UVec2, files: Vec<Arc<Asset>>, meshes: Activity) -> Sampling {
        let is_comparable = |(last, last_size, last_files): &(Knobs, UVec2, Vec<Arc<Asset>>)| {
            Arc::ptr_eq(last.preset(), live.preset())
                && *last_size == size
                && last_files.iter().map(Arc::as_ptr).eq(files.iter().map(Arc::as_ptr))
        };
        let moved = self.last.take().filter(is_comparable).map_or(Some(THROW), |(last, ..)| movement(&last, live));
        // Meshes can change with no knob moving: in a simulation, or when work done aside comes in.
        let moved = match meshes {
            Activity::Still => moved,
            Activity::Changed => moved.or(Some(THROW)),
            Activity::Simulated => Some(moved.unwrap_or(0.0).max(SIMULATED)),
        };
        self.last = Some((live.clone(), size, files));
        if !live.args(LOOK).is_on("antialias") {
            return Sampling { is_complete: moved.is_none(), ..Sampling::default() };
        }

        let calm = moved.map_or(1.0, |moved| ((THROW - moved) / (THROW - DRIFT)).clamp(0.0, 1.0));
        if moved.is_some() {
            self.samples = self.samples.min((MOVING_SAMPLES - 1.0) * calm * calm);
        }
        self.frame = if self.samples > 0.0 { self.frame % 1024 + 1 } else { 0 };
        let along = |step: f64| (0.5 + step * f64::from(self.frame)).fract() as f32 - 0.5;
        let sampling = Sampling {
            // Any run of this sequence covers the pixel evenly. Without a past to average with, it would only shake.
            jitter: Vec2::new(along(0.754_877_666_2), along(0.569_840_291)) * calm,
            dither: along(0.618_033_988_7),
            keep: self.samples / (self.samples + 1.0),
            is_still: moved.is_none(),
            is_complete: self.samples >= STILL_SAMPLES as f32,
        };
        self.samples = (self.samples + 1.0).min(STILL_SAMPLES as f32);
        sampling
    }
}

/// The largest move of a knob that shapes the picture, as a share of its slider; `None` if none has moved.
fn movement(last: &Knobs, live: &Knobs) -> Option<f32> {
    let preset = live.preset();
    let moves = preset.knobs().filter(|&knob| last.get(knob) != live.get(knob)).filter_map(|knob| {
        let param = live.param(knob);
        let share =
            (last.get(knob).map(|then| param.position(then)) - live.get(knob).map(|now| param.position(now))).abs();
        // Earlier frames can follow the camera, and light changes no edges.
        let weight = match (knob.node, preset.nodes[knob.node].family) {
            (_, Family::Signal) => return None,
            (CAMERA, _) => 0.4,
            (LOOK, _) | (_, Family::Light) => 0.1,
            _ => 1.0,
        };
        Some(weight * share.max_element())
    });
    moves.reduce(f32::max)
}
