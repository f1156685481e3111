//! Signals over time, and the values that they give the knobs.

use super::{BEATS_PER_BAR, DEFAULT_BPM};
use crate::ops::Role;
use crate::ops::signal::{Memory, Passage, Signal, Sound};
use crate::preset::{Knobs, Modulation, NodeId, Preset};

/// Signals that depend on their past advance in steps of this many bars, whatever the frame rate.
const STEP: f64 = 1.0 / 256.0;
/// The most steps in one call: hours of music. A longer gap is crossed in longer steps.
const MAX_STEPS: f64 = 4e6;

/// What signals take from outside the preset.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    pub bpm: f64,
    /// Added to the bars that have passed, it gives the position in the music.
    pub shift: f64,
    /// Multiplies the rate of every LFO.
    pub speed: f64,
    pub sound: Sound,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { bpm: DEFAULT_BPM, shift: 0.0, speed: 1.0, sound: Sound::default() }
    }
}

#[derive(Clone, Debug)]
struct Voice {
    node: NodeId,
    signal: &'static Signal,
    memory: Memory,
}

/// How far each of a preset's signals has run.
///
/// Whoever moves the knobs calls [`Self::advance`] first, so a new rate counts only from then on
/// and nothing jumps. Anyone with a copy can then work out any later moment with [`Self::live`].
#[derive(Clone, Debug)]
pub struct Motion {
    bars: f64,
    /// Like the knobs, these count from the last [`Self::advance`].
    pub surroundings: Surroundings,
    /// In the order that signals must be evaluated.
    voices: Vec<Voice>,
}

/// The knobs with only the signals' own modulated, and each signal's output by node.
struct Signals {
    live: Knobs,
    outputs: Vec<f64>,
}

impl Signals {
    fn new(knobs: &Knobs) -> Self {
        Self { live: knobs.clone(), outputs: vec![0.0; knobs.preset().nodes.len()] }
    }

    fn input_of(&self, node: NodeId) -> f64 {
        self.live.preset().nodes[node].inputs.first().map_or(0.0, |&input| self.outputs[input])
    }

    /// Works out one signal, after all those that it depends on.
    fn update(&mut self, knobs: &Knobs, Voice { node, signal, memory }: &Voice) {
        let modulations = knobs.preset().modulations_of(*node);
        modulations.iter().for_each(|modulation| self.live.take_from(knobs, modulation.target.knob));
        modulate(&mut self.live, modulations, &self.outputs);
        let input = self.input_of(*node);
        let is_bypassed = knobs.preset().nodes[*node].is_bypassed;
        let output = if is_bypassed { input } else { (signal.value)(self.live.args(*node), memory, input) };
        // Finite, so that a chain of steep remaps cannot make NaN.
        self.outputs[*node] = output.clamp(-1e30, 1e30);
    }
}

impl Motion {
    /// Signals that are on the beat at `bars`, as if they had run at these rates since bar 0.
    pub fn new(knobs: &Knobs, bars: f64) -> Self {
        Self::within(Surroundings::default(), knobs, bars)
    }

    pub fn within(surroundings: Surroundings, knobs: &Knobs, bars: f64) -> Self {
        let (preset, mut signals, mut voices) = (knobs.preset(), Signals::new(knobs), Vec::new());
        for &node in &preset.order {
            if let Role::Signal(signal) = &preset.nodes[node].op.role {
                let memory = (signal.start)(knobs.args(node), bars + surroundings.shift, signals.input_of(node));
                signals.update(knobs, voices.push_mut(Voice { node, signal, memory }));
            }
        }
        let mut motion = Self { bars, surroundings, voices };
        // So that they know how many onsets came before them.
        motion.run(knobs, &mut signals, bars);
        motion
    }

    /// Carries the signals over from another version of the preset.
    pub fn continued(&self, old: &Preset, knobs: &Knobs) -> Self {
        let (new, mut memories) = (knobs.preset(), vec![None; knobs.preset().nodes.len()]);
        for voice in &self.voices {
            if let Some(twin) = new.twin_of(old, voice.node) {
                memories[twin] = Some(voice.memory);
            }
        }
        let mut motion = Self::within(self.surroundings, knobs, self.bars);
        for voice in &mut motion.voices {
            voice.memory = memories[voice.node].unwrap_or(voice.memory);
        }
        motion
    }

