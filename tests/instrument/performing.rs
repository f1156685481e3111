//! Cues, transitions, snapshots, the tempo and signals, on a clock that the test turns.

use stairwell::control::audio::{Beat, Heard, Input, News, Request};
use stairwell::engine::{Command, Control, Master};
use stairwell::ops::signal::Sound;

use crate::support::desk::Desk;
use crate::support::player::Player;
use crate::support::{BALL, BREATH, Folder, TEMPLE};

const SNAPSHOTS: &str = "[snapshots]\n1.temple = { k = 0.2 }\n2.temple = { k = 1.2, steps = 9 }\n";

fn three() -> Player {
    Player::with(&[
        ("set/a.toml", &format!("{TEMPLE}{BREATH}{SNAPSHOTS}")),
        ("set/b.toml", BALL),
        ("set/c.toml", "draw = []"),
    ])
}

/// As the picture has it.
fn live(desk: &Desk, address: &str) -> f32 {
    desk.state().live(desk.now).number(desk.state().preset().find(address).unwrap())
}

#[track_caller]
fn is_near(found: f32, wanted: f32) {
    assert!((found - wanted).abs() < 0.002, "{found} is not {wanted}");
}

#[test]
fn browsing_and_cueing_leave_the_output_alone_until_go() {
    let mut player = three();
    player.press("P\t\t\tjj k");
    player.sees(&["▷ c", "cued", "Preview"]);
    assert_eq!((player.desk.playing(), player.desk.state().show.take), ("a", 0));
    player.press("g");
    assert_eq!((player.desk.playing(), player.desk.state().cued()), ("c", None));
    player.desk.osc("/preset/cue", &["b".into()]);
    player.desk.osc("/preset/go", &[]);
    assert_eq!(player.desk.playing(), "b");
}

#[test]
fn a_change_waits_for_the_bar_and_then_fades_for_its_beats_with_both_scenes_moving() {
    let mut player = three();
    player.desk.set("/preset/launch", "bar");
    player.desk.set("/preset/transition", "crossfade");
    player.desk.wait(0.7);
    player.press("n");
    player.sees(&["in 3"]);
    player.desk.wait(1.29);
    assert_eq!(player.desk.playing(), "a");
    player.desk.wait(1.01);
    let change = player.desk.state().change(player.desk.now).unwrap();
    assert_eq!((player.desk.playing(), change.is_morph), ("b", false));
    is_near(change.share, 0.5);
    is_near(
        change.leaving.live.number(change.leaving.live.preset().find("temple/k").unwrap()),
        0.5 - 0.25 * 0.5_f32.sqrt(),
    );
    player.sees(&["fade 50%"]);

    // A press that is a little late for its bar was meant for that bar.
    player.desk.wait(1.03);
    assert!(player.desk.state().change(player.desk.now).is_none());
    player.press("n");
    assert_eq!(player.desk.playing(), "c");
}

#[test]
fn a_morph_is_for_two_scenes_with_fields_and_others_crossfade() {
    let mut desk = three().desk;
    desk.set("/preset/transition", "morph");
    for is_morph in [true, false] {
        desk.osc("/preset/next", &[]);
        assert_eq!(desk.state().change(desk.now).unwrap().is_morph, is_morph);
    }
    assert_eq!(desk.notice(), "Crossfading, not morphing: c draws no field");
}

#[test]
fn a_set_list_orders_the_set_and_advances_it_on_the_bar() {
    let list =
        "launch = 'bar'\nadvance = 2\npresets = [{ preset = 'more/b', bars = 1 }, 'gone.toml', 'temple', 'a.toml']";
    let folder =
        Folder::with(&[("night.toml", list), ("more/b.toml", BALL), ("a.toml", TEMPLE), ("unlisted.toml", BALL)]);
    let mut desk = Desk::start(folder, Some("night.toml"));
    assert!(desk.state().set.len() == 4 && desk.state().set[1].problem.is_some());
    for (seconds, playing) in [
        (1.99, "b"),
        (0.02, "temple"),
        (3.98, "temple"),
        (0.02, "a"),
        (4.0 + 10.0 * 360.0, "b"),
        (1.98, "b"),
        (0.02, "temple"),
    ] {
        desk.wait(seconds);
        assert_eq!(desk.playing(), playing, "at {}", desk.now);
    }
    desk.edit_file("night.toml", "presets = ['a', 'temple'");
    assert!(desk.state().set.len() == 4 && desk.state().set_problem.is_some());
    desk.edit_file("night.toml", "presets = ['a', 'temple']");
    desk.wait(60.0);
    assert_eq!((desk.state().set.len(), desk.playing(), &*desk.get("/preset/launch")), (2, "temple", "now"));
}

