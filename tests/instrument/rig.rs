//! The rig file.

use stairwell::control::Binding;
use stairwell::control::rig::{self, Rig};
use stairwell::engine::{Command, Engine};

use crate::support::desk::Desk;
use crate::support::{Folder, TEMPLE};

const RIG: &str = "config/rig.toml";

fn with_rig(text: &str) -> Desk {
    Desk::with(&[("set/temple.toml", TEMPLE), (RIG, text)])
}

#[test]
fn the_first_releases_format_still_plays() {
    let mut desk = with_rig(
        r#"version = 1
        [[bind]]
        target = "/temple/k"
        cc = 16
        channel = 2
        port = "X:X MIDI 1 20:0"
        [[bind]]
        target = "master/blackout"
        note = 36
        [[bind]]
        target = "/dome/center/y"
        osc = "/1/xy"
        argument = 2"#,
    );
    [0, 127].into_iter().for_each(|amount| desk.midi_from("X:X MIDI 1", &[0xb1, 16, amount]));
    desk.midi(&[0x99, 36, 1]);
    desk.osc("/1/xy", &[0.0_f32.into(), 1.0_f32.into()]);
    assert_eq!(
        ["/temple/k", "/master/blackout", "/dome/center"].map(|address| desk.get(address)),
        ["2", "on", "0 4 0"]
    );
}

#[test]
fn edits_keep_the_comments_in_any_way_of_writing_a_list() {
    for text in [
        "# mine\nversion = 1\n\n# left hand\n[[bind]]\ntarget = \"temple/k\"\ncc = 1\n",
        "\u{feff}# mine\r\n# left hand\r\n[[Bind]]\r\nTarget = \"Temple/K\"\r\nCC = 1\r\n",
        "# mine\n# left hand\n[bind]\ntarget = \"temple/k\"\ncc = 1\n",
        "# mine\n# left hand\nbind = [{ target = \"temple/k\", cc = 1 }]\n",
        "# mine\n# left hand\nbind = { target = \"temple/k\", cc = 1 }\n",
    ] {
        let mut desk = with_rig(text);
        desk.learn("/temple/steps");
        desk.midi(&[0xb0, 2, 0]);
        desk.send(Command::Unlearn("/temple/k".into()));
        desk.settle();
        let (written, bindings) = (desk.folder.read(RIG), rig::read(&desk.folder.path(RIG)).unwrap().bindings);
        assert!(["# mine", "# left hand", "version = 1"].iter().all(|kept| written.contains(kept)), "{written}");
        assert_eq!(bindings.iter().map(|binding| &binding.target).collect::<Vec<_>>(), ["/temple/steps"]);
    }
}

#[test]
fn a_broken_rig_is_never_replaced_and_gets_what_was_learned_once_it_is_mended() {
    let broken = "version = 1\n[[bind]]\ntarget = \"temple/steps\"\ncc = 300\n";
    let mut desk = with_rig(broken);
    assert_eq!(desk.state().rig_problem.as_ref().unwrap().line, Some(4));
    desk.learn("/temple/k");
    desk.midi(&[0xb0, 2, 0]);
    desk.settle();
    desk.midi(&[0xb0, 2, 127]);
    assert_eq!([desk.folder.read(RIG), desk.get("/temple/k")], [broken, "2"]);
    assert!(desk.notice().contains("not saved"));

    desk.edit_file(RIG, &broken.replace("300", "30"));
    assert_eq!(desk.state().rig_problem, None);
    assert_eq!(rig::read(&desk.folder.path(RIG)).unwrap().bindings.len(), 2);
}

#[test]
fn what_a_broken_rig_could_not_take_is_there_at_the_next_start() {
    let sound = "bind = [{ target = 'temple/steps', cc = 1 }, { target = 'dome/radius', cc = 3 }]\n\
                 network.trust = ['192.0.2.7']\n";
    let mut desk = with_rig(sound);
    desk.edit_file(RIG, &[sound, "oops"].concat());
    desk.learn("/temple/k");
    desk.midi(&[0xb0, 2, 0]);
    desk.send(Command::Unlearn("/temple/steps".into()));
    let old = desk.state().rig.bindings[1].clone();
    desk.send(Command::Rebind(old.clone(), Some(Box::new(Binding { invert: true, ..old }))));
    desk.send(Command::Distrust("192.0.2.7/32".parse().unwrap()));
    desk.settle();
    let wanted = Rig::clone(&desk.state().rig);

    let (mut next, mut disk) = Engine::start(Some(&desk.folder.path("set")), &desk.folder.path("config")).unwrap();
    assert_eq!(next.state().rig.bindings, wanted.bindings[1..]);
    desk.folder.write(RIG, sound);
    next.take_job().into_iter().for_each(|job| drop(disk.work(job)));
    assert_eq!(rig::read(&desk.folder.path(RIG)).unwrap(), wanted);
    // The first is still running, and must not make its edits a second time.
    desk.settle();
    assert_eq!([&rig::read(&desk.folder.path(RIG)).unwrap(), &desk.state().rig], [&wanted; 2]);
    assert!(!desk.folder.path("config/unsaved/rig-edits.json").exists());
}

#[test]
fn mistakes_are_named_with_their_line() {
    for (text, line, cause) in [
        ("version = 2\nbanks = 4", 1, "version 2"),
        ("[[bind]]\ntarget = \"a/k\"\nchanel = 1", 3, "the nearest is \"channel\""),
        ("[[bind]]\ntarget = \"a/k\"\ncc = 1\nchannel = 0", 4, "from 1 to 16"),
        ("[[bind]]\ntarget = \"a/k\"\ncc = 1\nnote = 1", 1, "exactly one"),
        ("[[bind]]\ntarget = \"k\"\ncc = 1", 2, "an address"),
        ("[[bind]]\ncc = 1", 1, "needs `target`"),
    ] {
        let folder = Folder::with(&[("rig.toml", text)]);
        let problem = rig::read(&folder.path("rig.toml")).unwrap_err();
        assert!(problem.line == Some(line) && problem.cause.contains(cause), "{problem}");
    }
}

#[test]
fn check_tells_rigs_from_presets() {
    let folder = Folder::with(&[("club.toml", "[[bind]]\ntarget = \"a/k\"\ncc = 1"), ("temple.toml", TEMPLE)]);
    let mut check = std::process::Command::new(env!("CARGO_BIN_EXE_stairwell"));
    let output = check.args(["check", "club.toml", "temple.toml"]).current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("club.toml: ok, a rig"));
}

#[test]
fn a_default_is_the_same_binding_however_it_is_spelled() {
    let bound = |led: &str| Desk::bound(&[&format!("note = 1, target = '/macro/1'{led}")]).state().rig.clone();
    for led in [", led = [0, 127]", ", led = [-0.0, 127]", ", led = '0 to 127'"] {
        assert_eq!(bound(led), bound(""));
    }
}
