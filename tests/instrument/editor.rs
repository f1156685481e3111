//! Making and changing presets from the terminal.

use std::process::Command;

use crossterm::event::{KeyCode, MouseButton, MouseEventKind};
use ratatui::style::Color;
use stairwell::render::{Gpu, Method, Renderer};
use stairwell::tui::{App, Depth, Input, Preferences, Theme};

use crate::support::desk::Desk;
use crate::support::player::Player;
use crate::support::{BALL, BREATH, Folder, TEMPLE, TRIANGLE};

#[test]
fn a_scene_is_built_from_nothing_by_keys_and_looks_the_same_after_saving_and_reloading() {
    let mut player = Player::with(&[("set/a.toml", BALL), ("set/models/wing.obj", TRIANGLE)]);
    player.press("\tashrine\n");
    player.sees(&["This preset is empty"]);
    player.press("aplane\nwstair_combine\n");
    player.press("asphere\nedome\n1.2\n/dome color\n#ff8800\n");
    player.press("/dome center\n jj0.4\n");
    player.press("wtwist\n30\n/stair k\n0.7\n~new lfo\nLL");
    player.sees(&["~ lfo", "Adds 1.2 × lfo to stair_combine/k"]);
    player.press("/lfo shape\n\nzig\naload_mesh\nmodels/wi\n");
    player.press("s");

    let desk = &player.desk;
    let text = desk.folder.read("set/shrine.toml");
    assert!(text.contains("inputs = [\"plane\", \"twist\"]") && text.contains("path = \"models/wing.obj\""), "{text}");
    assert!(!desk.state().slot().is_edited(), "{text}");

    let size = glam::UVec2::new(64, 36);
    let mut renderer = Renderer::with_method(&Gpu::without_window().unwrap(), Method::Tapes);
    let mut picture = |desk: &Desk, seconds| {
        let shot = desk.state().shot(seconds);
        renderer.draw(&shot.live, &shot.assets, size).unwrap();
        renderer.read_picture().unwrap()
    };
    // Undone and redone, the last edits leave the scene that was built, and not the one that was read back.
    player.press("uuUU");
    let (built, later) = (picture(&player.desk, 0.2), picture(&player.desk, 1.0));
    let reloaded = Desk::start(player.desk.folder, Some("set/shrine.toml"));
    assert!(built == picture(&reloaded, 0.2) && later == picture(&reloaded, 1.0));
    assert!(built != later, "the signal moves the picture");
    let check = Command::new(env!("CARGO_BIN_EXE_stairwell"))
        .arg("check")
        .arg(reloaded.folder.path("set/shrine.toml"))
        .output();
    assert!(String::from_utf8(check.unwrap().stdout).unwrap().contains("ok, 6 nodes, 1 triangles"));
}

#[test]
fn any_run_of_keys_undone_gives_back_the_file_byte_for_byte() {
    let moves = [
        "a\n",
        "abox\n",
        "aremap\n",
        "ablend_mesh\n",
        "wtransform\n",
        "i\n",
        "i\t\n",
        "D",
        "x",
        "<",
        ">",
        "o",
        "O",
        "eone\n",
        "e二\n",
        "~\n",
        "~\t\t\t\n",
        "!",
        "*",
        "S1",
        "S2",
        "'1",
        "=3\n",
        "l",
        "H",
        "d",
        " ",
        "j",
        "j",
        "J",
        "J",
        "K",
        "s",
    ];
    let text = format!("{TEMPLE}{BREATH}").replace('\n', "\r\n");
    for seed in 0..25 {
        let (mut player, mut random) = (Player::with(&[("set/a.toml", &text)]), fastrand::Rng::with_seed(seed));
        let mut pressed = Vec::new();
        for _ in 0..40 {
            let keys = *pressed.push_mut(*random.choice(&moves).unwrap());
            player.press(keys);
            player.press("\x1b\x1b");
            player.desk.wait(0.4);
            player.draw(80, 24);
            assert!(!player.desk.notice().contains("internal fault"), "{pressed:?}");
        }
        player.press("u");
        while player.desk.notice() != "There is nothing to undo" {
            player.press("u");
        }
        player.press("s");
        assert_eq!(player.desk.folder.read("set/a.toml"), text, "{pressed:?}");
        assert!(!player.desk.state().slot().is_edited());
    }
}

