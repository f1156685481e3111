//! The set list, reloading and saving: nothing is lost, and the picture plays on.

use std::fs;

use stairwell::engine::{Command, Edits, Engine};
use stairwell::preset::{Edit, factory};

use crate::support::desk::Desk;
use crate::support::player::Player;
use crate::support::{BALL, Folder, TEMPLE, TRIANGLE};

const FILE: &str = "set/temple.toml";
const MODEL: &str = "draw = ['m']\n[nodes.m]\nop = 'load_mesh'\npath = 'm.obj'\n";
const BAD_MESH: &str = "v 0 0 x\n";

/// Of the mesh that the node `m` draws.
fn triangles(desk: &Desk) -> Option<usize> {
    let preset = desk.state().preset();
    let file = &preset.nodes[preset.find_node("m").unwrap()].files[0];
    Some(desk.state().scene().assets.get(file)?.mesh()?.triangles.len())
}

fn problems(desk: &Desk) -> String {
    desk.state().slot().problems().map(ToString::to_string).collect()
}

fn names(desk: &Desk) -> Vec<&str> {
    desk.state().set.iter().map(|slot| slot.name.as_str()).collect()
}

fn save(desk: &mut Desk) {
    desk.send(Command::Save);
    desk.settle();
}

#[test]
fn a_preset_keeps_its_tweaks_when_left_until_it_is_reverted() {
    let mut desk = Desk::with(&[(FILE, TEMPLE), ("set/z.toml", BALL)]);
    desk.set("/temple/k", "1.5");
    desk.osc("/preset/next", &[]);
    desk.osc("/preset/next", &[]);
    assert_eq!(desk.get("/temple/k"), "1.5");
    desk.send(Command::Revert);
    assert_eq!(desk.get("/temple/k"), "0.5");
}

#[test]
fn saving_changes_only_the_value_and_is_not_taken_for_an_edit() {
    let mut desk = Desk::temple();
    desk.set("/temple/k", "1.5");
    save(&mut desk);
    assert_eq!(desk.folder.read(FILE), TEMPLE.replace("k = 0.5", "k = 1.5"));
    assert!(desk.notice().starts_with("Saved") && !desk.state().slot().is_edited());
}

#[test]
fn moves_made_while_a_save_is_on_its_way_stay() {
    let mut desk = Desk::temple();
    desk.set("/temple/k", "1.5");
    desk.send(Command::Save);
    let job = desk.engine.take_job().unwrap();
    desk.set("/temple/k", "0.5");
    let news = desk.disk.work(job);
    desk.send(Command::Disk(news));
    desk.settle();
    assert!(desk.get("/temple/k") == "0.5" && desk.state().slot().is_edited());
    save(&mut desk);
    assert_eq!(desk.folder.read(FILE), TEMPLE);
}

#[test]
fn a_reload_keeps_the_tweaks_that_the_file_did_not_touch_and_names_the_others() {
    let mut desk = Desk::temple();
    for (address, text) in
        [("/temple/k", "1.5"), ("/temple/method", "groove"), ("/temple/steps", "0.3"), ("/dome/center/y", "2")]
    {
        desk.set(address, text);
    }
    let edited = TEMPLE.replace("k = 0.5", "k = 0.9").replace("radius = 1", "center = [1, 0, 0]");
    desk.edit_file(FILE, &edited.replace("[nodes.ground]", "[nodes.extra]\nop = \"box\"\n[nodes.ground]"));
    let values = ["/temple/k", "/temple/method", "/temple/steps", "/dome/center"].map(|address| desk.get(address));
    assert_eq!(values, ["0.9", "groove", "0.3", "1 2 0"]);
    assert_eq!(desk.notice(), "Reloaded temple, replacing your temple/k 1.5");
}

#[test]
fn a_broken_file_leaves_the_last_good_scene_and_says_where() {
    let mut desk = Desk::temple();
    desk.edit_file(FILE, &TEMPLE.replace("op = \"plane\"", "op = \"sphere_mesh\""));
    assert!(desk.notice().contains("temple.toml:15:") && desk.notice().contains("a mesh"), "{}", desk.notice());
    desk.set("/temple/k", "1");
    desk.edit_file(FILE, TEMPLE);
    assert!(desk.state().slot().problem.is_none() && desk.get("/temple/k") == "1");
}

#[test]
fn a_file_that_changed_or_broke_is_overwritten_only_on_request_and_then_kept() {
    for theirs in [TEMPLE.replace("steps = 3", "steps = 7"), "draw = [".into()] {
        let mut desk = Desk::temple();
        desk.set("/temple/k", "1.5");
        desk.folder.write(FILE, &theirs);
        for may_overwrite in [false, true] {
            desk.send(Command::Save);
            desk.finish_jobs();
            assert_eq!((desk.state().conflicts.len(), &desk.folder.read(FILE)), (1, &theirs));
            desk.send(Command::Overwrite(may_overwrite));
            desk.finish_jobs();
        }
        assert!(desk.folder.read(FILE).contains("k = 1.5"));
        assert_eq!(desk.folder.read("set/temple.toml.1.bak"), theirs);
    }
}

