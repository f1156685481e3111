//! Keys pressed on the whole terminal, and what its screen then shows.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};
use stairwell::engine::{Command, Report};
use stairwell::tui::{self, Input};

use crate::support::player::Player;
use crate::support::{BALL, BREATH, TEMPLE};

#[test]
fn it_opens_on_the_stair_join_with_the_status_in_view() {
    let mut player = Player::two_presets();
    let reports = [
        Report::Osc(Ok(8000)),
        Report::Window(Ok("NVIDIA GeForce RTX 4070 Laptop GPU".into())),
        Report::FramesPerSecond(59.9),
        Report::Midi(Some(vec!["nanoKONTROL2".into()])),
    ];
    reports.into_iter().for_each(|report| player.desk.send(Command::Report(report)));
    player.sees(&["▌k ", "/temple/k", "60 fps", "NVIDIA", "OSC 8000", "MIDI nanoKONTROL2", "120 bpm", "? help"]);
}

#[test]
fn steps_are_round_stop_at_the_ends_and_can_be_undone() {
    let mut player = Player::two_presets();
    for (keys, k) in
        [("l", "0.52"), ("L", "0.72"), (",", "0.718"), ("HHHHH", "0"), ("7\nl", "7"), ("h", "6.98"), ("r", "0.5")]
    {
        player.press(keys);
        assert_eq!(player.desk.get("/temple/k"), k, "after {keys:?}");
    }
    player.press("llL.hH,h");
    assert!(!player.desk.state().slot().is_edited());
}

#[test]
fn a_whole_number_moves_at_every_step_also_through_its_macro() {
    let mut player = Player::with(&[("set/a.toml", &format!("{TEMPLE}method = \"union_columns\""))]);
    player.press("j.");
    assert_eq!(player.desk.get("/temple/steps"), "4");
    player.press("KKKKjl");
    assert_eq!(player.desk.get("/temple/steps"), "5");
}

#[test]
fn a_mistyped_value_is_explained_and_can_be_mended() {
    let mut player = Player::two_presets();
    player.press("0.3x\n");
    player.sees(&["= 0.3x", "k takes a number"]);
    player.press("\x08\njj\ngroovy\n");
    player.sees(&["Nothing matches"]);
    player.press("\x08e\n");
    assert_eq!(player.desk.get("/temple/k"), "0.3");
    player.sees(&["‹ groove ›", "half width", "unsaved"]);
}

#[test]
fn browsing_never_changes_the_output_and_each_preset_keeps_its_cursor() {
    let mut player = Player::two_presets();
    player.press("j\tj");
    assert_eq!(player.desk.playing(), "a");
    player.press("\n");
    assert_eq!(player.desk.playing(), "b");
    player.press("\x1bp");
    player.sees(&["▌steps"]);
}

#[test]
fn a_row_shows_its_signal_and_its_binding_and_only_signals_need_redrawing() {
    let mut player = Player::with(&[("set/a.toml", &format!("{TEMPLE}{BREATH}"))]);
    player.press("m");
    player.sees(&["LEARN"]);
    player.desk.midi(&[0xb0, 16, 0]);
    player.sees(&["◆ 0.750 by breath", "0.5 ↑CC 16", "CC 16 on Pad"]);
    assert!(player.draw(80, 24).1);
    player.press("MJ");
    assert!(player.desk.state().bindings.is_empty() && !player.draw(80, 24).1);
}

#[test]
fn quitting_or_closing_the_window_asks_about_edits_to_any_preset() {
    for input in [Input::Key(KeyCode::Char('q').into()), Input::WindowClosed] {
        let mut player = Player::two_presets();
        player.press("ln");
        player.input(input);
        player.sees(&["unsaved edits to a."]);
        player.press("b\x1b");
        assert!(player.desk.state().blackout && !player.desk.engine.is_finished());
        player.press("qs");
        player.desk.settle();
        assert!(player.desk.engine.is_finished() && player.desk.folder.read("set/a.toml").contains("k = 0.52"));
    }
}

#[test]
fn quitting_right_after_saving_waits_for_the_save_and_asks_nothing() {
    let mut player = Player::two_presets();
    player.is_disk_slow = true;
    player.press("lsq");
    assert!(!player.desk.engine.is_finished());
    player.desk.settle();
    assert!(player.desk.engine.is_finished() && player.desk.folder.read("set/a.toml").contains("k = 0.52"));
}

#[test]
fn a_paste_goes_only_into_a_value_that_is_being_typed() {
    let mut player = Player::two_presets();
    player.input(Input::Pasted("b".into()));
    player.press("\n");
    player.input(Input::Pasted("1.25\n".into()));
    player.press("\n");
    assert!(player.desk.get("/temple/k") == "1.25" && !player.desk.state().blackout);
}

#[test]
fn a_key_that_is_reported_released_too_acts_once() {
    let mut player = Player::two_presets();
    for kind in [KeyEventKind::Press, KeyEventKind::Release] {
        player.input(Input::Key(KeyEvent::new_with_kind(KeyCode::Char('b'), KeyModifiers::NONE, kind)));
    }
    player.sees(&["BLACKOUT"]);
}

