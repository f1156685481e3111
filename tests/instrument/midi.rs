//! Each kind of MIDI message, learning what sent it, profiles, and feedback.

use stairwell::control::profile;
use stairwell::engine::{Command, Outgoing};

use crate::support::desk::Desk;

/// The MIDI that goes out within a time.
fn lights(desk: &mut Desk, seconds: f64) -> Vec<(String, Vec<u8>)> {
    let midi = |outgoing| {
        if let Outgoing::Midi(it) = outgoing { Some((it.port.to_string(), it.bytes().into())) } else { None }
    };
    desk.wait(seconds).into_iter().filter_map(midi).collect()
}

fn bytes(desk: &mut Desk, seconds: f64) -> Vec<Vec<u8>> {
    lights(desk, seconds).into_iter().map(|(_, bytes)| bytes).collect()
}

fn counting(source: &str) -> Desk {
    Desk::bound(&[&format!("target = '/temple/k', range = [0, 16383], takeover = 'jump', {source}")])
}

fn count(desk: &Desk) -> u16 {
    desk.state().number(desk.state().find("/temple/k").unwrap()).round() as u16
}

#[test]
fn a_14_bit_value_is_never_seen_between_its_halves() {
    let mut desk = counting("cc14 = 7");
    desk.set("/temple/k", "5");
    let mut after = |number, value| {
        desk.midi(&[0xb0, number, value]);
        count(&desk)
    };
    assert_eq!([after(0x27, 1), after(7, 1), after(0x27, 0), after(7, 0)], [5, 129, 129, 0], "low byte first");
    assert_eq!(
        [after(7, 2), after(0x27, 3), after(0x27, 4), after(7, 127), after(0x27, 127)],
        [0, 259, 260, 260, 16383]
    );
    after(7, 1);
    desk.wait(0.1);
    assert_eq!(count(&desk), 128, "a high byte alone clears the low one");
}

#[test]
fn controllers_32_apart_are_paired_only_on_request() {
    let mut desk =
        Desk::bound(&["target = '/temple/k', cc = 6, takeover = 'jump'", "target = '/master/blackout', cc = 38"]);
    desk.midi(&[0xb0, 6, 127]);
    desk.midi(&[0xb0, 38, 127]);
    assert_eq!([desk.get("/temple/k"), desk.get("/master/blackout")], ["2", "on"]);
}

#[test]
fn an_nrpn_is_learned_whole_and_keeps_its_selection_for_each_channel() {
    let mut desk = Desk::temple();
    desk.learn("/temple/k");
    [[99, 2], [98, 44], [6, 0], [38, 0]].into_iter().for_each(|[number, value]| desk.midi(&[0xb0, number, value]));
    assert_eq!(desk.state().bindings[0].source.to_string(), "NRPN 300");

    let mut desk = counting("nrpn = 300");
    for (messages, expected) in [
        (&[[0xb0, 99, 2], [0xb0, 98, 44], [0xb0, 6, 127]][..], 16383),
        (&[[0xb0, 6, 1], [0xb1, 99, 9], [0xb0, 38, 5]], 133),
        (&[[0xb0, 38, 7], [0xb0, 6, 2]], 263),
        (&[[0xb0, 96, 0]], 392),
        (&[[0xb0, 101, 0], [0xb0, 100, 0], [0xb0, 6, 12]], 392),
    ] {
        messages.iter().for_each(|message| desk.midi(message));
        desk.wait(1.0);
        assert_eq!(count(&desk), expected, "after {messages:?}");
    }
}

#[test]
fn bend_pressure_and_velocity_reach_both_ends() {
    for (source, message, expected) in [
        ("bend = true", &[0xe0, 0x7f, 0x7f][..], 16383),
        ("bend = true", &[0xe0, 0, 0], 0),
        ("bend = true", &[0xe0, 1, 2], 257),
        ("pressure = true", &[0xd0, 127], 16383),
        ("pressure = 60", &[0xa0, 60, 1], 129),
        ("note = 60", &[0x90, 60, 2], 258),
    ] {
        let mut desk = counting(source);
        desk.midi(message);
        assert_eq!(count(&desk), expected, "{source}");
    }
}

#[test]
fn a_program_change_is_a_button_or_picks_a_preset() {
    let mut desk = Desk::bound(&["target = '/preset/place', program = true, channel = 1"]);
    desk.learn("/master/blackout");
    for message in [[0xc1, 5], [0xc1, 5], [0xc0, 1], [0xc0, 9]] {
        desk.midi(&message);
    }
    assert_eq!((desk.state().blackout, desk.playing(), desk.outcome().as_str()), (true, "b", "there is no number 10"));
}