#[test]
fn one_gesture_is_one_step_of_undo_by_key_or_by_fader() {
    let mut player = Player::at(Desk::bound(&["target = '/dome/radius', cc = 1, takeover = 'jump'"]));
    player.press("llljl");
    player.desk.wait(2.0);
    (0..100).for_each(|amount| player.desk.midi(&[0xb0, 1, amount]));
    player.desk.wait(2.0);
    player.desk.midi(&[0xb0, 1, 127]);
    for wanted in [["0.56", "3.1", "2.431"], ["0.56", "3.1", "1"], ["0.56", "3", "1"], ["0.5", "3", "1"]] {
        player.press("u");
        assert_eq!(["/temple/k", "/temple/steps", "/dome/radius"].map(|address| player.desk.get(address)), wanted);
    }
    player.press("U");
    player.sees(&["Redone: moved temple/k", "0.56"]);
    player.press("nu");
    player.sees(&["There is nothing to undo"]);
}

#[test]
fn a_held_key_is_one_step_of_undo_while_a_controller_streams() {
    let mut player = Player::at(Desk::bound(&["target = '/dome/radius', cc = 1, takeover = 'jump'"]));
    for amount in 0..5 {
        player.press("l");
        player.desk.midi(&[0xb0, 1, amount]);
    }
    assert_eq!(player.desk.get("/temple/k"), "0.6");
    player.press("u");
    assert_eq!(player.desk.get("/temple/k"), "0.5");
}

#[test]
fn nodes_are_rewired_reordered_and_switched_off_with_the_cursor_staying_on_them() {
    let mut player = Player::two_presets();
    let inputs = |player: &Player| {
        let preset = player.desk.state().preset();
        preset.names(&preset.nodes[preset.find_node("temple").unwrap()].inputs).join(" ")
    };
    for (keys, wanted) in [
        ("]>", "dome ground"),
        ("D", "dome ground ground_2"),
        ("o", "dome ground"),
        ("x", "dome ground"),
        ("/temple k\nidome\n", "ground"),
    ] {
        player.press(keys);
        assert_eq!(inputs(&player), wanted, "after {keys:?}");
    }
    player.sees(&["unused"]);
    player.press("i");
    let screen = player.draw(80, 24).0;
    assert!(screen.contains("3 of 3"), "ground, dome and the picture, but not temple itself:\n{screen}");
    player.press("\x1b/dome radius\nito the pic\nito temple\n");
    assert_eq!((&*inputs(&player), player.desk.state().preset().draw.len()), ("ground dome", 1));
    player.press("emaster\n");
    player.sees(&["own addresses"]);
}

#[test]
fn a_file_that_changes_under_unsaved_structure_loses_neither_version() {
    let theirs = TEMPLE.replace("steps = 3", "steps = 9");
    let edited = || {
        let mut player = Player::with(&[("set/a.toml", TEMPLE)]);
        player.press("abox\n");
        player.desk.edit_file("set/a.toml", &theirs);
        player.sees(&["The file has changed too", "box"]);
        player
    };
    let mut player = edited();
    player.press("s");
    assert_eq!(player.desk.folder.read("set/a.toml"), theirs);
    player.press("o");
    assert!(player.desk.folder.read("set/a.toml").contains("[nodes.box]"));
    assert_eq!(player.desk.folder.read("set/a.toml.1.bak"), theirs);

    let mut player = edited();
    player.press("Ry");
    assert!(player.desk.get("/temple/steps") == "9" && player.desk.state().lookup("/box/size").is_none());
    player.press("u");
    assert_eq!(player.desk.get("/box/size"), "1 1 1");
}

#[test]
fn a_tweak_that_the_file_overrules_comes_back_with_undo() {
    let mut player = Player::with(&[("set/a.toml", TEMPLE)]);
    player.press("L");
    player.desk.edit_file("set/a.toml", &TEMPLE.replace("k = 0.5", "k = 1"));
    assert_eq!(player.desk.get("/temple/k"), "1");
    player.press("u");
    assert_eq!(player.desk.get("/temple/k"), "0.7");
}