#[test]
fn a_recall_glides_can_be_interrupted_without_a_jump_and_is_undone_in_one_step() {
    let mut player = three();
    player.desk.set("/snapshot/beats", "4");
    player.press("P2");
    player.desk.wait(1.0);
    is_near(live(&player.desk, "temple/steps"), 6.0);
    player.sees(&["2 ◐"]);
    player.press("1");
    is_near(live(&player.desk, "temple/steps"), 6.0);
    player.desk.wait(1.0);
    is_near(live(&player.desk, "temple/steps"), 4.5);
    player.desk.set("/temple/k", "2");
    player.desk.wait(1.1);
    assert_eq!([player.desk.get("/temple/k"), player.desk.get("/temple/steps")], ["2", "3"]);
    player.press("uuu");
    assert!(!player.desk.state().slot().is_edited());
    player.press("5");
    player.sees(&["Snapshot 5 of a is empty"]);
}

#[test]
fn a_stored_snapshot_is_saved_and_recalled_whatever_the_cursor_does() {
    let mut player = three();
    player.press("LS3LLs\tj");
    let mut desk = Desk::start(player.desk.folder, Some("set"));
    desk.osc("/snapshot/recall", &[3.into()]);
    desk.wait(1.1);
    assert_eq!(desk.get("/temple/k"), "0.7");
}

#[test]
fn the_crossfader_never_jumps_and_arrives_with_its_ends() {
    let mut desk = three().desk;
    for (position, k) in [(0.01, 0.507), (0.5, 0.85), (1.0, 1.2), (0.5, 0.7), (0.75, 0.95), (0.0, 0.2), (0.25, 0.45)] {
        desk.set("/snapshot/fader", &position.to_string());
        is_near(desk.get("/temple/k").parse().unwrap(), k);
    }
}

#[test]
fn randomising_leaves_locks_alone_and_is_undone_in_one_step() {
    let mut player = three();
    player.press("!P*");
    player.desk.wait(1.1);
    assert!(player.desk.get("/temple/k") == "0.5" && player.desk.get("/dome/center") != "0 0 0");
    player.press("uu");
    assert!(!player.desk.state().slot().is_edited());
}

#[test]
fn speed_freeze_and_the_offset_move_signals_without_a_jump() {
    let mut desk = three().desk;
    let wave = |bars: f32| 0.5 + 0.25 * (std::f32::consts::TAU * bars / 4.0).cos();
    desk.wait(1.0);
    desk.set("/master/freeze", "on");
    desk.wait(1.3);
    is_near(live(&desk, "temple/k"), wave(0.5));
    desk.set("/master/freeze", "off");
    desk.set("/master/speed", "1.37");
    desk.wait(2.0);
    is_near(live(&desk, "temple/k"), wave(0.5 + 1.37));
    desk.set("/master/speed", "1");
    desk.set("/tempo/offset_ms", "200");
    is_near(live(&desk, "temple/k"), wave(0.5 + 1.37));
    desk.wait(17.7);
    is_near(live(&desk, "temple/k"), wave(11.1));
}

#[test]
fn taps_set_the_beat_and_a_resync_the_bar() {
    let mut player = three();
    player.desk.wait(0.23);
    for _ in 0..5 {
        player.press("t");
        player.desk.wait(0.4);
    }
    player.desk.wait(4.0);
    let beats = |player: &Player| 4.0 * player.desk.state().tempo.position(player.desk.now);
    assert!(player.desk.get("/tempo/bpm") == "150" && (beats(&player) - beats(&player).round()).abs() < 0.01);
    player.press("T))");
    player.desk.wait(3.2);
    assert!((beats(&player) % 4.0 - 1.0 / 16.0).abs() < 0.001, "{}", beats(&player));
}

