//! The real program, from keys, packets and MIDI to the pixels of its window.

use std::fs::File;
use std::net::UdpSocket;
use std::panic::AssertUnwindSafe;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::support::program::{Program, command};
use crate::support::servers::{Display, Jack, Process, eventually, terminate};
use crate::support::{Folder, TEMPLE, malformed_datagrams, message};

fn temple() -> Folder {
    Folder::with(&[("temple.toml", TEMPLE)])
}

#[test]
fn a_key_osc_and_a_cc_each_move_the_picture_and_all_is_there_after_a_restart() {
    let (folder, display, jack) = (temple(), Display::start(), Jack::start());
    let start = || Program::start(command(&folder, Some(&display), Some(&jack)), 0);
    let mut program = start();
    let first = display.shows("a picture", |picture| !picture.is_black());

    program.press("LLLLL");
    let after_key = display.shows("the key's work", |picture| !picture.is_like(&first));
    program.oscsend("/temple/k f 0.5");
    display.shows("the first picture again", |picture| picture.is_like(&first) && !picture.is_like(&after_key));

    let controller = jack.plug_in("knobs");
    program.shows("MIDI knobs:out");
    program.press("m");
    program.shows("LEARN");
    program.shows_after("CC 16 on knobs:out", || controller(&[0xb0, 16, 32]));
    program.shows_after("2 CC 16", || [0, 127].into_iter().for_each(|amount| controller(&[0xb0, 16, amount])));
    let after_cc = display.shows("the CC's work", |picture| !picture.is_like(&first));

    program.press("s");
    program.shows("Saved temple.toml");
    assert_eq!(folder.read("temple.toml"), TEMPLE.replace("k = 0.5", "k = 2"));
    program.press("q");
    assert!(program.ends());
    drop(controller);
    jack.lights.lock().unwrap().clear();

    let mut program = start();
    display.shows("the saved picture", |picture| picture.is_like(&after_cc));
    // It comes back under another name, as on Windows.
    let controller = jack.plug_in("3- knobs");
    eventually(|| (*jack.lights.lock().unwrap() == [0xb0, 16, 127]).then_some(()).ok_or("no feedback".into()));
    program.shows_after("2 ↑CC 16", || controller(&[0xb0, 16, 32]));
    display.while_frozen(AssertUnwindSafe(|| {
        [127, 32].into_iter().for_each(|amount| controller(&[0xb0, 16, amount]));
        program.shows("0.5039 CC 16");
    }));
    display.shows("the remembered binding's work", |picture| picture.is_like(&first));
    program.press("q");
    program.shows("unsaved edits to temple");
    program.press("d");
    assert!(program.ends() && folder.read("temple.toml").contains("k = 2"));
}

#[test]
fn the_window_shows_what_render_writes() {
    let (folder, display) = (temple(), Display::start());
    let _program = Program::start(command(&folder, Some(&display), None), 0);
    let mut render = std::process::Command::new(env!("CARGO_BIN_EXE_stairwell"));
    render.args(["render", "temple.toml", "--size", Display::SIZE, "--samples", "24", "-o", "file.png"]);
    assert!(render.current_dir(folder.path("")).status().unwrap().success());
    display.shows("the file's picture", |picture| picture.distance_from(&folder.path("file.png")) < 0.2);
}

#[test]
fn the_window_follows_the_file_takes_keys_and_outlasts_a_broken_edit() {
    let (folder, display) = (temple(), Display::start());
    let mut program = Program::start(command(&folder, Some(&display), None), 0);
    let first = display.shows("a picture", |picture| !picture.is_black());
    program.shows(" fps");

    folder.write("temple.toml", &TEMPLE.replace("radius = 1", "radius = 1.8"));
    let edited = display.shows("the edit", |picture| !picture.is_like(&first));
    folder.write("temple.toml", &TEMPLE.replace("radius", "radios"));
    program.shows("temple.toml:10: unknown key \"radios\"");

    display.with_window(&["windowfocus", "--sync", "%1", "key", "b"]);
    display.shows("the blackout", |picture| picture.is_black());
    program.shows("BLACKOUT");
    program.oscsend("/master/blackout i 0");
    display.shows("the last good scene", |picture| picture.is_like(&edited));

    display.with_window(&["windowsize", "80", "45"]);
    display.shows("a smaller window", |picture| !picture.is_like(&edited) && !picture.is_black());
    display.with_window(&["windowsize", "160", "90"]);
    display.shows("the full window", |picture| picture.is_like(&edited));

    program.press("l");
    program.shows("• unsaved");
    drop(display);
    assert!(!program.ends(), "losing the display is a failure");
    assert!(folder.read("config/unsaved/temple-1.toml").contains("k = 0.52"));
}

