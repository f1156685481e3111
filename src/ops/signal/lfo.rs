//! Waves that follow the tempo.

use std::f64::consts::TAU;

use super::{Memory, Passage, Signal};
use crate::ops::{Args, Op, Role};
use crate::param::Param;

/// A rate has a place on the beat if a whole number of cycles fits one of these numbers of bars.
const PHRASES: [f64; 9] = [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 16.0, 32.0, 64.0];
/// While it eases onto the beat, a wave runs at most this share of its rate faster or slower.
const HASTE: f64 = 0.5;
/// The time constant of the last of that easing, in bars.
const SETTLING: f64 = 0.125;

const SHAPES: &[&str] = &[
    "endless",
    "ramps",
    "saws",
    "kick_saws",
    "square",
    "zig_zag",
    "wave",
    "sin",
    "perlin_noise",
    "perlin_noise_signed",
    "random",
    "random_signed",
    "steps",
];

pub static LFO: Op = Op {
    name: "lfo",
    help: "A wave that follows the tempo.",
    role: Role::Signal(Signal {
        start: |args, bars, _| Memory { level: f64::from(args.real("rate")) * bars, ..Memory::default() },
        run,
        value: |args, memory, _| lfo(args, memory.level),
        needs_steps: |_| false,
    }),
    inputs: &[],
    params: &[
        Param::real("rate", 1.0, "Cycles in a bar of four beats. A musical rate eases onto the beat.")
            .slider(-5.0, 5.0)
            .limits(-1e3, 1e3),
        Param::choice("shape", SHAPES, 1, "The wave's outline."),
        Param::real("amplitude", 1.0, "Multiplies the wave.").slider(0.0, 2.0),
        Param::real("offset", 0.0, "Is added to the result.").slider(-1.0, 1.0),
        Param::real("phase", 0.0, "Starts this many cycles ahead."),
        Param::real("ratio", 1.0, "The share of a cycle that the wave takes; then it rests.")
            .slider(0.0, 2.0)
            .at_least(0.0)
            .ignored_in("shape", &["perlin_noise", "perlin_noise_signed", "random", "random_signed", "steps"]),
        Param::real("bias", 0.5, "Leans the wave towards its bottom or its top.")
            .within(0.01, 0.99)
            .ignored_in("shape", &["square", "perlin_noise", "perlin_noise_signed", "steps"]),
    ],
};

/// The rate is integrated, so that changing it never jumps.
fn run(args: Args, memory: &mut Memory, passage: &Passage) {
    let rate = f64::from(args.real("rate")) * passage.speed;
    let bars = passage.position.end - passage.position.start;
    match musical(rate).filter(|_| passage.is_steady) {
        Some(rate) => {
            // A slow wave need only start on a four-bar line, so it never has far to go.
            let period = (4.0 * rate.abs()).min(1.0);
            let behind = rate * passage.position.start - memory.level;
            let behind = behind - period * (behind / period).round();
            memory.level += rate * bars + behind - still_behind(behind, HASTE * rate.abs(), bars);
        }
        None => memory.level += rate * bars,
    }
}

/// The exact fraction that a rate such as 0.333 stands for, if it has a place on the beat.
fn musical(rate: f64) -> Option<f64> {
    let mut fractions = PHRASES.into_iter().map(|bars| (rate * bars).round() / bars);
    fractions.find(|&exact| exact != 0.0 && (exact - rate).abs() <= 0.0011 * rate.abs().min(1.0))
}

/// What is left of a gap that closes at `pace` and then, near its end, ever more slowly.
fn still_behind(gap: f64, pace: f64, bars: f64) -> f64 {
    let steady = ((gap.abs() - pace * SETTLING) / pace).clamp(0.0, bars);
    (gap - (pace * steady).copysign(gap)) * ((steady - bars) / SETTLING).exp()
}

fn lfo(args: Args, cycles: f64) -> f64 {
    let real = |name| f64::from(args.real(name));
    let time = cycles + real("phase");
    let x = (time.rem_euclid(1.0) / real("ratio").max(f64::MIN_POSITIVE)).min(1.0);
    let lean = |y: f64| super::lean(y, args.real("bias"));
    let wave = || lean(0.5 + 0.5 * (TAU * x).cos());
    let random = || lean(hash(time.floor()));
    let shape = match args.option("shape") {
        // Flooring keeps the climb unbroken when the wave runs backwards through zero.
        "endless" => time.floor() + lean(x),
        "ramps" => lean(x),
        "saws" => lean(1.0 - x.fract()),
        "kick_saws" => {
            if x == 0.0 {
                0.0
            } else {
                lean(1.0 - x)
            }
        }
        "square" => f64::from(x > 0.5),
        "zig_zag" => lean(1.0 - (2.0 * x - 1.0).abs()),
        "wave" => wave(),
        "sin" => 2.0 * wave() - 1.0,
        "perlin_noise" => 0.5 + 0.5 * octaves(time),
        "perlin_noise_signed" => octaves(time),
        "random" => random(),
        "random_signed" => 2.0 * random() - 1.0,
        _ => time.trunc(),
    };
    real("amplitude") * shape + real("offset")
}

/// A number from 0 to 1 that depends on a whole number alone, so every run is the same.
fn hash(whole: f64) -> f64 {
    let stir = |bits: u64| (bits ^ (bits >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (stir(stir(stir((whole as i64 as u64).wrapping_add(1)))) >> 11) as f64 / (1u64 << 53) as f64
}

/// Five octaves of gradient noise, from about -1 to 1.
fn octaves(time: f64) -> f64 {
    let noise = |at: f64| {
        let (cell, x) = (at.floor(), at - at.floor());
        let [left, right] = [0.0, 1.0].map(|side| (4.0 * hash(cell + side) - 2.0) * (x - side));
        left + (right - left) * x * x * x * (x * (6.0 * x - 15.0) + 10.0)
    };
    (0..5).map(|octave| noise(time * 2f64.powi(octave) + 17.3 * f64::from(octave)) / 2f64.powi(octave)).sum()
}