    /// `None` if the node is no signal.
    pub fn memory(&self, node: NodeId) -> Option<&Memory> {
        self.voices.iter().find(|voice| voice.node == node).map(|voice| &voice.memory)
    }

    pub fn memory_mut(&mut self, node: NodeId) -> Option<&mut Memory> {
        self.voices.iter_mut().find(|voice| voice.node == node).map(|voice| &mut voice.memory)
    }

    pub fn memories(&self) -> impl Iterator<Item = (NodeId, &Memory)> {
        self.voices.iter().map(|voice| (voice.node, &voice.memory))
    }

    /// Takes the present to be `bars`, without running there.
    pub fn leap_to(&mut self, bars: f64) {
        self.bars = bars;
    }

    /// Runs on to `bars`. Costs a step for every 1/256 bar if any signal needs steps, else one.
    pub fn advance(&mut self, knobs: &Knobs, bars: f64) {
        if !self.voices.is_empty() {
            self.advance_with(knobs, bars);
        }
        self.bars = self.bars.max(bars);
    }

    /// The knobs with their modulation added, at `bars`.
    pub fn live(&self, knobs: &Knobs, bars: f64) -> Knobs {
        self.live_with_outputs(knobs, bars).0
    }

    /// Also gives the output of each signal, by node.
    pub fn live_with_outputs(&self, knobs: &Knobs, bars: f64) -> (Knobs, Vec<f32>) {
        let Signals { mut live, outputs } = self.clone().advance_with(knobs, bars);
        live.bars = bars;
        let preset = knobs.preset();
        for modulations in preset.modulations.chunk_by(|a, b| a.target.knob.node == b.target.knob.node) {
            if !matches!(preset.nodes[modulations[0].target.knob.node].op.role, Role::Signal(_)) {
                modulate(&mut live, modulations, &outputs);
            }
        }
        (live, outputs.into_iter().map(|output| output as f32).collect())
    }

    fn advance_with(&mut self, knobs: &Knobs, bars: f64) -> Signals {
        let mut signals = Signals::new(knobs);
        self.voices.iter().for_each(|voice| signals.update(knobs, voice));
        let needs_steps = |voice: &Voice| {
            !knobs.preset().modulations_of(voice.node).is_empty() || (voice.signal.needs_steps)(knobs.args(voice.node))
        };
        if self.voices.iter().any(needs_steps) {
            let step = STEP.max((bars - self.bars) / MAX_STEPS);
            while self.bars < bars {
                let next = ((self.bars / step + 1e-6).floor() + 1.0) * step;
                self.run(knobs, &mut signals, next.min(bars));
            }
        } else if self.bars < bars {
            self.run(knobs, &mut signals, bars);
        }
        signals
    }

    fn run(&mut self, knobs: &Knobs, signals: &mut Signals, bars: f64) {
        let Surroundings { bpm, shift, speed, ref sound } = self.surroundings;
        for voice in &mut self.voices {
            let passage = Passage {
                position: self.bars + shift..bars + shift,
                seconds: (bars - self.bars) * BEATS_PER_BAR * 60.0 / bpm,
                speed,
                is_steady: !knobs.preset().is_modulated(voice.node, "rate"),
                sound,
                input: signals.input_of(voice.node),
            };
            (voice.signal.run)(signals.live.args(voice.node), &mut voice.memory, &passage);
        }
        self.bars = bars;
        self.voices.iter().for_each(|voice| signals.update(knobs, voice));
    }
}

fn modulate(live: &mut Knobs, modulations: &[Modulation], outputs: &[f64]) {
    for of_one_knob in modulations.chunk_by(|a, b| a.target.knob == b.target.knob) {
        for modulation in of_one_knob {
            live.modulate(modulation, outputs[modulation.by]);
        }
        live.settle(of_one_knob[0].target.knob);
    }
}
