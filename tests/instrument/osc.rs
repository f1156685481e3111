//! Every form of address, and packets that are not what they should be.

use rosc::{OscColor, OscType};
use stairwell::control::osc::{self, Argument};
use stairwell::engine::{Command, Move};

use crate::support::desk::Desk;
use crate::support::{BALL, BREATH, TEMPLE, bundle, malformed_datagrams, message};

fn floats(numbers: &[f32]) -> Vec<OscType> {
    numbers.iter().map(|&number| number.into()).collect()
}

#[test]
fn a_colour_that_counts_to_255_is_refused_with_the_right_form() {
    let mut desk = Desk::temple();
    desk.osc("/dome/color", &[255.into(), 128.into(), 0.into()]);
    assert!(desk.notice().contains("from 0 to 1") && !desk.state().slot().is_edited(), "{}", desk.notice());
}

#[test]
fn each_form_of_address_sets_its_value() {
    let mut desk = Desk::temple();
    let orange = OscType::Color(OscColor { red: 255, green: 136, blue: 0, alpha: 255 });
    for (address, arguments, read, expected) in [
        ("/temple/k", floats(&[0.3]), "/temple/k", "0.3"),
        ("/Temple/K", vec![5.into()], "/temple/k", "5"),
        ("/temple/k", vec![OscType::Double(-1.0)], "/temple/k", "0"),
        ("/dome/center", floats(&[0.0, 1.0, 2.0]), "/dome/center", "0 1 2"),
        ("/dome/center/y", vec![OscType::Long(3)], "/dome/center", "0 3 2"),
        ("/dome/center", floats(&[0.5]), "/dome/center", "0.5 0.5 0.5"),
        ("/dome/color", vec![orange], "/dome/color", "#ff8800"),
        ("/dome/color", vec!["#102030".into()], "/dome/color", "#102030"),
        ("/temple/method", vec!["UnionColumns".into()], "/temple/method", "union_columns"),
        ("/temple/method", vec![6.into()], "/temple/method", "groove"),
        ("/temple/SmoothColumns", vec![true.into()], "/temple/smooth_columns", "on"),
        ("/norm/temple/k", floats(&[0.25]), "/temple/k", "0.5"),
        ("/norm/temple/k", floats(&[7.0]), "/temple/k", "2"),
        ("/norm/temple/method", floats(&[1.0]), "/temple/method", "tongue"),
        ("/norm/dome/center", floats(&[0.0, 0.5, 1.0]), "/dome/center", "-4 0 4"),
        ("/macro/1", floats(&[0.75]), "/temple/k", "1.5"),
        ("/*/k", floats(&[0.4]), "/temple/k", "0.4"),
        ("/norm/{dome,ground}/center/[xz]", floats(&[0.5]), "/dome/center", "0 0 0"),
        ("//radius", floats(&[2.0]), "/dome/radius", "2"),
        ("/camera/fov", floats(&[60.0]), "/camera/fov", "60"),
        ("/look/sun_strength", floats(&[3.0]), "/look/sun_strength", "3"),
        ("/tempo/bpm", floats(&[128.5]), "/tempo/bpm", "128.5"),
        ("/master/blackout", vec![1.into()], "/master/blackout", "on"),
        ("/master/blackout", vec![1.into()], "/master/blackout", "on"),
        ("/master/blackout", vec![false.into()], "/master/blackout", "off"),
    ] {
        desk.osc(address, &arguments);
        assert_eq!(desk.get(read), expected, "after {address} {arguments:?}: {}", desk.notice());
    }
}

#[test]
fn a_question_is_answered_with_the_knob_and_not_its_modulation() {
    let mut desk = Desk::with(&[("set/temple.toml", &format!("{TEMPLE}{BREATH}"))]);
    for (address, expected) in [
        ("/temple/k", vec![Argument::Number(0.5)]),
        ("/norm/temple/k", vec![Argument::Number(0.25)]),
        ("/camera/position", [3.0, 2.0, 4.0].map(Argument::Number).into()),
        ("/camera/position/y", vec![Argument::Number(2.0)]),
        ("/temple/method", vec![Argument::Text("union_stairs".into())]),
        ("/master/blackout", vec![Argument::Whole(0)]),
        ("/preset/name", vec![Argument::Text("temple".into())]),
    ] {
        assert_eq!(desk.osc(address, &[]), [osc::Message { address: address.into(), arguments: expected }]);
    }
    assert_eq!(desk.osc("/temple/{k,steps,method}", &[]).len(), 3);
    assert_eq!(desk.datagram(b"/temple/k\0\0\0").len(), 1, "a message may come without type tags");
    assert!(!desk.state().slot().is_edited());
}

#[test]
fn the_set_list_is_played_by_triggers_and_names_but_never_by_patterns_or_paths() {
    let mut desk =
        Desk::with(&[("set/a.toml", TEMPLE), ("set/b.toml", BALL), ("set/c d.toml", BALL), ("x.toml", BALL)]);
    let outside = desk.folder.path("x.toml").to_string_lossy().into_owned();
    for (address, arguments, expected) in [
        ("/preset/next", vec![], "b"),
        ("/preset/next", floats(&[0.0]), "b"),
        ("/preset/next", floats(&[1.0]), "c d"),
        ("/preset/next", vec![OscType::Inf], "a"),
        ("/preset/previous", vec![], "c d"),
        ("/preset/load", vec!["B".into()], "b"),
        ("/preset/load", vec![1.into()], "a"),
        ("/preset/load/c_d", vec![], "c d"),
        ("/preset/n*", vec![], "c d"),
        ("/preset/*", floats(&[1.0]), "c d"),
        ("/preset/load", vec![outside.into()], "c d"),
        ("/preset/load", vec!["../x".into()], "c d"),
    ] {
        desk.osc(address, &arguments);
        assert_eq!(desk.playing(), expected, "after {address} {arguments:?}");
    }
}

