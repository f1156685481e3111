//! The real program, in a pseudo-terminal.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::fs::{Mode, OFlags};
use rustix::termios::{Action, tcflow};

use super::Folder;
use super::servers::{Display, Jack, Process, eventually, terminate};

/// Plays `temple.toml` with no display or sound server but those given.
pub fn command(folder: &Folder, display: Option<&Display>, jack: Option<&Jack>) -> Command {
    playing(&["temple.toml"], folder, display, jack)
}

pub fn playing(what: &[&str], folder: &Folder, display: Option<&Display>, jack: Option<&Jack>) -> Command {
    // Feedback would otherwise go to whatever has port 9000 on this machine.
    if !folder.path("config/rig.toml").exists() {
        folder.write("config/rig.toml", "[network]\nfeedback = []\n");
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_stairwell"));
    command.args(what).args(["--config", "config", "--size", Display::SIZE]).current_dir(folder.path(""));
    command.env("COLORTERM", "truecolor").env("NO_COLOR", "").env("TERM", "xterm").env("TERM_PROGRAM", "");
    command
        .env("DISPLAY", display.map_or("", |display| &display.name))
        .env("WAYLAND_DISPLAY", "")
        .env("WAYLAND_SOCKET", "");
    command.env("JACK_DEFAULT_SERVER", jack.map_or("stairwell-test-absent", |jack| &jack.name));
    command
}

/// The same command, to be started by another.
pub fn wrapped(outer: &[&str], command: &Command) -> Command {
    let mut whole = Command::new(outer[0]);
    whole.args(&outer[1..]).arg(command.get_program()).args(command.get_args());
    whole.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.get_current_dir().map(|folder| whole.current_dir(folder));
    whole
}

pub struct Program {
    child: Box<dyn Child + Send + Sync>,
    terminal: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    screen: Arc<Mutex<vt100::Parser>>,
    first_modes: String,
    /// Every line that has been on the screen.
    lines: Arc<Mutex<HashSet<String>>>,
    is_closed: Arc<AtomicBool>,
}

impl Program {
    pub fn start(mut command: Command, osc_port: u16) -> Self {
        command.args(["--osc", &osc_port.to_string()]);
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap()));

        let size = PtySize { rows: 24, cols: 80, ..PtySize::default() };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let first_modes = format!("{:?}", pair.master.get_termios());
        let screen = Arc::new(Mutex::new(vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0)));
        let (mut output, parser) = (pair.master.try_clone_reader().unwrap(), screen.clone());
        let (lines, is_closed) = (Arc::<Mutex<HashSet<_>>>::default(), Arc::<AtomicBool>::default());
        let (seen, has_closed) = (lines.clone(), is_closed.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut bytes)
                && !has_closed.load(Relaxed)
            {
                let mut parser = parser.lock().unwrap();
                parser.process(&bytes[..count]);
                seen.lock().unwrap().extend(parser.screen().contents().lines().map(String::from));
            }
        });
        let (child, keys) = (pair.slave.spawn_command(builder).unwrap(), pair.master.take_writer().unwrap());
        let program = Self { child, terminal: pair.master, keys, screen, first_modes, lines, is_closed };
        program.shows("bpm");
        program
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    /// The colour of a cell that is filled with one.
    pub fn color_at(&self, column: u16, row: u16) -> Option<[u8; 3]> {
        let color = self.screen.lock().unwrap().screen().cell(row, column)?.bgcolor();
        if let vt100::Color::Rgb(r, g, b) = color { Some([r, g, b]) } else { None }
    }

    pub fn text(&self) -> String {
        self.screen.lock().unwrap().screen().contents()
    }

    /// The screen as one line, whatever was wrapped.
    pub fn words(&self) -> String {
        self.text().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// For what may be gone again before it is looked for.
    #[track_caller]
    pub fn has_shown(&self, wanted: &str) {
        let is_seen = || self.lines.lock().unwrap().iter().any(|line| line.contains(wanted));
        eventually(|| is_seen().then_some(()).ok_or_else(|| format!("never {wanted:?}, and now\n{}", self.text())));
    }

    #[track_caller]
    pub fn shows(&self, wanted: &str) {
        self.shows_after(wanted, || ());
    }

    /// For what is sent without any word of whether it arrived, and may be sent again.
    #[track_caller]
    pub fn shows_after(&self, wanted: &str, prompt: impl Fn()) {
        eventually(|| {
            let text = self.text();
            text.contains(wanted).then_some(()).ok_or_else(|| {
                prompt();
                format!("no {wanted:?} in\n{text}")
            })
        });
    }

    pub fn osc_port(&self) -> u16 {
        eventually(|| {
            let text = self.text();
            let after = text.rsplit_once("│ OSC ").and_then(|(_, rest)| rest.split_once(" │"));
            after.and_then(|(port, _)| port.rsplit(':').next()?.parse().ok()).ok_or(format!("no port in\n{text}"))
        })
    }

    pub fn oscsend(&self, message: &str) {
        let mut oscsend = Command::new("oscsend");
        oscsend.args(["127.0.0.1", &self.osc_port().to_string()]).args(message.split(' '));
        assert!(Process::start(&mut oscsend, "liblo-tools").succeeds());
    }

    pub fn terminate(&self) {
        terminate(self.process_id());
    }

    /// Meanwhile the terminal takes no output, as over a link that has gone dead.
    pub fn while_stalled(&self, work: impl FnOnce()) {
        let flags = OFlags::WRONLY | OFlags::NOCTTY;
        let terminal = rustix::fs::open(self.terminal.tty_name().unwrap(), flags, Mode::empty()).unwrap();
        tcflow(&terminal, Action::OOff).unwrap();
        work();
        tcflow(&terminal, Action::OOn).unwrap();
    }

    /// Closes the terminal under it. The last end closes at its next output.
    pub fn hang_up(&mut self) {
        self.is_closed.store(true, Relaxed);
        self.keys = Box::new(std::io::sink());
        self.terminal = portable_pty::native_pty_system().openpty(PtySize::default()).unwrap().master;
        let input = format!("/proc/{}/fd/0", self.process_id());
        eventually(|| {
            std::fs::read_link(&input)
                .ok()
                .filter(|file| file.starts_with("/dev/pts"))
                .map_or(Ok(()), |_| Err("it has not noticed".into()))
        });
    }

    /// Waits for the end, and returns whether the program succeeded.
    #[track_caller]
    pub fn exits(&mut self) -> bool {
        eventually(|| self.child.try_wait().unwrap().ok_or_else(|| format!("running:\n{}", self.text()))).success()
    }

    /// Waits for the end, checks that the terminal is as it was found, and returns whether the program succeeded.
    #[track_caller]
    pub fn ends(&mut self) -> bool {
        let has_succeeded = self.exits();
        eventually(|| {
            let parser = self.screen.lock().unwrap();
            let screen = parser.screen();
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            let is_restored =
                !(has_mouse || screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste());
            is_restored.then_some(()).ok_or("the screen was not restored".into())
        });
        assert_eq!(format!("{:?}", self.terminal.get_termios()), self.first_modes);
        has_succeeded
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.child.kill().ok();
            self.child.wait().ok();
        }
    }
}
