//! A swell that is struck by a note, a key, the beat or the sound.

use super::{Band, Memory, Passage, Signal, lean};
use crate::ops::{Args, Op, Role};
use crate::param::Param;

pub static ENVELOPE: Op = Op {
    name: "envelope",
    help: "Rises to 1 when it is struck, and falls back.",
    role: Role::Signal(Signal {
        start: |_, _, _| Memory::default(),
        run,
        value: |args, memory, _| lean(memory.level, args.real("curve")),
        needs_steps: |args| period(args).is_some(),
    }),
    inputs: &[],
    params: &[
        Param::trigger("trigger", "Strikes it once: attack, then release."),
        Param::gate("gate", "Holds it while above 0. Bind a note, whose velocity is the peak."),
        Param::choice("fire_on", &["nothing", "beat", "bar", "onset", "kick"], 0, "What else strikes it."),
        Param::real("attack", 0.01, "Seconds to rise.").size_up_to(2.0),
        Param::real("decay", 0.2, "Seconds to fall to the sustain, while it is held.").size_up_to(4.0),
        Param::real("sustain", 0.7, "The share of the peak that a held gate keeps.").within(0.0, 1.0),
        Param::real("release", 0.4, "Seconds to fall from 1 to nothing.").size_up_to(8.0),
        Param::real("curve", 0.35, "Lower is more percussive; a half is straight.").within(0.01, 0.99),
    ],
};

/// The bars from one strike to the next, if the tempo gives them.
fn period(args: Args) -> Option<f64> {
    match args.option("fire_on") {
        "beat" => Some(0.25),
        "bar" => Some(1.0),
        _ => None,
    }
}

fn run(args: Args, memory: &mut Memory, passage: &Passage) {
    let fire_on = args.option("fire_on");
    let is_onset = memory.hears_onset(passage.sound, if fire_on == "kick" { Band::Bass } else { Band::All });
    let is_due = |period: f64| (passage.position.start / period).ceil() * period < passage.position.end;
    if is_onset && matches!(fire_on, "onset" | "kick") || period(args).is_some_and(is_due) {
        memory.strike(1.0);
    }

    let time = |name| f64::from(args.real(name)).max(1e-9);
    let mut seconds = passage.seconds;
    if memory.is_rising {
        seconds = slide(&mut memory.level, memory.force, 1.0 / time("attack"), seconds);
        memory.is_rising = seconds == 0.0;
    }
    if memory.is_held {
        let sustained = memory.force * f64::from(args.real("sustain"));
        let depth = (memory.force - sustained).max((memory.level - sustained).abs()).max(1e-9);
        slide(&mut memory.level, sustained, depth / time("decay"), seconds);
    } else {
        slide(&mut memory.level, 0.0, 1.0 / time("release"), seconds);
    }
}

/// Moves towards `goal` at so much a second. Returns the seconds that are left over once it is there.
fn slide(level: &mut f64, goal: f64, pace: f64, seconds: f64) -> f64 {
    let needed = (goal - *level).abs() / pace;
    *level = if needed <= seconds { goal } else { *level + (pace * seconds).copysign(goal - *level) };
    (seconds - needed).max(0.0)
}