#[test]
fn a_pattern_follows_the_preset_that_is_playing() {
    let mut desk = Desk::with(&[("set/a.toml", TEMPLE), ("set/b.toml", BALL)]);
    for (node, radius) in [("dome", 2), ("ball", 3), ("dome", 4)] {
        desk.osc("/*/radius", &[radius.into()]);
        assert_eq!(desk.get(&format!("/{node}/radius")), radius.to_string());
        desk.osc("/preset/next", &[]);
    }
}

#[test]
fn a_message_that_does_nothing_says_why() {
    let mut desk = Desk::temple();
    for (address, arguments, cause) in [
        ("/temple/stepz", floats(&[1.0]), "the nearest is \"steps\""),
        ("/tower/k", floats(&[1.0]), "no node \"tower\""),
        ("/temple/method", vec!["grove".into()], "the nearest is \"groove\""),
        ("/dome/center", floats(&[1.0, 2.0]), "3 numbers"),
        ("/master/blackoot", floats(&[1.0]), "/master/blackout"),
        ("/*/nothing", floats(&[1.0]), "nothing matches"),
    ] {
        desk.osc(address, &arguments);
        assert!(desk.notice().contains(cause), "{}", desk.notice());
    }
    assert!(!desk.state().slot().is_edited());
}

#[test]
fn a_bundle_is_applied_in_order_and_past_a_bad_element() {
    let mut desk = Desk::temple();
    let symbol = b"/temple/method\0\0,S\0\0groove\0\0".to_vec();
    let inner = bundle(&[message("/temple/k", &floats(&[0.2])), symbol]);
    desk.datagram(&bundle(&[message("/temple/k", &floats(&[0.1])), b"junk".into(), inner]));
    assert_eq!([desk.get("/temple/k"), desk.get("/temple/method")], ["0.2", "groove"]);
    assert!(desk.notice().contains("not OSC"));
}

#[test]
fn malformed_datagrams_are_refused_aloud_and_change_nothing() {
    let mut desk = Desk::temple();
    for datagram in malformed_datagrams() {
        let serial = desk.state().last_serial();
        assert_eq!(desk.datagram(&datagram), []);
        assert!(desk.state().last_serial() > serial, "{:?}", &datagram[..datagram.len().min(32)]);
        assert!(!desk.notice().contains(char::is_control));
    }
    assert!(!desk.state().slot().is_edited());
}

#[test]
fn damaged_packets_never_leave_a_knob_outside_its_limits() {
    let (mut desk, mut random) = (Desk::temple(), fastrand::Rng::with_seed(7));
    let sound = bundle(&[
        message("/norm/{dome,ground}/center/[x-z]", &floats(&[0.5])),
        bundle(&[message("/temple/method", &["groove".into()]), message("/macro/2", &[OscType::Double(0.5)])]),
        message("//steps", &[4.into()]),
    ]);
    for _ in 0..20_000 {
        let mut packet = sound.clone();
        for _ in 0..random.usize(1..4) {
            let byte = if random.bool() { random.u8(..) } else { *random.choice(b"\0/*?[]{},!-Sif").unwrap() };
            packet[random.usize(..sound.len())] = byte;
        }
        desk.datagram(&packet);
        let knobs = desk.state().knobs();
        for knob in knobs.preset().knobs() {
            knobs.param(knob).check(knobs.get(knob).x).unwrap();
        }
    }
}

#[test]
fn changing_the_tempo_or_a_rate_late_at_night_makes_no_jump() {
    let mut desk = Desk::with(&[("set/temple.toml", &format!("{TEMPLE}{BREATH}"))]);
    let k = desk.state().preset().find("temple/k").unwrap();
    desk.now = 8.0 * 3600.0 + 1.3;
    for (address, text) in [("/tempo/bpm", "174"), ("/breath/rate", "0.26")] {
        let before = desk.state().live(desk.now).number(k);
        desk.set(address, text);
        assert!((desk.state().live(desk.now).number(k) - before).abs() < 1e-5);
        desk.now += 0.7;
        assert!((desk.state().live(desk.now).number(k) - before).abs() > 1e-2, "the signal runs on");
    }
}

#[test]
fn taps_set_the_tempo_and_a_pause_starts_over() {
    let mut desk = Desk::temple();
    for (at, bpm) in [(1.0, "120"), (1.6, "100"), (2.2, "100"), (9.0, "100"), (9.4, "150"), (9.41, "150")] {
        desk.now = at;
        desk.send(Command::Move("/tempo/tap".into(), Move::Press));
        assert_eq!(desk.get("/tempo/bpm"), bpm);
    }
}

#[test]
fn an_angle_that_has_spun_all_night_still_turns_evenly() {
    let spin = "nodes.spin = { op = 'lfo', shape = 'endless' }\nmodulate = { target = 'camera/orbit', by = 'spin', amount = 360 }";
    let mut desk = Desk::with(&[("set/a.toml", &format!("draw = []\n{spin}"))]);
    desk.now = 8.0 * 3600.0;
    desk.set("/spin/rate", "1.01");
    let orbit = desk.state().preset().find("camera/orbit").unwrap();
    let at = |frame: u16| desk.state().live(desk.now + f64::from(frame) / 60.0).number(orbit);
    (0..2000).for_each(|frame| assert!(((at(frame + 1) - at(frame)).rem_euclid(360.0) - 3.03).abs() < 1e-3, "{frame}"));
}
