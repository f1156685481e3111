//! Killing the real program, and what is there afterwards.

use std::fs;
use std::thread;
use std::time::Duration;

use rosc::OscType;
use rustix::process::Signal;
use stairwell::control::rig;
use stairwell::preset::Preset;

use crate::support::headless::{Headless, Remote};
use crate::support::program::{Program, command};
use crate::support::servers::{Display, comes_to_hold, eventually, signal};
use crate::support::{BALL, BREATH, Folder, TEMPLE};

#[test]
fn after_a_kill_the_same_look_returns_with_every_edit_and_no_file_touched() {
    let list = "presets = ['ball', 'dome', 'other']";
    let dome = format!("{TEMPLE}{}", BREATH.replace("0.25\n\n", "0.37\n\n"));
    let folder =
        Folder::with(&[("temple.toml", list), ("ball.toml", BALL), ("dome.toml", &dome), ("other.toml", BALL)]);
    let display = Display::start();
    let start = || Headless::start(command(&folder, Some(&display), None));
    let program = start();
    program.osc.set("/ball/radius", 0.75_f32);
    program.osc.set("/preset/load", "dome");
    program.osc.set("/ground/bypass", 1);
    program.osc.set("/preset/transition", "morph");
    for (address, value) in [
        ("/dome/center/x", 0.5_f32),
        ("/breath/into/temple/k", 0.5),
        ("/tempo/bpm", 133.0),
        ("/master/speed", 0.0),
        ("/master/dimmer", 0.75),
    ] {
        program.osc.set(address, value);
    }
    program.osc.set("/ground/bypass", 0);
    program.osc.send("/snapshot/store", 2);
    program.osc.set("/temple/steps", 5.0_f32);
    program.osc.set("/master/blackout", 1);
    display.shows("the blackout", |picture| picture.is_black());
    program.osc.set("/master/blackout", 0);
    let look = display.shows("the look", |picture| !picture.is_black());
    program.osc.send("/preset/cue", "other");
    comes_to_hold(&folder, "config/recovery/1/live.json", "\"cue\":\"other\"");
    program.ends_on(Signal::KILL);
    display.shows("no window", |picture| picture.is_black());

    // An edit to the file meanwhile is merged, as it would have been while playing.
    folder.write("ball.toml", &format!("{BALL}color = '#ff0000'\n"));
    let program = start();
    program.says("with the unsaved edits to ball, dome");
    display.shows("the same look", |picture| picture.is_like(&look));
    assert_eq!(
        [program.osc.ask("/tempo/bpm"), program.osc.ask("/preset/transition")],
        [133.0_f32.into(), "morph".into()]
    );
    program.osc.set("/snapshot/beats", 0.0_f32);
    program.osc.send("/snapshot/recall", 2);
    assert_eq!(program.osc.ask("/temple/steps"), 3.0_f32.into());
    program.osc.set("/preset/load", "ball");
    assert_eq!([program.osc.ask("/ball/radius"), program.osc.ask("/ball/color/g")], [0.75_f32, 0.0].map(OscType::from));
    assert_eq!([folder.read("temple.toml"), folder.read("dome.toml")], [list, &dome]);

    assert!(program.ends_on(Signal::TERM));
    let program = Headless::start(command(&folder, None, None));
    assert!(program.osc.ask("/tempo/bpm") == 120.0_f32.into() && !program.lines().contains("Recovered"));
}