#[test]
fn without_a_display_it_survives_malformed_packets_and_a_flood_and_ends_on_ctrl_c() {
    let folder = temple();
    let mut program = Program::start(command(&folder, None, None), 0);
    program.shows("no window");
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(("127.0.0.1", program.osc_port())).unwrap();
    socket.set_read_timeout(Some(Duration::from_millis(200))).unwrap();
    let settles_at = |k: f32| {
        eventually(|| {
            let (set, mut reply) = (message("/temple/k", &[k.into()]), [0; 64]);
            socket.send(&set).and_then(|_| socket.send(&message("/temple/k", &[]))).unwrap();
            let length = socket.recv(&mut reply).map_err(|error| error.to_string())?;
            (reply[..length] == set).then_some(()).ok_or("another answer".into())
        });
    };
    for (index, datagram) in malformed_datagrams().iter().enumerate() {
        socket.send(datagram).unwrap();
        settles_at(index as f32);
    }
    for step in 0..50_000_u16 {
        socket.send(&message("/temple/k", &[f32::from(step % 100).into()])).unwrap();
    }
    settles_at(1.25);
    program.shows("1.25");

    program.press("\x03");
    assert!(program.ends());
    program.shows("are kept in config/unsaved/temple-1.toml");
    assert_eq!(folder.read("temple.toml"), TEMPLE);
}