#[test]
fn presets_are_copied_renamed_ordered_and_deleted_without_losing_a_file() {
    let mut player = Player::at(Desk::bound(&["target = '/preset/load/b', note = 1"]));
    let names =
        |player: &Player| player.desk.state().set.iter().map(|slot| slot.name.clone()).collect::<Vec<_>>().join(",");
    player.press("L\tD\n");
    assert_eq!((&*names(&player), player.desk.playing(), &*player.desk.get("/temple/k")), ("a,a 2,b", "a 2", "0.7"));
    player.press("x");
    player.sees(&["a 2 is playing"]);
    player.press("jea\n");
    player.sees(&["there is a preset named a already"]);
    player.press("\x08../up\n");
    player.sees(&["cannot contain '.'"]);
    player.press("\x1be夜 drop\n<<");
    assert_eq!(names(&player), "夜 drop,a,a 2");
    player.desk.midi(&[0x90, 1, 127]);
    assert_eq!(player.desk.playing(), "夜 drop");

    player.press("jxy");
    let folder = player.desk.folder;
    assert_eq!(folder.read("config/deleted/a-1.toml"), TEMPLE);
    assert!(folder.read("config/deleted/a-2.toml").contains("k = 0.7"), "its unsaved edits are kept too");
    assert_eq!(names(&Player::at(Desk::start(folder, Some("set")))), "夜 drop,a 2");
}

#[test]
fn a_copy_of_a_factory_preset_or_a_model_is_the_users_own() {
    let mut player = Player::at(Desk::start(Folder::with(&[]), None));
    player.press("\tDmine\n");
    assert_eq!((player.desk.playing(), &*player.desk.state().preset().title), ("mine", "mine"));
    assert!(player.desk.folder.path("config/presets/mine.toml").exists());

    let mut player = Player::at(Desk::start(Folder::with(&[("wing.obj", TRIANGLE)]), Some("wing.obj")));
    player.press("\tDmine\n");
    assert_eq!((player.desk.playing(), player.desk.state().scene().assets.len()), ("mine", 1));
}

#[test]
fn a_colour_keeps_its_hue_through_grey_and_an_ignored_parameter_says_so() {
    let mut player = Player::with(&[("set/a.toml", &format!("{TEMPLE}{BREATH}"))]);
    player.press("/dome color\n#ff0000\n jL");
    assert_eq!(player.desk.get("/dome/color"), "#ff9900");
    player.press(&format!("j{}", "H".repeat(11)));
    assert_eq!(player.desk.get("/dome/color"), "#ffffff");
    player.press(&"L".repeat(11));
    assert_eq!(player.desk.get("/dome/color"), "#ff9900");

    player.press("/breath shape\n\nsquare\n/breath bias\nk");
    assert_eq!(player.cell("bias").fg, Color::DarkGray);
    assert_eq!(player.cell("amplitude").fg, Color::Reset);
    player.press("j");
    player.sees(&["No effect with shape as it is"]);
}

#[test]
fn the_mouse_selects_drags_scrolls_and_answers() {
    let mut player = Player::two_presets();
    let (x, y) = player.find("━●");
    player.mouse(MouseEventKind::Down(MouseButton::Left), x, y);
    player.mouse(MouseEventKind::Drag(MouseButton::Left), 79, y + 5);
    player.mouse(MouseEventKind::Up(MouseButton::Left), 79, y + 5);
    assert_eq!(player.desk.get("/temple/k"), "2");
    player.click("‹ union_stairs");
    player.click("tongue");
    assert_eq!(player.desk.get("/temple/method"), "tongue");

    player.click("■ dome");
    player.sees(&["/dome/radius"]);
    player.mouse(MouseEventKind::ScrollUp, 5, 10);
    player.sees(&["/ground/"]);
    (0..2).for_each(|_| player.click("  b  "));
    assert_eq!((player.desk.playing(), player.desk.state().cued()), ("a", Some(1)));
    player.click("Play ");
    player.sees(&["Snapshots"]);
    player.click("b blackout");
    assert!(player.desk.state().blackout);
    player.press("q");
    player.click("discard");
    assert!(player.desk.engine.is_finished());
}

