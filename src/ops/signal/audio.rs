//! The sound that comes in, as a signal.

use std::f32::consts::SQRT_2;

use super::{Memory, Passage, Signal};
use crate::ops::{Args, Op, Role};
use crate::param::Param;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Band {
    All,
    Bass,
    LowMid,
    HighMid,
    Treble,
}

impl Band {
    pub const ALL: [Self; 5] = [Self::All, Self::Bass, Self::LowMid, Self::HighMid, Self::Treble];
    pub const NAMES: [&str; 5] = ["all", "bass", "low_mid", "high_mid", "treble"];

    pub fn hertz(self) -> std::ops::Range<f32> {
        [20.0..20_000.0, 20.0..150.0, 150.0..800.0, 800.0..4000.0, 4000.0..20_000.0][self as usize].clone()
    }
}

/// What is heard at one moment, by [`Band`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sound {
    /// Root mean squares, of a signal whose full scale is 1.
    pub levels: [f32; 5],
    /// The same as shares of their recent peaks.
    pub gained: [f32; 5],
    /// How many sounds have started. They travel as counts so that none is missed.
    pub onsets: [u32; 5],
}

pub static AUDIO: Op = Op {
    name: "audio",
    help: "Follows the sound that comes in, from 0 to 1.",
    role: Role::Signal(Signal {
        start: |_, _, _| Memory::default(),
        run,
        value: |_, memory, _| memory.level,
        needs_steps: |_| false,
    }),
    inputs: &[],
    params: &[
        Param::choice("band", &Band::NAMES, 0, "What it listens to. The bands meet at 150, 800 and 4000 Hz."),
        Param::choice("follow", &["level", "onsets"], 0, "The loudness, or a leap to 1 as each sound starts."),
        Param::real("attack", 0.02, "Seconds to rise.").size_up_to(1.0).only_in("follow", &["level"]),
        Param::real("release", 0.3, "Seconds to fall.").size_up_to(4.0),
        Param::switch("auto_gain", true, "Recent peaks give 1. Without it, a full-scale sine does.")
            .only_in("follow", &["level"]),
        Param::real("gain", 1.0, "Multiplies the level.").size_up_to(16.0).only_in("follow", &["level"]),
    ],
};

fn run(args: Args, memory: &mut Memory, Passage { sound, seconds, .. }: &Passage) {
    let band = args.choice("band");
    let is_onset = memory.hears_onset(sound, Band::ALL[band]);
    let goal = if args.option("follow") == "level" {
        let level = if args.is_on("auto_gain") { sound.gained[band] } else { sound.levels[band] * SQRT_2 };
        f64::from((level * args.real("gain")).min(1.0))
    } else {
        memory.level = memory.level.max(is_onset.into());
        0.0
    };
    memory.approach(goal, *seconds, args.real(if goal > memory.level { "attack" } else { "release" }));
}