#[test]
fn a_busy_port_is_reported_and_survived_and_sigterm_ends_it_cleanly() {
    let (folder, taken) = (temple(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let mut program = Program::start(command(&folder, None, None), taken.local_addr().unwrap().port());
    program.shows("no OSC");
    program.press("\x1b[200~bq\x1b[201~l");
    program.shows("0.52");
    assert!(!program.text().contains("BLACKOUT"), "pasted text is not a run of commands");
    program.terminate();
    assert!(program.ends());
}

#[test]
fn without_a_terminal_the_window_plays_and_messages_are_lines() {
    let (folder, display) = (temple(), Display::start());
    let mut command = command(&folder, Some(&display), None);
    let [out, err] = ["out", "err"].map(|name| File::create(folder.path(name)).unwrap());
    let program = Process::start(command.args(["--osc", "0"]).stdin(Stdio::null()).stdout(out).stderr(err), "it");
    let first = display.shows("a picture", |picture| !picture.is_black());
    display.with_window(&["windowfocus", "--sync", "%1", "key", "2", "Return", "q"]);
    display.shows("the typed value", |picture| !picture.is_like(&first));
    eventually(|| Some(folder.read("err")).filter(|lines| lines.contains("Quit?")).ok_or("no question".into()));
    terminate(program.0.id());
    assert!(program.succeeds());

    let lines = folder.read("err");
    assert!(lines.starts_with("Listening for OSC") && lines.ends_with("temple-1.toml\n"), "{lines}");
    assert_eq!(folder.read("out"), "");
}

#[test]
fn the_window_freezes_dims_orbits_and_fades_to_the_next_preset() {
    let (folder, display) = (temple(), Display::start());
    let mut program = Program::start(command(&folder, Some(&display), None), 0);
    let first = display.shows("a picture", |picture| !picture.is_black());
    program.press("zLLLLL");
    program.shows("1.5");
    program.oscsend("/master/dimmer f 0");
    display.shows("the dimmer's work, though frozen", |picture| picture.is_black());
    program.oscsend("/master/dimmer f 1");
    display.shows("the frozen picture", |picture| picture.is_like(&first));
    program.press("z");
    let wide = display.shows("what was done meanwhile", |picture| !picture.is_like(&first));

    program.press("/camera orbit\r");
    let drag = "mousemove --window %1 40 40 mousedown 1 mousemove --window %1 70 40 mouseup 1";
    display.with_window(&drag.split(' ').collect::<Vec<_>>());
    program.shows("-60");
    program.press("u");

    program.oscsend("/preset/transition s crossfade");
    program.press("\tavoid\r");
    program.shows("This preset is empty");
    display.shows("the empty preset", |picture| !picture.is_like(&wide) && !picture.is_like(&first));
    program.press("p");
    display.shows("the first preset again", |picture| picture.is_like(&wide));
}

#[test]
fn without_a_display_the_preview_shows_what_plays_and_then_what_is_cued() {
    let ball = |color| format!("draw = ['ball']\nnodes.ball = {{ op = 'sphere', radius = 2, color = '{color}' }}");
    let list = "presets = ['red', 'green']";
    let folder =
        Folder::with(&[("temple.toml", list), ("red.toml", &ball("#ff0000")), ("green.toml", &ball("#00ff00"))]);
    let mut program = Program::start(command(&folder, None, None), 0);
    for (keys, title, channel) in [("P", "Playing", 0), ("\t\t\tj ", "Cued", 1)] {
        program.press(keys);
        program.shows(title);
        eventually(|| {
            let color = program.color_at(33, 5).unwrap_or_default();
            (color[channel] > color[1 - channel].saturating_add(30))
                .then_some(())
                .ok_or(format!("{color:?} in {title}"))
        });
    }
    program.shows("▶ red");
    program.press("q");
    assert!(program.ends());
}

/// An audio node that follows the treble, on the page that is open.
const EARS: &str = "draw = []\nnodes.ear = { op = 'audio', band = 'treble', auto_gain = false, attack = 0.5 }";

#[test]
fn a_metronome_is_heard_through_jack_and_its_loss_is_survived() {
    let (folder, jack) = (Folder::with(&[("temple.toml", EARS)]), Jack::apart("sound"));
    let mut command = command(&folder, None, Some(&jack));
    command.args(["--audio", "jack", "--tempo", "audio"]);
    let mut program = Program::start(command, 0);
    let tool = |line: &str| {
        let mut command = Command::new(line.split(' ').next().unwrap());
        command.args(line.split(' ').skip(1)).env("JACK_DEFAULT_SERVER", &jack.name).env("JACK_NO_START_SERVER", "1");
        Process::start(command.stdout(Stdio::null()).stderr(Stdio::null()), "jackd2")
    };
    let _metronome = tool("jack_metro -n click -b 137 -f 60 -A 0.5 -D 120");
    let connect = format!("jack_connect click:137_bpm cpal_client_{}_in:in_0", program.process_id());
    eventually(|| tool(&connect).succeeds().then_some(()).ok_or("the ports are not there".into()));
    program.shows("137 bpm, audio");

    drop(jack);
    program.shows("No sound");
    program.shows("137 bpm, no beat");
    program.press("q");
    assert!(program.ends());
}

#[test]
fn a_wav_file_is_picked_and_heard_in_a_loop() {
    let folder = Folder::with(&[("temple.toml", EARS)]);
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 32_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut wav = hound::WavWriter::create(folder.path("tone.wav"), spec).unwrap();
    // A tenth of a second at 8 kHz, a quarter of full scale.
    [0, 8192_i16, 0, -8192].repeat(800).into_iter().for_each(|sample| wav.write_sample(sample).unwrap());
    wav.finalize().unwrap();
    let mut program = Program::start(command(&folder, None, None), 0);
    program.press("/ear band\rIwav file\rtone\r");
    program.shows("   0.250");
    program.press("Inone\r");
    program.shows("   0.000");
}