#[test]
fn killed_at_random_moments_of_saving_it_leaves_no_file_damaged() {
    // Long, so that writing them takes long enough to be caught at.
    let padding = "# padding padding padding padding padding padding padding\n".repeat(4000);
    let rig_text = format!("[network]\nfeedback = []\n{padding}");
    let folder = Folder::with(&[("temple.toml", &format!("{TEMPLE}{padding}")), ("config/rig.toml", &rig_text)]);
    let (mut rng, names) = (fastrand::Rng::with_seed(8), ["temple.toml", "config/rig.toml"]);
    for round in 0..12 {
        let mut program = Program::start(command(&folder, None, None), 0);
        let (osc, saved) = (Remote::to(program.osc_port()), names.map(|name| folder.read(name)));
        assert!(!program.words().contains("Not recovered"), "{}", program.text());
        let mut play = |rng: &mut fastrand::Rng| {
            program.press("sm");
            osc.send(&format!("/fader/{round}/{}", rng.u8(..8)), 0.5_f32);
            osc.send("/temple/k", rng.f32());
            thread::sleep(Duration::from_micros(rng.u64(..3000)));
        };
        eventually(|| {
            (0..8).for_each(|_| play(&mut rng));
            let are_written = names.iter().zip(&saved).all(|(name, before)| folder.read(name) != *before);
            are_written.then_some(()).ok_or("they are not both being written".into())
        });
        (0..rng.u32(..200)).for_each(|_| play(&mut rng));
        signal(program.process_id(), Signal::KILL);
        assert!(!program.exits());

        Preset::open(&folder.path("temple.toml")).unwrap();
        rig::read(&folder.path("config/rig.toml")).unwrap();
        for name in names {
            assert_eq!(folder.read(name).matches("# padding").count(), 4000, "{name} in round {round}");
        }
        for file in fs::read_dir(folder.path("config/recovery/1"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.path().extension().is_some_and(|it| it == "json"))
        {
            serde_json::from_slice::<serde_json::Value>(&fs::read(file.path()).unwrap()).unwrap();
        }
    }
}

#[test]
fn two_instances_keep_each_others_bindings_and_their_own_recovery() {
    let folder = Folder::with(&[("temple.toml", TEMPLE)]);
    let mut programs = [(); 2].map(|()| Program::start(command(&folder, None, None), 0));
    let remotes = programs.each_ref().map(|program| Remote::to(program.osc_port()));
    for round in 0..8 {
        programs.iter_mut().for_each(|program| program.press("m"));
        programs.iter().for_each(|program| program.shows("LEARN"));
        (0..2).for_each(|which| remotes[which].send(&format!("/desk{which}/fader{round}"), 0.5_f32));
        (0..2).for_each(|which| comes_to_hold(&folder, "config/rig.toml", &format!("/desk{which}/fader{round}")));
        programs
            .iter()
            .for_each(|program| eventually(|| (!program.text().contains("LEARN")).then_some(()).ok_or(program.text())));
    }
    assert_eq!(rig::read(&folder.path("config/rig.toml")).unwrap().bindings.len(), 16);
    for (remote, k) in remotes.iter().zip([1.25_f32, 1.75]) {
        remote.set("/temple/k", k);
        let kept =
            || (1..=2).map(|number| folder.read(&format!("config/recovery/{number}/edits.json"))).collect::<String>();
        eventually(|| kept().contains(&format!("k = {k}")).then_some(()).ok_or(kept()));
    }
    (1..=2).for_each(|number| comes_to_hold(&folder, &format!("config/recovery/{number}/live.json"), "temple"));
    signal(programs[1].process_id(), Signal::KILL);
    programs[1].exits();
    assert_eq!(Headless::start(command(&folder, None, None)).osc.ask("/temple/k"), 1.75_f32.into());
    assert_eq!(remotes[0].ask("/temple/k"), 1.25_f32.into());
}

#[test]
fn files_from_a_later_release_are_refused_by_name_and_never_written() {
    let files = [
        ("config/rig.toml", "version = 2\nnew = true\n"),
        ("config/remembered.json", r#"{"format":"stairwell settings","version":2}"#),
        ("config/recovery/1/live.json", r#"{"format":"stairwell recovery","version":2}"#),
    ];
    let folder = Folder::with(&[&files[..], &[("temple.toml", TEMPLE)]].concat());
    let mut command_line = command(&folder, None, None);
    command_line.args(["--tempo", "midi"]);
    let program = Headless::start(command_line);
    for (name, _) in files {
        eventually(|| {
            program
                .lines()
                .lines()
                .any(|line| line.contains(name) && line.contains("is version 2"))
                .then_some(())
                .ok_or(program.lines())
        });
    }
    program.says("Not remembered");
    assert!(program.ends_on(Signal::TERM));
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), *text));
}

#[test]
fn the_audio_input_and_the_tempos_source_are_remembered() {
    let folder = Folder::with(&[("temple.toml", TEMPLE)]);
    crate::recording::write_tone(&folder.path("tone.wav"));
    for (arguments, source, listens) in [
        ("--audio tone.wav --tempo audio", "audio", true),
        ("", "audio", true),
        ("--audio none --tempo 90", "manual", false),
        ("", "manual", false),
    ] {
        let mut command = command(&folder, None, None);
        command.args(arguments.split_whitespace());
        let program = Headless::start(command);
        eventually(|| (program.osc.ask("/tempo/source") == source.into()).then_some(()).ok_or(program.lines()));
        if listens {
            program.says("Listening to tone.wav");
        }
        assert!(program.ends_on(Signal::TERM));
        assert_eq!(folder.read("config/remembered.json").contains("tone.wav"), listens);
    }
}