#[test]
fn deep_chains_and_shared_nodes_stay_readable() {
    let link = |n: usize| format!("[nodes.n{n}]\nop = \"combine\"\ninputs = [\"n{0}\", \"n{0}\"]\n", n - 1);
    let chain = |n: usize| format!("[nodes.c{n}]\nop = \"transform\"\ninput = \"c{}\"\n", n - 1);
    let leaves = "draw = [\"c300\"]\n[nodes.c0]\nop = \"box\"\n[nodes.n0]\nop = \"box\"\n".to_owned();
    let text = leaves + &(1..=300).map(chain).chain((1..=60).map(link)).collect::<String>();
    let mut player = Player::with(&[("set/a.toml", &text)]);
    player.press(&"J".repeat(300));
    player.sees(&["300 └─■ c0", "/c0/"]);
    player.press(&"J".repeat(300));
    player.sees(&["└─↑ n59", "426/426"]);
}

#[test]
fn text_from_outside_is_disarmed() {
    let mut player = Player::with(&[("set/\x1b[2J.toml", &format!("title = \"\\u001b[2Jt\"\n{BALL}"))]);
    player.desk.send(Command::Report(Report::Midi(Some(vec!["\x1b]0;x\x07".into()]))));
    player.press("m");
    player.desk.osc("/\x1bc", &[1.into()]);
    player.press("lq");
    let screen = player.draw(200, 60).0;
    assert!(screen.contains("\u{fffd}[2Jt") && !screen.contains(['\x1b', '\x07']), "{screen}");
}

#[test]
fn no_run_of_keys_and_reloads_breaks_it_at_any_size() {
    let wide = TEMPLE.replace("[nodes.dome]", "[nodes.\"円蓋 é\"]").replace("\"dome\"", "\"円蓋 é\"") + BREATH;
    let mut player = Player::with(&[("set/a.toml", &wide), ("set/b.toml", "draw = []"), ("set/c.toml", "[")]);
    let mut random = fastrand::Rng::with_seed(3);
    let keys: Vec<char> =
        "hjklHJKL,.jjJJ\n\n\t\t\x1b\x1b rdmMnpRyq?1-円aawiDex<>oO~uU*!PPcv/:S'gz=Icc={}WN".chars().collect();
    for round in 0..4000 {
        player.press(&random.choice(&keys).unwrap().to_string());
        if round % 50 == 0 {
            player.desk.midi(&[0xb0, random.u8(..40), 64]);
            player.desk.edit_file("set/b.toml", random.choice(["draw = []", BALL, TEMPLE, "["]).unwrap());
        }
        let button = MouseButton::Left;
        let kinds = [MouseEventKind::Down(button), MouseEventKind::Drag(button), MouseEventKind::ScrollDown];
        if round % 3 == 0 {
            player.mouse(random.choice(kinds).unwrap(), random.u16(..100), random.u16(..30));
        }
        player.desk.wait(0.05);
        let (width, height) = if random.bool() { (30, 12) } else { (220, 70) };
        player.draw(random.u16(..width), random.u16(..height));
    }
    player.press("\x1b\x1b?");
    player.sees(&["Reset to the saved value"]);
    player.press(&"j".repeat(30));
    player.sees(&["Quit; sets edits aside"]);
}

#[test]
fn the_controllers_page_lists_edits_relearns_and_removes_bindings_beside_the_input() {
    let mut player = Player::two_presets();
    player.desk.plug_in(&["Pad"]);
    player.press("m");
    [[16, 127], [16, 126], [17, 5]].into_iter().for_each(|[number, value]| player.desk.midi(&[0xb0, number, value]));
    player.press("c");
    player.sees(&["▌CC 16", "↓ move", "move down to pick up /temple/k", "not bound"]);
    player.press("\njj\n1\n");
    player.sees(&["range takes two different numbers"]);
    player.press(" 3\njl\x1bn");
    player.sees(&["range 1 3, invert", "rests"]);
    player.press("m");
    player.desk.midi(&[0xb0, 18, 0]);
    player.desk.settle();
    let rig = player.desk.folder.read("config/rig.toml");
    assert!(["cc = 18", "range = [1, 3]", "invert = true"].iter().all(|line| rig.contains(line)), "{rig}");
    player.press("M");
    player.sees(&["Nothing is bound yet"]);
}

#[test]
fn a_parameter_is_put_on_a_macro_by_keys() {
    let mut player = Player::two_presets();
    player.press("J=8");
    player.sees(&["Macro 8 sweeps /ground/"]);
    player.press("\x1bK=\t21 1.5\nKKKKj=Reach\n");
    player.sees(&["▌2 Reach", "Sweeps temple/k from 1 to 1.5.", "unsaved"]);
    player.desk.set("/macro/2", "1");
    assert_eq!([player.desk.get("/temple/k"), player.desk.get("/temple/steps")], ["1.5", "3"]);
}

#[test]
fn one_key_opens_the_network_and_a_stranger_holds_no_other_key_up() {
    let mut player = Player::two_presets();
    player.press("W");
    let reports =
        [Report::Osc(Ok(8000)), Report::Lan(vec![[192, 0, 2, 1].into()]), Report::Stranger([192, 0, 2, 7].into())];
    reports.into_iter().for_each(|report| player.desk.send(Command::Report(report)));
    player.press("l");
    player.sees(&["host 192.0.2.1, send port 8000, receive port 9000", "192.0.2.7 wants to play", "0.52"]);
    player.press("yc\t");
    player.sees(&["▌192.0.2.7", "trusted"]);
    player.press("M");
    assert!(player.desk.state().rig.trusted.is_empty());
}

#[test]
fn the_manual_lists_the_keys_as_they_are() {
    let table = tui::manual_table();
    let manual = include_str!("../../docs/keys.md").replace("\r\n", "\n");
    assert!(manual.contains(&table), "docs/keys.md should have this table:\n{table}");
}