#[test]
fn an_edited_factory_preset_is_saved_among_the_users_own_and_takes_its_place() {
    let mut desk = Desk::start(Folder::with(&[("config/presets/mine.toml", BALL)]), None);
    let expected: Vec<&str> = factory::SET.iter().map(|&(name, _)| name).chain(["mine"]).collect();
    desk.set("/camera/fov", "33.3");
    save(&mut desk);
    assert!(desk.folder.read(&format!("config/presets/{}.toml", expected[0])).contains("33.3"));

    let desk = Desk::start(desk.folder, None);
    assert_eq!((names(&desk), desk.get("/camera/fov")), (expected, "33.3".into()));
}

#[test]
fn a_bare_model_is_never_written_and_comes_back_as_it_was_saved() {
    let mut desk = Desk::start(Folder::with(&[("cow.obj", TRIANGLE)]), Some("cow.obj"));
    for fov in ["30", "31"] {
        desk.set("/camera/fov", fov);
        save(&mut desk);
    }
    let desk = Desk::start(desk.folder, Some("cow.obj"));
    assert_eq!([desk.folder.read("cow.obj"), desk.get("/camera/fov")], [TRIANGLE, "31"]);
}

#[test]
fn a_mesh_reloads_and_a_broken_one_leaves_the_old() {
    let mut desk = Desk::with(&[("set/p.toml", MODEL), ("set/m.obj", TRIANGLE)]);
    desk.edit_file("set/m.obj", BAD_MESH);
    assert!(triangles(&desk) == Some(1) && desk.notice().contains("m.obj:1:"), "{}", desk.notice());
    desk.edit_file("set/m.obj", &format!("{TRIANGLE}v 0 0 1\nf 1 2 4\n"));
    assert_eq!((triangles(&desk), desk.notice(), &*problems(&desk)), (Some(2), "Reloaded p", ""));
}

#[test]
fn a_mesh_stays_when_an_edit_names_a_bad_file() {
    let mut desk = Desk::with(&[("set/p.toml", MODEL), ("set/m.obj", TRIANGLE), ("set/bad.obj", BAD_MESH)]);
    desk.edit_file("set/p.toml", &MODEL.replace("m.obj", "absent.obj"));
    assert!(triangles(&desk) == Some(1) && problems(&desk).contains("absent.obj"));

    desk.send(Command::Edit(Edit::SetFile { node: "m".into(), key: "path", file: desk.folder.path("set/bad.obj") }));
    assert_eq!(triangles(&desk), Some(1));
    desk.settle();
    assert!(triangles(&desk) == Some(1) && problems(&desk).contains("bad.obj:1:"), "{}", problems(&desk));
}

#[test]
fn a_preset_opens_without_the_files_that_cannot_be_read() {
    let preset = format!("{MODEL}[nodes.sky]\nop = 'environment'\npath = 'sky.hdr'\n");
    let files = [("p.toml", &*preset), ("m.obj", BAD_MESH), ("sky.hdr", "#?RADIANCE\n")];
    let mut desk = Desk::start(Folder::with(&files), Some("p.toml"));
    assert!(triangles(&desk).is_none() && problems(&desk).contains("m.obj:1:"));
    desk.edit_file("m.obj", TRIANGLE);
    assert!(triangles(&desk) == Some(1) && problems(&desk).contains("sky.hdr"));
    desk.send(Command::Edit(Edit::Delete("sky".into())));
    desk.settle();
    assert_eq!(problems(&desk), "");
}

#[test]
fn a_broken_shape_holds_up_neither_a_reload_nor_the_news_of_one() {
    let preset = "draw = ['it']\nnodes.it = { op = 'custom', path = 'it.wgsl', a = 0 }\n";
    let shape = "fn shape(p: vec3f, knobs: Knobs) -> f32 {\nreturn length(p) - 1;\n}";
    let mut player = Player::with(&[("set/p.toml", preset), ("set/it.wgsl", shape)]);
    player.desk.edit_file("set/it.wgsl", &shape.replace("length", "lenght_of"));
    player.desk.edit_file("set/p.toml", &preset.replace("a = 0", "a = 0.5"));
    assert_eq!((&*player.desk.get("/it/a"), player.desk.state().scene().assets.len()), ("0.5", 1));

    player.desk.send(Command::Edit(Edit::Bypass("it".into())));
    player.desk.edit_file("set/p.toml", &preset.replace("a = 0", "a = 0.75"));
    player.sees(&["it.wgsl:2:", "The file has changed too"]);
}

