//! LFOs and modulation.

use stairwell::plan::Motion;
use stairwell::preset::Knobs;

use crate::support::{get, knobs, set};

fn swaying(lfo: &str, more: &str) -> Knobs {
    knobs(&format!(
        "draw = []
        nodes.ball.op = 'sphere'
        nodes.join = {{ op = 'stair_combine', method = 'union_columns' }}
        nodes.sway = {{ op = 'lfo', {lfo} }}
        nodes.lift = {{ op = 'lfo', shape = 'steps' }}
        modulate = [{{ target = 'ball/center/y', by = 'sway' }}, {more}]"
    ))
}

fn at(knobs: &Knobs, bars: f64, address: &str) -> f32 {
    get(&Motion::new(knobs, 0.0).live(knobs, bars), address)
}

#[test]
fn each_shape_has_its_outline() {
    for (lfo, bars, wanted) in [
        ("shape = 'endless'", 2.25, 2.25),
        ("shape = 'endless', rate = -1", 0.25, -0.25),
        ("shape = 'ramps'", 2.25, 0.25),
        ("shape = 'ramps', ratio = 0.5", 2.25, 0.5),
        ("shape = 'ramps', bias = 0.25", 0.5, 0.25),
        ("shape = 'saws'", 2.25, 0.75),
        ("shape = 'kick_saws'", 2.0, 0.0),
        ("shape = 'square'", 0.75, 1.0),
        ("shape = 'zig_zag'", 0.25, 0.5),
        ("shape = 'wave', rate = 0.25", 2.0, 0.0),
        ("shape = 'sin', phase = 0.5, amplitude = 2, offset = 0.5", 0.0, -1.5),
        ("shape = 'steps'", 2.75, 2.0),
    ] {
        assert!((at(&swaying(lfo, ""), bars, "ball/center/y") - wanted).abs() < 1e-5, "{lfo}");
    }
}

#[test]
fn noisy_shapes_cover_their_range() {
    for (shape, low) in [("random", 0.0), ("random_signed", -1.0), ("perlin_noise", 0.0), ("perlin_noise_signed", -1.0)]
    {
        let knobs = swaying(&format!("shape = '{shape}'"), "");
        let shares = (0..500).map(|step| (at(&knobs, f64::from(step) * 0.37, "ball/center/y") - low) / (1.0 - low));
        let (least, most) = shares.fold((1.0_f32, 0.0_f32), |(least, most), share| (least.min(share), most.max(share)));
        assert!((-0.3..0.2).contains(&least) && (0.8..1.3).contains(&most), "{shape}: {least} to {most}");
    }
}

#[test]
fn modulation_stays_within_limits_and_leaves_the_knob() {
    let more =
        "{ target = 'ball/radius', by = 'sway', amount = -9 }, { target = 'join/steps', by = 'sway', amount = 1.4 }";
    let knobs = swaying("shape = 'ramps'", more);
    assert_eq!(at(&knobs, 0.5, "ball/radius"), 0.0);
    assert_eq!(at(&knobs, 0.5, "join/steps"), 4.0);
    assert!(!knobs.is_edited());
}

#[test]
fn a_new_rate_after_a_long_night_makes_no_jump() {
    let (mut knobs, night) = (swaying("shape = 'ramps'", ""), 14_400.25);
    let mut motion = Motion::new(&knobs, 0.0);
    motion.advance(&knobs, night);
    set(&mut knobs, "sway/rate", "1.01");
    assert!((get(&motion.live(&knobs, night + 0.01), "ball/center/y") - 0.2601).abs() < 1e-6);
}

#[test]
fn a_modulated_rate_is_integrated_alike_at_any_frame_rate() {
    let knobs = swaying("shape = 'endless'", "{ target = 'sway/rate', by = 'lift' }");
    let mut motion = Motion::new(&knobs, 0.0);
    for frame in 0..290 {
        motion.advance(&knobs, f64::from(frame) / 97.0);
    }
    // The rate is 1, 2 and 3 for a bar each.
    assert!((get(&motion.live(&knobs, 3.0), "ball/center/y") - 6.0).abs() < 1e-4);
    assert!((at(&knobs, 3.0, "ball/center/y") - 6.0).abs() < 1e-4);
}

/// `ball/center/y` follows `sway`, and `source` is a square wave that rises half way through each bar.
fn driven(sway: &str) -> Knobs {
    knobs(&format!(
        "draw = []
        nodes.ball.op = 'sphere'
        nodes.source = {{ op = 'lfo', shape = 'square' }}
        nodes.ramp = {{ op = 'lfo', shape = 'ramps' }}
        nodes.sway = {{ {sway} }}
        modulate = [{{ target = 'ball/center/y', by = 'sway' }}]"
    ))
}