#[test]
fn midi_clock_is_followed_once_chosen_with_its_stop_and_song_position() {
    let mut desk = three().desk;
    let tick = |desk: &mut Desk, count| {
        for _ in 0..count {
            desk.midi(&[0xf8]);
            desk.midi_from("Other", &[0xf8]);
            desk.now += 2.5 / 140.0 - 0.002;
        }
    };
    tick(&mut desk, 48);
    assert!(desk.get("/tempo/bpm") == "120" && desk.notice().contains("Pad sends MIDI clock"));
    desk.set("/tempo/source", "midi");
    tick(&mut desk, 48);
    assert_eq!(desk.get("/tempo/bpm"), "140");
    desk.midi(&[0xfc]);
    let held = live(&desk, "temple/k");
    desk.wait(3.0);
    assert_eq!(live(&desk, "temple/k"), held);
    desk.midi(&[0xf2, 0, 1]);
    desk.midi(&[0xfb]);
    tick(&mut desk, 96);
    assert!((desk.state().tempo.position(desk.now) - 9.0).abs() < 0.005);

    desk.set("/tempo/bpm", "100");
    tick(&mut desk, 24);
    assert_eq!([desk.get("/tempo/source"), desk.get("/tempo/bpm")], ["manual", "100"]);
}

#[test]
fn the_tempo_closes_in_on_the_beat_that_is_heard() {
    let mut desk = three().desk;
    desk.send(Command::Audio(Request::Listen(Some(Input::named("desk")))));
    desk.set("/tempo/source", "audio");
    let period = 60.0 / 128.0;
    for _ in 0..16 {
        desk.wait(0.5);
        let beat = Some(Beat { bpm: 128.0, ago: (desk.now - 0.2) % period });
        desk.send(Command::Sound(News::Heard(Heard { sound: Sound::default(), beat }, desk.now)));
    }
    let beats = 4.0 * desk.state().tempo.position(0.2 + 20.0 * period);
    assert!(desk.get("/tempo/bpm") == "128" && (beats - beats.round()).abs() < 0.01, "{beats}");
}

#[test]
fn notes_and_triggers_play_an_envelope_and_are_never_edits() {
    let hit = "[nodes.hit]\nop = 'envelope'\nsustain = 1\ncurve = 0.5\n[[modulate]]\ntarget = 'temple/k'\nby = 'hit'\n";
    let mut desk = Desk::with(&[("set/a.toml", &format!("{TEMPLE}{hit}"))]);
    desk.learn("/hit/gate");
    desk.midi(&[0x90, 36, 127]);
    desk.midi(&[0x80, 36, 0]);
    desk.wait(1.0);
    desk.midi(&[0x90, 36, 64]);
    desk.wait(1.0);
    is_near(live(&desk, "temple/k"), 0.5 + 64.0 / 127.0);
    desk.midi(&[0x80, 36, 0]);
    desk.wait(1.0);
    is_near(live(&desk, "temple/k"), 0.5);
    desk.osc("/*/trigger", &[1.into()]);
    desk.wait(0.01);
    is_near(live(&desk, "temple/k"), 0.5);
    desk.osc("/hit/trigger", &[]);
    desk.wait(0.01);
    is_near(live(&desk, "temple/k"), 1.5);
    assert!(!desk.state().slot().is_edited());
}

#[test]
fn everything_that_is_played_has_an_address_in_the_manual_and_can_be_learned() {
    let mut desk = three().desk;
    let manual = [include_str!("../../docs/performing.md"), include_str!("../../docs/osc.md")].concat();
    for control in desk.state().controls() {
        assert_eq!(desk.state().lookup(&desk.state().address(control)), Some(control));
    }
    Master::ALL.iter().for_each(|master| assert!(manual.contains(&master.address()), "{master:?}"));
    for (note, address) in
        [(1, "/dome/bypass"), (2, "/snapshot/store/4"), (3, "/preset/cue/c"), (4, "/breath/into/temple/k")]
    {
        desk.learn(address);
        [[0x90, note, 127], [0x80, note, 0], [0x90, note, 127]].iter().for_each(|bytes| desk.midi(bytes));
    }
    let state = desk.state();
    assert!(desk.get("/dome/bypass") == "on" && state.is_lit(Control::Recall(3)) && state.cued() == Some(2));
    assert!(state.knobs().to_text().contains("amount = 2\n"));
    desk.settle();
    assert!(desk.folder.read("config/rig.toml").contains("/breath/into/temple/k"));
}

#[test]
fn a_falling_macro_starts_at_zero_without_a_sign() {
    let falling = [TEMPLE, "[[macro]]\nsweeps = [{ target = 'temple/k', range = [0.5, 0] }]"].concat();
    let mut player = Player::with(&[("set/temple.toml", &falling)]);
    player.press("P");
    player.sees(&[" 0%"]);
}
