//! An X server and a JACK server that belong to one test, and waiting for things to happen.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use jack::{Client, ClientOptions, Control, MidiIn, MidiOut, RawMidi};
use rustix::process::{Pid, Signal, kill_process};

use super::Folder;

/// Long enough for a first frame on the software adapter of a busy machine.
const PATIENCE: Duration = Duration::from_secs(180);

/// Tries until there is a result. The last error is the failure's message.
#[track_caller]
pub fn eventually<T>(mut attempt: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(result) => return result,
            Err(state) => assert!(start.elapsed() < PATIENCE, "gave up waiting: {state}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

#[track_caller]
pub fn comes_to_hold(folder: &Folder, file: &str, wanted: &str) {
    eventually(|| {
        folder.read(file).contains(wanted).then_some(()).ok_or(format!("no {wanted:?} in {}", folder.read(file)))
    });
}

pub fn signal(process: u32, signal: Signal) {
    kill_process(Pid::from_raw(process as i32).unwrap(), signal).ok();
}

pub fn terminate(process: u32) {
    signal(process, Signal::TERM);
}

/// It is asked to stop and not killed, so that it clears away its sockets and shared memory.
pub struct Process(pub Child);

impl Process {
    pub fn start(command: &mut Command, package: &str) -> Self {
        Self(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}; install {package}")))
    }

    pub fn succeeds(mut self) -> bool {
        self.0.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if matches!(self.0.try_wait(), Ok(None)) {
            terminate(self.0.id());
            self.0.wait().ok();
        }
    }
}

/// The colour bytes of the window's pixels.
#[derive(Clone)]
pub struct Picture(Vec<u8>);

impl Picture {
    /// The mean difference from a picture file, in levels.
    pub fn distance_from(&self, file: &std::path::Path) -> f32 {
        let pixels = image::open(file).unwrap().into_rgb8();
        let in_screen_order = pixels.chunks(3).flat_map(|pixel| pixel.iter().rev());
        self.0.iter().zip(in_screen_order).map(|(a, b)| f32::from(a.abs_diff(*b))).sum::<f32>() / self.0.len() as f32
    }

    /// Red, green and blue.
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        [2, 1, 0].map(|channel| self.0[3 * (160 * y + x) + channel])
    }

    pub fn is_black(&self) -> bool {
        self.0.iter().all(|&byte| byte < 3)
    }

    /// The renderer may change its method between frames, which moves a few pixels a little.
    pub fn is_like(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).filter(|(a, b)| a.abs_diff(**b) > 16).count() * 50 < self.0.len()
    }
}

/// A screen the size of the window, whose pixels the server keeps in a file.
pub struct Display {
    pub name: String,
    server: Process,
    folder: Folder,
}

impl Display {
    pub const SIZE: &str = "160x90";

    pub fn start() -> Self {
        let folder = Folder::with(&[]);
        let mut xvfb = Command::new("Xvfb");
        xvfb.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-screen", "0"]);
        xvfb.arg(format!("{}x24", Self::SIZE)).arg("-fbdir").arg(folder.path(""));
        let mut server = Process::start(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()), "xvfb");
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb failed").unwrap();
        Self { name: format!(":{number}"), server, folder }
    }

    /// The file is an XWD dump: a header with the height and the row length, and the pixels last.
    pub fn picture(&self) -> Picture {
        let dump = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump[4 * index..][..4].try_into().unwrap()) as usize;
        let pixels = &dump[dump.len() - field(5) * field(12)..];
        Picture(pixels.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect())
    }

    /// Waits for a picture that is as wanted twice running, and so was not caught half copied.
    #[track_caller]
    pub fn shows(&self, what: &str, mut is_wanted: impl FnMut(&Picture) -> bool) -> Picture {
        let mut last = None;
        eventually(|| {
            let picture = self.picture();
            let is_steady = last.replace(picture.clone()).is_some_and(|last: Picture| last.0 == picture.0);
            (is_wanted(&picture) && is_steady).then_some(picture).ok_or(format!("the window does not show {what}"))
        })
    }

    /// Stops the server meanwhile, so that presenting a frame blocks.
    pub fn while_frozen(&self, work: impl FnOnce() + std::panic::UnwindSafe) {
        signal(self.server.0.id(), Signal::STOP);
        let outcome = std::panic::catch_unwind(work);
        signal(self.server.0.id(), Signal::CONT);
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }

    /// Runs xdotool on the instrument's window.
    pub fn with_window(&self, commands: &[&str]) {
        let mut xdotool = Command::new("xdotool");
        xdotool.args(["search", "--name", "^Stairwell$"]).args(commands).env("DISPLAY", &self.name);
        assert!(Process::start(&mut xdotool, "xdotool").succeeds());
    }
}

pub struct Jack {
    /// The last message that a controller from [`Self::plug_in`] was sent.
    pub lights: Arc<Mutex<Vec<u8>>>,
    pub name: String,
    _server: Process,
}

impl Jack {
    /// Only one test may do this, because libjack takes the server's name from the environment.
    pub fn start() -> Self {
        let jack = Self::apart("own");
        // SAFETY: the other tests read the environment only through the standard library, which locks it.
        unsafe { std::env::set_var("JACK_DEFAULT_SERVER", &jack.name) };
        jack
    }

    /// A server that only other programs join, by its name.
    pub fn apart(label: &str) -> Self {
        let name = format!("stairwell-test-{}-{label}", std::process::id());
        let mut jackd = Command::new("jackd");
        // In synchronous mode it waits for slow clients, so a busy machine loses no message.
        jackd.args(["-n", &name, "--no-realtime", "--sync", "-t", "5000", "-d", "dummy", "-p", "1024"]);
        jackd.env("JACK_NO_AUDIO_RESERVATION", "1").stdout(Stdio::null()).stderr(Stdio::null());
        Self { _server: Process::start(&mut jackd, "jackd2"), name, lights: Arc::default() }
    }

    /// A controller whose port is `NAME:out`. It is unplugged when the function is dropped.
    pub fn plug_in(&self, name: &str) -> impl Fn(&[u8]) + use<> {
        let open = || Client::new(name, ClientOptions::NO_START_SERVER).map_err(|error| error.to_string());
        let (client, _) = eventually(open);
        let mut port = client.register_port("out", MidiOut::default()).unwrap();
        let (input, lights) = (client.register_port("in", MidiIn::default()).unwrap(), self.lights.clone());
        let (messages, waiting) = mpsc::channel::<Vec<u8>>();
        let send = jack::contrib::ClosureProcessHandler::new(move |_, scope| {
            input.iter(scope).for_each(|event| *lights.lock().unwrap() = event.bytes.into());
            let mut writer = port.writer(scope);
            waiting.try_iter().for_each(|bytes| writer.write(&RawMidi { time: 0, bytes: &bytes }).unwrap());
            Control::Continue
        });
        let client = client.activate_async((), send).unwrap();
        move |bytes| {
            let _plugged_in = &client;
            messages.send(bytes.into()).unwrap();
        }
    }
}