#[track_caller]
fn follows(motion: &Motion, knobs: &Knobs, seconds: f64, wanted: f32) {
    let found = get(&motion.live(knobs, seconds / 2.0), "ball/center/y");
    assert!((found - wanted).abs() < 0.01, "{found} is not {wanted} at {seconds} s");
}

#[test]
fn after_a_rate_change_a_wave_eases_back_onto_the_beat() {
    for (first, second) in [("1.37", 2.0), ("0.9", 0.25), ("1", -1.0), ("0.0125", 0.333)] {
        let mut knobs = swaying(&format!("shape = 'endless', rate = {first}"), "");
        let mut motion = Motion::new(&knobs, 0.0);
        motion.advance(&knobs, 10.3);
        let mut before = get(&motion.live(&knobs, 10.3), "ball/center/y");
        let in_one_step = motion.clone();
        set(&mut knobs, "sway/rate", &second.to_string());
        for frame in 1..=1370 {
            motion.advance(&knobs, 10.3 + f64::from(frame) / 100.0);
            let cycles = get(&motion.live(&knobs, 0.0), "ball/center/y");
            let pace = (cycles - std::mem::replace(&mut before, cycles)) * 100.0 / second;
            assert!((0.49..1.51).contains(&pace), "{first} to {second}: it ran at {pace} of its rate");
        }
        assert!((before - before.round()).abs() < 1e-3, "{first} to {second}: {before} cycles at bar 24");
        assert!((get(&in_one_step.live(&knobs, 24.0), "ball/center/y") - before).abs() < 1e-3);
    }
}

#[test]
fn remap_scales_clamps_bends_and_lags() {
    for (remap, seconds, wanted) in [
        ("input = 'ramp', to = [2, -2]", 0.5, 1.0),
        ("input = 'ramp', from = [0, 0.5]", 1.5, 1.0),
        ("input = 'ramp', from = [0, 0.5], clamp = false", 1.5, 1.5),
        ("input = 'ramp', from = [0.5, 0.5]", 1.5, 1.0),
        ("input = 'ramp', curve = 0.25", 1.0, 0.25),
        ("input = 'ramp', to = [5, 6], bypass = true", 0.5, 0.25),
        ("input = 'source', lag = 0.6", 1.0, 0.0),
        ("input = 'source', lag = 0.6", 1.6, 0.95),
    ] {
        let knobs = driven(&format!("op = 'remap', {remap}"));
        follows(&Motion::new(&knobs, 0.0), &knobs, seconds, wanted);
    }
}

#[test]
fn an_envelope_is_struck_held_and_fired_by_the_beat() {
    let shape = "op = 'envelope', attack = 0.1, decay = 0.2, sustain = 0.5, release = 0.4, curve = 0.5";
    let knobs = driven(shape);
    let (mut motion, node) = (Motion::new(&knobs, 0.0), knobs.preset().find_node("sway").unwrap());
    follows(&motion, &knobs, 1.0, 0.0);
    motion.memory_mut(node).unwrap().strike(1.0);
    for (seconds, wanted) in [(0.05, 0.5), (0.1, 1.0), (0.3, 0.5), (0.6, 0.0)] {
        follows(&motion, &knobs, seconds, wanted);
    }
    motion.memory_mut(node).unwrap().hold(0.8);
    for (seconds, wanted) in [(0.08, 0.8), (0.18, 0.6), (5.0, 0.4)] {
        follows(&motion, &knobs, seconds, wanted);
    }
    motion.advance(&knobs, 2.5);
    motion.memory_mut(node).unwrap().hold(0.0);
    follows(&motion, &knobs, 5.08, 0.2);

    let knobs = driven(&format!("{shape}, fire_on = 'beat'"));
    for (seconds, wanted) in [(0.1, 1.0), (0.5, 0.0), (7.55, 0.5), (7.8, 0.5)] {
        follows(&Motion::new(&knobs, 0.0), &knobs, seconds, wanted);
    }
}

#[test]
fn audio_rises_by_its_attack_falls_by_its_release_and_leaps_at_onsets() {
    let knobs = driven("op = 'audio', band = 'bass', attack = 0.1, release = 1");
    let mut motion = Motion::new(&knobs, 0.0);
    motion.surroundings.sound.gained = [0.0, 0.8, 0.0, 0.0, 0.0];
    follows(&motion, &knobs, 0.1, 0.76);
    motion.advance(&knobs, 1.0);
    motion.surroundings.sound.gained = [1.0, 0.0, 1.0, 1.0, 1.0];
    follows(&motion, &knobs, 3.0, 0.04);

    let knobs = driven("op = 'audio', band = 'treble', follow = 'onsets', release = 1");
    motion = Motion::new(&knobs, 0.0);
    motion.surroundings.sound.onsets = [9, 9, 9, 9, 0];
    follows(&motion, &knobs, 0.001, 0.0);
    motion.surroundings.sound.onsets[4] = 1;
    follows(&motion, &knobs, 0.001, 1.0);
}
