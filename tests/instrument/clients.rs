//! The real program, played by programs that others wrote.

use std::fs::File;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use rustix::process::Signal;

use crate::support::program::{Program, command};
use crate::support::servers::{Display, Jack, Process, comes_to_hold, eventually, signal};
use crate::support::venue::{Machine, STAGE, TABLET};
use crate::support::{BALL, Folder, TEMPLE};

/// One of the scenarios in `clients/clients.py`.
fn python(scenario: &str, host: &str, port: u16) -> Command {
    static INSTALLED: Once = Once::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    INSTALLED.call_once(|| succeeds(Command::new(root.join("scripts/venv")).arg("python")));
    let mut python = Command::new(root.join("target/python/bin/python"));
    python.arg(root.join("tests/instrument/clients/clients.py")).args([scenario, host, &port.to_string()]);
    python.env("no_proxy", "*");
    python
}

#[track_caller]
fn succeeds(command: &mut Command) {
    assert!(Process::start(command, "what scripts/test does").succeeds(), "{command:?}");
}

/// The set is a folder, under the name that the program is started with.
fn play_on_loopback(scenarios: &[&str]) -> (Program, Folder) {
    let temple = format!("title = '\"<b>\\'\n{TEMPLE}");
    let folder = Folder::with(&[("temple.toml/temple.toml", &temple), ("temple.toml/zball.toml", BALL)]);
    let program = Program::start(command(&folder, None, None), 0);
    scenarios.iter().for_each(|scenario| succeeds(&mut python(scenario, "127.0.0.1", program.osc_port())));
    (program, folder)
}

#[test]
fn python_osc_and_liblo_play_over_udp_and_both_tcp_framings() {
    let (program, _folder) = play_on_loopback(&["udp", "tcp"]);
    let url = format!("osc.tcp://127.0.0.1:{}", program.osc_port());
    succeeds(Command::new("oscsend").args([&url, "/temple/k", "d", "1.875"]));
    program.shows("1.875");
}

#[test]
fn http_and_websocket_clients_read_follow_and_play_the_tree() {
    play_on_loopback(&["tree", "listening"]).0.shows("/ball/radius");
}

#[test]
fn web_pages_are_refused_and_connections_have_limits() {
    play_on_loopback(&["browser", "crowd"]).0.shows("1.25");
}

#[test]
fn a_tablet_gets_in_only_once_the_network_is_open_and_it_is_accepted() {
    let folder = Folder::with(&[("temple.toml", TEMPLE), ("config/rig.toml", "")]);
    let stage = Machine::alone();
    let mut program = Program::start(stage.runs(&command(&folder, None, None)), 8000);
    program.press("Wl");
    program.shows("no network");
    program.shows("0.52");
    program.press("W");
    program.shows("│ OSC 8000");

    let tablet = stage.tablet();
    let plays = |scenario| succeeds(&mut tablet.runs(&python(scenario, STAGE, 8000)));
    let send = |message: &str| tablet.shell(&format!("oscsend {STAGE} 8000 {message}"));
    let mut dump = tablet.runs(Command::new("oscdump").args(["-L", "9000"]));
    let listener = Process::start(dump.stdout(File::create(folder.path("dump")).unwrap()), "liblo-tools");
    plays("closed");

    program.press("W");
    program.shows(&format!("OSC {STAGE}:8000"));
    program.shows_after(&format!("{TABLET} wants to play"), || send("/temple/k f 9"));
    plays("stranger");
    assert!(program.text().contains("0.52") && folder.read("dump").is_empty());
    program.press("y");
    program.shows_after("1.25", || send("/temple/k f 1.25"));
    eventually(|| {
        send("/sync");
        folder.read("dump").contains("/macro/1/label s \"temple/k\"").then_some(()).ok_or("no feedback".into())
    });
    plays("discovery");
    program.press("W");
    plays("closed");
    program.press("qd");
    assert!(program.ends());

    let mut with_lan = command(&folder, None, None);
    let program = Program::start(stage.runs(with_lan.arg("--lan")), 8000);
    program.shows_after("1.75", || send("/temple/k f 1.75"));
    // Feedback now meets a closed port, which must not stop the input.
    drop(listener);
    for k in ["0.125", "0.375"] {
        program.shows_after(k, || send(&format!("/temple/k f {k}")));
    }
}

#[test]
fn jacks_own_tools_play_a_profile_see_feedback_and_are_unplugged() {
    let rig = "network.feedback = []\nbind = { target = '/temple/k', note = 22, port = 'stairwell:in' }";
    let (folder, jack) = (Folder::with(&[("temple.toml", TEMPLE), ("config/rig.toml", rig)]), Jack::apart("tools"));
    let tool = |line: &[&str]| {
        let mut tool = Command::new(line[0]);
        tool.args(&line[1..]).env("JACK_DEFAULT_SERVER", &jack.name).env("JACK_NO_START_SERVER", "1");
        tool.stdout(File::options().create(true).append(true).open(folder.path(line[0])).unwrap());
        tool.stderr(std::process::Stdio::null());
        tool
    };
    succeeds(&mut tool(&["jack_wait", "--wait", "--timeout", "120"]));
    let mut program = Program::start(command(&folder, None, Some(&jack)), 0);
    let dump = Process::start(&mut tool(&["stdbuf", "-oL", "jack_midi_dump"]), "jackd2");
    // Note 22 is the blackout on a MIDImix, and is struck here every second.
    let pads = Process::start(&mut tool(&["jack_midiseq", "MIDI Mix", "48000", "0", "22", "24000"]), "jackd2");
    program.shows("MIDI MIDI Mix:out");
    program.shows("BLACKOUT");

    for wire in [["stairwell:out", "midi-monitor:input"], ["MIDI Mix:out", "stairwell:in"]] {
        let connect = || Process::start(&mut tool(&["jack_connect", wire[0], wire[1]]), "jackd2").succeeds();
        eventually(|| connect().then_some(()).ok_or(format!("cannot connect {wire:?}")));
    }
    ["90 16 7f", "90 16 00"].into_iter().for_each(|light| comes_to_hold(&folder, "stdbuf", light));
    // It leaves the server in order only on this signal.
    signal(dump.0.id(), Signal::INT);
    assert!(dump.succeeds());
    drop(pads);
    program.shows("is gone");
    program.shows(" 0.5 note 22");
    program.press("q");
    assert!(program.ends());
}

#[test]
fn control_carries_on_while_presenting_blocks_and_the_picture_then_shows_the_latest() {
    let (folder, display) = (Folder::with(&[("temple.toml", TEMPLE)]), Display::start());
    let program = Program::start(command(&folder, Some(&display), None), 0);
    let first = display.shows("a picture", |picture| !picture.is_black());
    program.oscsend("/master/blackout i 1");
    display.shows("the blackout", |picture| picture.is_black());
    display.while_frozen(AssertUnwindSafe(|| {
        for k in ["1.25", "1.75", "0.5"] {
            program.oscsend(&format!("/temple/k f {k}"));
            program.shows(&format!(" {k} "));
        }
        program.oscsend("/master/blackout i 0");
    }));
    let next = display.shows("a picture again", |picture| !picture.is_black());
    assert!(next.is_like(&first));
}

#[test]
fn the_control_benchmark_runs_and_ends_on_the_right_values() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_stairwell")).args(["bench", "--control=1", "--json"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines: Vec<serde_json::Value> =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().flatten().collect();
    assert!(lines.len() == 6 && lines.iter().all(|line| line["ms"].as_f64() > Some(0.0)), "{lines:?}");
}
