//! Pickup, banks and shift.

use crate::support::desk::Desk;

const FADER: &str = r#"target = "/macro/1", cc = 0, port = "Pad""#;

fn sweep(desk: &mut Desk, cc: u8, amounts: &[u8]) {
    amounts.iter().for_each(|&amount| desk.midi(&[0xb0, cc, amount]));
}

#[test]
fn a_fader_changes_nothing_until_it_reaches_or_crosses_the_value_at_any_speed() {
    for (last, expected) in [(0x21, "0.2598"), (0, "0")] {
        let mut desk = Desk::bound(&[FADER]);
        for amount in [0x7f, 0x70, 0x60, 0x40] {
            desk.midi(&[0xb0, 0, amount]);
            desk.wait(0.004);
            assert_eq!([desk.get("/macro/1"), desk.outcome()], ["0.25", "move down to pick up /macro/1"]);
        }
        assert_eq!(desk.state().must_rise(0), Some(false));
        desk.midi(&[0xb0, 0, last]);
        assert_eq!((desk.get("/macro/1").as_str(), desk.state().must_rise(0)), (expected, None));
    }
}

#[test]
fn a_key_another_preset_or_a_replug_arms_pickup_again() {
    let changes: [fn(&mut Desk); 3] = [
        |desk| desk.set("/macro/1", "0.1"),
        |desk| drop(desk.osc("/preset/next", &[])),
        |desk| [&[][..], &["Pad"]].into_iter().for_each(|ports| desk.plug_in(ports)),
    ];
    for change in changes {
        let mut desk = Desk::bound(&[FADER]);
        desk.plug_in(&["Pad"]);
        sweep(&mut desk, 0, &[0, 90]);
        change(&mut desk);
        let before = desk.get("/macro/1");
        sweep(&mut desk, 0, &[120]);
        assert_eq!(desk.get("/macro/1"), before);
    }
}

#[test]
fn scaling_moves_at_once_without_a_jump_and_jumping_does_not_wait() {
    let mut desk = Desk::bound(&[
        r#"target = "/macro/1", cc = 0, takeover = "scale""#,
        r#"target = "/macro/1", cc = 1, takeover = "jump""#,
        r#"target = "/master/blackout", cc = 2"#,
    ]);
    sweep(&mut desk, 0, &[100, 80]);
    assert_eq!(desk.get("/macro/1"), "0.2");
    sweep(&mut desk, 1, &[127]);
    sweep(&mut desk, 2, &[127]);
    assert_eq!([desk.get("/macro/1"), desk.get("/master/blackout")], ["1", "on"]);
}

#[test]
fn a_knob_that_two_banks_share_leaves_each_value_where_it_was() {
    let mut desk = Desk::temple();
    for (bank, address) in [("1", "/macro/1"), ("2", "/look/vignette")] {
        desk.set("/master/bank", bank);
        desk.learn(address);
        sweep(&mut desk, 0x10, &[0]);
    }
    for (bank, amounts) in [("1", &[0x20][..]), ("2", &[0, 0x7f]), ("1", &[0x7e])] {
        desk.set("/master/bank", bank);
        sweep(&mut desk, 0x10, amounts);
    }
    assert_eq!([desk.get("/macro/1"), desk.get("/look/vignette")], ["0.252", "1"]);
}

#[test]
fn shift_is_held_for_learning_outlasts_a_preset_change_and_leaves_other_controls_alone() {
    let mut desk = Desk::bound(&[
        r#"target = "/master/shift", note = 1"#,
        r#"target = "/master/blackout", note = 2"#,
        r#"target = "/master/bank", note = 3"#,
    ]);
    desk.learn("/preset/next");
    for note in [1, 2, 2, 3] {
        desk.midi(&[0x90, note, 127]);
    }
    assert_eq!((desk.playing(), desk.state().blackout, desk.state().bank), ("b", false, 2));
    desk.midi(&[0x90, 2, 127]);
    assert_eq!(desk.playing(), "a");
    for message in [[0x80, 1, 0], [0x90, 2, 127], [0x90, 3, 127]] {
        desk.midi(&message);
    }
    assert_eq!((desk.playing(), desk.state().blackout, desk.state().bank), ("a", true, 1));
}