#[test]
fn keys_are_rebound_in_a_file_and_the_hints_follow() {
    let mut player = Player::two_presets();
    let read = |player: &Player, text| {
        player.desk.folder.write("terminal.toml", text);
        Preferences::read(&player.desk.folder.path("terminal.toml"))
    };
    let preferences = read(&player, "[keys]\nBlackout = ['a', 'ctrl+B']\nundo = 'F11'").unwrap();
    player.app = App::with(&preferences, player.desk.state());
    player.press("ba");
    player.sees(&["BLACKOUT", "a blackout", "F11 undo"]);
    player.press(":add\n");
    player.sees(&["Add a node", "Ctrl-b blackout"]);
    for (text, cause) in [
        ("[keys]\nblakout = 'x'", "nearest is \"blackout\""),
        ("[keys]\nundo = 'Hyper-x'", "not a key"),
        ("keys.undo = 'x'\nkeys.redo = 'x'", "both undo and redo"),
    ] {
        let problem = read(&player, text).unwrap_err();
        assert!(problem.cause.contains(cause) && problem.line == Some(2), "{problem}");
    }
}

#[test]
fn the_master_controls_are_in_reach_from_every_page_and_dialog() {
    for keys in ["", "P", "c", "?", "a", "/", "\n", "e", "=", "S", "lq", "aload_mesh\n", "P\t\t\n"] {
        let mut player = Player::two_presets();
        player.press(keys);
        let before = player.draw(80, 24).0;
        [4, 5, 8, 9].into_iter().for_each(|number| player.input(Input::Key(KeyCode::F(number).into())));
        player.sees(&["BLACKOUT", "FROZEN", "dim 90%", "×1.25"]);
        assert_eq!(player.draw(80, 24).0.lines().nth(22), before.lines().nth(22), "{keys:?} is still open");
    }
}

#[test]
fn each_kind_of_terminal_gets_only_colours_that_it_can_show() {
    let mut player = Player::two_presets();
    player.press("/dome color\n ");
    let mut colors = |depth, is_light| {
        player.app.set_theme(Theme { depth, is_light });
        player.screen(80, 24).0.content.iter().flat_map(|cell| [cell.fg, cell.bg]).collect::<Vec<_>>()
    };
    assert!(colors(Depth::Full, false).contains(&Color::Rgb(0xe0, 0x80, 0x20)));
    assert!(colors(Depth::Indexed, false).contains(&Color::Indexed(172)));
    assert!(!colors(Depth::Sixteen, false).iter().any(|color| matches!(color, Color::Rgb(..) | Color::Indexed(_))));
    assert!(!colors(Depth::Full, true).contains(&Color::Yellow));
    assert!(colors(Depth::None, false).iter().all(|&color| color == Color::Reset));
}

#[test]
fn wide_names_keep_the_frames_in_line() {
    let mut player = Player::two_presets();
    player.press(&format!("e{}\n=1\nPe{}\n", "円蓋".repeat(20), "広い🙂".repeat(9)));
    for page in ["", "P"] {
        player.press(page);
        let screen = player.screen(80, 24).0;
        assert!((1..19).all(|y| "│┃╮╯".contains(screen[(79, y)].symbol())), "{}", player.draw(80, 24).0);
    }
}

#[test]
fn pictures_and_text_are_added_from_the_palette() {
    let mut player = Player::with(&[("set/a.toml", BALL)]);
    for name in ["set/logo.png", "set/far.png"] {
        image::RgbImage::new(2, 2).save(player.desk.folder.path(name)).unwrap();
    }
    player.press("aflat\nlogo\n");
    player.press("adepth_solid\nlogo\nidepth…\nfar\n");
    player.press("atext\ni\nAphex\\nTwin\ns");
    let saved = stairwell::preset::Preset::open(&player.desk.folder.path("set/a.toml")).unwrap();
    for written in ["image = \"logo.png\"\nthickness = 0", "object_space = 1\ndepth = \"far.png\""] {
        assert!(saved.source.contains(written), "{}", saved.source);
    }
    assert_eq!(saved.nodes[saved.find_node("text").unwrap()].text, "Aphex\nTwin");
    assert_eq!(player.desk.state().scene().assets.len(), 3);
}