#[test]
fn learn_suggests_what_a_control_is_and_changes_nothing_unasked() {
    let turns = |values: &[u8]| values.iter().map(|&value| [16, value]).collect::<Vec<_>>();
    for (address, lesson, then, expected) in [
        ("/temple/k", turns(&[1, 1, 1, 127]), turns(&[10, 125]), "0.6102"),
        ("/temple/k", turns(&[1, 1, 1, 65]), turns(&[10, 67]), "0.6102"),
        ("/temple/k", turns(&[65, 65, 65]), turns(&[74, 61]), "0.6102"),
        ("/temple/k", [[16, 0], [48, 1]].repeat(3), vec![[16, 0], [48, 0], [16, 64], [48, 9]], "1.001"),
        ("/master/blackout", turns(&[127, 0]), turns(&[127, 0]), "on"),
    ] {
        let mut desk = Desk::temple();
        desk.set("/temple/k", "1.8");
        desk.learn(address);
        lesson.iter().for_each(|&[number, value]| desk.midi(&[0xb0, number, value]));
        assert_eq!(stairwell::control::settings::summary(&desk.state().bindings[0]), "");
        desk.send(Command::Answer(desk.state().offer().unwrap(), true));
        desk.set("/temple/k", "0.5");
        then.iter().for_each(|&[number, value]| desk.midi(&[0xb0, number, value]));
        assert_eq!(desk.get(address), expected, "after {lesson:?}");
    }
    let mut desk = Desk::temple();
    desk.learn("/temple/k");
    (60..70).chain((1..69).rev()).for_each(|value| desk.midi(&[0xb0, 16, value]));
    assert_eq!(desk.state().offer(), None, "a fader is only a fader");
}

#[test]
fn an_encoders_clicks_add_up_to_whole_notches() {
    let mut desk = Desk::bound(&["target = '/temple/method', cc = 1, mode = 'offset'"]);
    (0..4).for_each(|_| desk.midi(&[0xb0, 1, 65]));
    assert_eq!(desk.get("/temple/method"), "intersection_stairs");
}

#[test]
fn a_motor_fader_gets_no_echo_while_others_follow_and_one_value_at_rest() {
    let mut desk = Desk::bound(&[
        "target = '/temple/k', cc = 7, port = 'Pad'",
        "target = '/temple/k', bend = true, port = 'Ring'",
    ]);
    desk.plug_in(&["Pad", "Ring"]);
    assert_eq!(lights(&mut desk, 1.0).len(), 2);
    let mut moving = Vec::new();
    for amount in [33, 40, 50, 60] {
        desk.midi(&[0xb0, 7, amount]);
        moving.extend(lights(&mut desk, 0.01));
    }
    moving.extend(lights(&mut desk, 0.1));
    assert!(moving.iter().all(|(port, _)| port == "Ring") && moving.last().unwrap().1 == [0xe0, 60, 60], "{moving:?}");
    assert_eq!(lights(&mut desk, 5.0), [("Pad".into(), vec![0xb0, 7, 60])]);
}

#[test]
fn a_port_that_echoes_starts_no_fight() {
    let mut desk = Desk::bound(&["target = '/master/blackout', note = 1, port = 'Pad'"]);
    desk.plug_in(&["Pad"]);
    let echo =
        |desk: &mut Desk| (0..100).map(|_| bytes(desk, 0.01).iter().map(|it| desk.midi(it)).count()).sum::<usize>();
    assert_eq!(echo(&mut desk), 1);
    desk.set("/master/blackout", "on");
    assert_eq!((echo(&mut desk), desk.state().blackout), (1, true));
    for expected in [false, true] {
        [127, 0].into_iter().for_each(|force| desk.midi(&[0x90, 1, force]));
        assert_eq!((echo(&mut desk), desk.state().blackout), (1, expected));
    }
}

#[test]
fn an_unplugged_controller_lets_go_and_is_repainted_when_it_returns() {
    let mut desk = Desk::bound(&[
        "target = '/temple/k', note = 36, port = 'Pad'",
        "target = '/master/blackout', note = 37, port = 'Pad'",
    ]);
    desk.plug_in(&["Pad"]);
    [36, 37].into_iter().for_each(|note| desk.midi(&[0x90, note, 127]));
    desk.wait(1.0);
    desk.plug_in(&[]);
    assert!(bytes(&mut desk, 2.0).is_empty() && !desk.state().is_online(&desk.state().bindings[0]));
    assert_eq!([desk.get("/temple/k"), desk.get("/master/blackout")], ["0.5", "on"]);
    desk.plug_in(&["Pad"]);
    let mut painted = bytes(&mut desk, 1.0);
    painted.sort();
    assert_eq!(painted, [[0x90, 36, 0], [0x90, 37, 127]]);
}

