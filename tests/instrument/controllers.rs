//! Learning, and what knobs and buttons then do.

use stairwell::engine::{Command, Report};

use crate::support::desk::Desk;
use crate::support::{BALL, TEMPLE};

fn bindings(desk: &Desk) -> Vec<String> {
    desk.state().bindings.iter().map(|binding| format!("{:#} {}", binding.source, binding.target)).collect()
}

fn two_presets() -> Desk {
    Desk::with(&[("set/a.toml", TEMPLE), ("set/b.toml", BALL)])
}

#[test]
fn learning_among_traffic_binds_one_control_once() {
    let mut desk = Desk::temple();
    desk.learn("/temple/k");
    let traffic: [&[u8]; 8] = [
        &[0xf8],
        &[0xfe],
        &[0x80, 1, 0],
        &[0xb0, 123, 0],
        &[0xb0],
        &[0xb0, 0x10, 0x40],
        &[0xb0, 0x11, 0x40],
        &[0x99, 0x24, 0x7f],
    ];
    traffic.into_iter().for_each(|bytes| desk.midi(bytes));
    assert_eq!(bindings(&desk), ["CC 16 on Pad /temple/k"]);

    desk.midi(&[0xb0, 0x10, 0]);
    desk.midi(&[0xb0, 0x10, 127]);
    desk.midi(&[0xb1, 0x10, 0]);
    desk.midi_from("Other", &[0xb0, 0x10, 0]);
    assert_eq!(desk.get("/temple/k"), "2", "the top is reachable, and other channels and ports are not heard");
}

#[test]
fn a_note_flips_a_switch_steps_a_choice_and_fires_a_trigger() {
    let mut desk = two_presets();
    for (note, address) in [(1, "/master/blackout"), (2, "/temple/method"), (3, "/preset/next")] {
        desk.learn(address);
        desk.midi(&[0x90, note, 100]);
    }
    assert_eq!([&desk.get("/master/blackout"), desk.playing()], ["off", "a"], "teaching does not play");
    let strike = |desk: &mut Desk, note| [100, 0].map(|force| desk.midi(&[0x90, note, force]));
    strike(&mut desk, 1);
    strike(&mut desk, 2);
    assert_eq!([desk.get("/master/blackout"), desk.get("/temple/method")], ["on", "intersection_stairs"]);
    strike(&mut desk, 1);
    strike(&mut desk, 3);
    assert_eq!([&desk.get("/master/blackout"), desk.playing()], ["off", "b"]);
}

#[test]
fn a_cc_fires_a_trigger_once_for_each_press_or_sweep() {
    let mut desk = two_presets();
    desk.learn("/preset/next");
    for (amount, playing) in [(127, "a"), (0, "a"), (127, "b"), (127, "a"), (0, "a"), (70, "b"), (90, "b"), (127, "b")]
    {
        desk.midi(&[0xb0, 41, amount]);
        assert_eq!(desk.playing(), playing, "at {amount}");
    }
}

#[test]
fn a_cc_shares_its_travel_evenly_among_a_choices_options() {
    let mut desk = Desk::temple();
    desk.learn("/temple/method");
    [0, 127].into_iter().for_each(|amount| desk.midi(&[0xb0, 1, amount]));
    for (amount, method) in [(15, "union_columns"), (16, "difference_columns"), (111, "groove"), (127, "tongue")] {
        desk.midi(&[0xb0, 1, amount]);
        assert_eq!(desk.get("/temple/method"), method);
    }
}

#[test]
fn a_note_holds_a_slider_until_it_is_released_or_unplugged_or_the_preset_changes() {
    let endings: [fn(&mut Desk); 3] = [
        |desk| desk.midi(&[0x80, 36, 0]),
        |desk| desk.send(Command::Report(Report::Midi(Some(vec![])))),
        |desk| ["/preset/next", "/preset/previous"].into_iter().for_each(|address| drop(desk.osc(address, &[]))),
    ];
    for ending in endings {
        let mut desk = two_presets();
        desk.send(Command::Report(Report::Midi(Some(vec!["Pad".into()]))));
        desk.learn("/macro/1");
        desk.midi(&[0x90, 36, 1]);
        desk.midi(&[0x90, 36, 127]);
        assert_eq!(desk.get("/temple/k"), "2");
        ending(&mut desk);
        assert!(!desk.state().slot().is_edited());
    }
}

#[test]
fn a_surface_is_learned_without_its_chatter() {
    let mut desk = Desk::temple();
    desk.learn("/temple/k");
    desk.osc("/ping", &[]);
    desk.osc("/2", &[]);
    desk.osc("/accxyz", &[0.0_f32.into(), 0.0_f32.into(), 0.0_f32.into()]);
    desk.osc("/accxyz", &[1.0_f32.into(), 0.0_f32.into(), 0.0_f32.into()]);
    desk.osc("/temple/steps", &[4.into()]);
    for _ in 0..2 {
        for (address, number) in [("/1/fader1/z", 1.0_f32), ("/1/fader1", 0.7), ("/1/fader1/z", 0.0)] {
            desk.osc(address, &[number.into()]);
        }
    }
    assert_eq!(bindings(&desk), ["/1/fader1 /temple/k"]);
    assert_eq!(desk.get("/temple/k"), "1.4");
}

#[test]
fn of_a_pad_the_axis_that_moves_is_learned() {
    let mut desk = Desk::temple();
    desk.learn("/temple/k");
    for [x, y] in [[0.5_f32, 0.5], [0.52, 0.55], [0.51, 0.7], [0.1, 0.9]] {
        desk.osc("/1/xy", &[x.into(), y.into()]);
    }
    assert_eq!(desk.get("/temple/k"), "1.8");
}

#[test]
fn learning_moves_a_control_within_a_preset_but_keeps_its_use_in_others() {
    let mut desk = two_presets();
    for address in ["/temple/steps", "/temple/k"] {
        desk.learn(address);
        desk.midi(&[0xb0, 7, 0]);
    }
    desk.osc("/preset/next", &[]);
    desk.learn("/ball/radius");
    desk.midi(&[0xb0, 7, 0]);
    desk.midi(&[0xb0, 7, 127]);
    assert_eq!(bindings(&desk), ["CC 7 on Pad /temple/k", "CC 7 on Pad /ball/radius"]);
    assert_eq!(desk.state().edited().collect::<Vec<_>>(), ["b"]);

    desk.send(Command::Unlearn("/ball/radius".into()));
    desk.settle();
    assert_eq!(bindings(&Desk::start(desk.folder, Some("set"))), ["CC 7 on Pad /temple/k"]);
}