#[test]
fn the_set_follows_its_folder_and_steps_over_what_is_broken() {
    let mut desk = Desk::with(&[("set/a.toml", "draw = ["), (FILE, TEMPLE), ("set/.hidden.toml", BALL)]);
    desk.edit_file("set/b.toml", BALL);
    assert_eq!((names(&desk), desk.playing()), (vec!["a", "b", "temple"], "temple"));
    desk.osc("/preset/load", &["a".into()]);
    assert!(desk.playing() == "temple" && desk.notice().contains("a.toml:1:"));
    desk.osc("/preset/next", &[]);
    assert_eq!(desk.playing(), "b");

    ["set/b.toml", FILE].into_iter().for_each(|name| fs::remove_file(desk.folder.path(name)).unwrap());
    desk.settle();
    assert_eq!((names(&desk), desk.playing()), (vec!["a", "b"], "b"));
    save(&mut desk);
    assert_eq!(desk.folder.read("set/b.toml"), BALL);
}

#[test]
fn a_save_that_fails_keeps_the_edits_and_calls_off_quitting() {
    let mut desk = Desk::start(Folder::with(&[("config/presets", "a file where the folder should be")]), None);
    desk.set("/camera/fov", "33.3");
    desk.send(Command::Quit(Edits::Save));
    desk.settle();
    assert!(desk.notice().starts_with("Not saved") && desk.state().slot().is_edited() && !desk.engine.is_finished());
}

#[test]
fn quitting_unasked_sets_the_edits_aside_first() {
    let mut desk = Desk::temple();
    desk.set("/temple/k", "1.5");
    desk.send(Command::Quit(Edits::SetAside));
    assert!(!desk.engine.is_finished());
    desk.finish_jobs();
    assert!(desk.engine.is_finished() && desk.folder.read("config/unsaved/temple-1.toml").contains("k = 1.5"));
    assert_eq!(desk.folder.read(FILE), TEMPLE);
}

#[test]
fn with_nothing_to_play_it_does_not_start() {
    let folder = Folder::with(&[("bad.toml", "draw = 1"), ("empty/notes.txt", ""), ("bad.obj", BAD_MESH)]);
    for (path, cause) in
        [("bad.toml", "bad.toml:1:"), ("bad.obj", "bad.obj:1:"), ("empty", "no preset"), ("absent.toml", "absent.toml")]
    {
        let problem = Engine::start(Some(&folder.path(path)), &folder.path("config")).err().unwrap();
        assert!(problem.to_string().contains(cause), "{problem}");
    }
}

#[test]
fn the_files_beside_a_model_or_a_depth_map_are_watched_too() {
    let nodes = "nodes.m = { op = 'load_mesh', path = 'm.obj' }\nnodes.p = { op = 'depth_plane', image = 'p.png' }";
    let model = format!("mtllib m.mtl\nusemtl paint\n{TRIANGLE}");
    let folder = Folder::with(&[("set/m.toml", &format!("draw = ['m']\n{nodes}")), ("set/m.obj", &model)]);
    image::RgbImage::new(2, 2).save(folder.path("set/p.png")).unwrap();
    let mut desk = Desk::start(folder, Some("set"));
    let asset = |desk: &Desk, name: &str| {
        desk.state().scene().assets.iter().find(|(path, _)| path.ends_with(name)).unwrap().1.clone()
    };
    for (text, color) in [("Kd 1 0 0", glam::Vec3::X), ("Kd 0 0 1.0", glam::Vec3::Z)] {
        desk.edit_file("set/m.mtl", &format!("newmtl paint\n{text}\n"));
        assert_eq!(asset(&desk, "m.obj").mesh().unwrap().colors[0], color);
    }
    let model = asset(&desk, "m.obj");
    desk.edit_file("set/p.json", r#"{"image_size": [2, 2], "intrinsics": [2, 0, 0.5, 0, 2, 0.5, 0, 0, 1]}"#);
    assert!(matches!(asset(&desk, "p.png").photo().unwrap().lens, Ok(Some(_))));
    assert!(std::sync::Arc::ptr_eq(&model, &asset(&desk, "m.obj")));
}

#[test]
fn a_preset_from_a_later_release_is_never_saved_over() {
    let (mut desk, later) = (Desk::temple(), TEMPLE.replace("version = 1", "version = 2"));
    desk.set("/temple/k", "1.5");
    desk.edit_file(FILE, &later);
    desk.send(Command::Save);
    desk.settle();
    assert!(desk.notice().contains("Not saved") && desk.notice().contains("temple.toml:2: this file is version 2"));
    assert!(desk.state().conflicts.is_empty() && desk.folder.read(FILE) == later && desk.get("/temple/k") == "1.5");
}