#[test]
fn silence_after_active_sensing_lets_buttons_go_and_clock_draws_nothing() {
    let mut desk = Desk::bound(&["target = '/temple/k', note = 36"]);
    [&[0xfe][..], &[0xf8], &[0x90, 36, 127]].into_iter().for_each(|message| desk.midi(message));
    let revision = desk.state().revision;
    for _ in 0..50 {
        desk.wait(0.02);
        desk.midi(&[0xf8]);
    }
    assert_eq!(desk.get("/temple/k"), "2");
    assert!(desk.state().revision < revision + 10);
    desk.wait(0.31);
    assert_eq!(desk.get("/temple/k"), "0.5");
}

#[test]
fn six_controllers_play_macros_presets_and_blackout_with_no_set_up() {
    assert_eq!(profile::factory().len(), 6);
    for (port, fader, second_preset, blackout, lit) in [
        ("nanoKONTROL2:nanoKONTROL2 _ CTRL", [0xb0, 0], [0xb0, 33], [0xb0, 42], [0xb0, 33, 127]),
        ("APC mini mk2 Control", [0xb0, 48], [0x90, 57], [0x90, 119], [0x96, 57, 21]),
        ("MIDI Mix:MIDI Mix MIDI 1", [0xb0, 19], [0x90, 6], [0x90, 22], [0x90, 6, 127]),
        ("Launch Control XL", [0xb8, 77], [0x98, 42], [0x98, 92], [0x98, 42, 60]),
        ("X-TOUCH MINI", [0xba, 1], [0x9a, 9], [0x9a, 21], [0x90, 1, 1]),
        ("Midi Fighter Twister", [0xb0, 0], [0xb1, 9], [0xb1, 15], [0xb1, 9, 127]),
    ] {
        let mut desk = Desk::bound(&[]);
        desk.plug_in(&[port]);
        let mut send = |[status, number]: [u8; 2], values: [u8; 2]| {
            values.map(|value| desk.midi_from(port, &[status, number, value]))
        };
        send(fader, [0, 127]);
        send(blackout, [127, 0]);
        assert_eq!((desk.get("/temple/k").as_str(), desk.state().blackout), ("2", true), "{port}");
        desk.midi_from(port, &[second_preset[0], second_preset[1], 127]);
        assert!(desk.playing() == "b" && bytes(&mut desk, 1.0).contains(&lit.into()), "{port}");
    }
}

#[test]
fn the_rig_stands_in_for_a_profile_and_a_bridged_twin_is_not_played_twice() {
    let (port, mut desk) = ("nanoKONTROL2", Desk::bound(&[]));
    desk.plug_in(&[port, "a2j:nanoKONTROL2 (capture): CTRL"]);
    assert!(desk.state().bindings.iter().all(|binding| binding.source.port() == Some(port)));
    desk.learn("/look/vignette");
    desk.midi_from(port, &[0xb0, 0, 0]);
    desk.send(Command::Unlearn("/master/blackout".into()));
    desk.settle();

    let mut desk = Desk::start(desk.folder, Some("set"));
    desk.plug_in(&[port]);
    [[0, 0], [0, 127], [42, 127]].into_iter().for_each(|[number, value]| desk.midi_from(port, &[0xb0, number, value]));
    assert_eq!(["/look/vignette", "/temple/k", "/master/blackout"].map(|it| desk.get(it)), ["1", "0.5", "off"]);
}

#[test]
fn a_users_profile_is_taken_up_while_playing_and_outlasts_a_broken_edit() {
    let (file, text) =
        ("config/controllers/mine.toml", "ports = 'nano kontrol'\n[[bind]]\ntarget = '/preset/next'\nnote = 1\n");
    let mut desk = Desk::bound(&[]);
    desk.plug_in(&["2- nanoKONTROL2"]);
    desk.edit_file(file, text);
    desk.edit_file(file, &text.replace("note", "nose"));
    assert_eq!(desk.state().profile_problem.as_ref().unwrap().line, Some(4));
    desk.midi_from("2- nanoKONTROL2", &[0x90, 1, 1]);
    assert_eq!((desk.playing(), desk.state().bindings.len()), ("b", 1));
}
