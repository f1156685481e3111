//! The engine with its disk in a temporary folder, on a clock that the test turns.

use std::time::{Duration, SystemTime};

use rosc::OscType;
use stairwell::control::midi;
use stairwell::control::net::{Event, Peer, Reply, Transport};
use stairwell::control::osc::Message;
use stairwell::engine::{Command, Disk, Engine, Move, Outgoing, Report, State};

use super::{BALL, Folder, TEMPLE, message};

/// The time of day at which the desk's clock starts, in seconds from 1970.
pub const EVENING: u64 = 1_800_000_000;

pub fn udp(address: &str) -> Peer {
    Peer::detached(address.parse().unwrap(), Transport::Udp)
}

pub struct Desk {
    pub folder: Folder,
    pub engine: Engine,
    pub disk: Disk,
    pub now: f64,
}

impl Desk {
    /// Plays `path` within the folder, or the usual set. The config folder is `config`.
    pub fn start(folder: Folder, path: Option<&str>) -> Self {
        let path = path.map(|path| folder.path(path));
        let (engine, disk) = Engine::start(path.as_deref(), &folder.path("config")).unwrap();
        let mut desk = Self { folder, engine, disk, now: 0.0 };
        desk.settle();
        desk
    }

    /// Plays the folder `set`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::start(Folder::with(files), Some("set"))
    }

    pub fn temple() -> Self {
        Self::with(&[("set/temple.toml", TEMPLE)])
    }

    pub fn state(&self) -> &State {
        self.engine.state()
    }

    pub fn send(&mut self, command: Command) {
        self.engine.handle(command, self.now);
    }

    /// Lets the disk do its jobs and notice what has changed.
    pub fn settle(&mut self) {
        // A look reads one preset.
        for _ in 0..8 + self.state().set.len() {
            self.finish_jobs();
            self.disk.look().into_iter().for_each(|news| self.send(Command::Disk(news)));
        }
    }

    pub fn finish_jobs(&mut self) {
        while let Some(job) = self.engine.take_job() {
            let news = self.disk.work(job);
            self.send(Command::Disk(news));
        }
    }

    /// Plays `TEMPLE` and then `BALL`, with these bindings, each an inline table without its braces.
    pub fn bound(bindings: &[&str]) -> Self {
        let rig = format!("bind = [{}]", bindings.iter().map(|keys| format!("{{ {keys} }},\n")).collect::<String>());
        let desk = Self::with(&[("set/a.toml", TEMPLE), ("set/b.toml", BALL), ("config/rig.toml", &rig)]);
        assert_eq!(desk.state().rig_problem, None);
        desk
    }

    /// Lets time pass as the engine's thread does, waking only when asked to. Returns what was sent meanwhile.
    pub fn wait(&mut self, seconds: f64) -> Vec<Outgoing> {
        let (end, mut sent) = (self.now + seconds, self.engine.take_outgoing());
        while let Some(due) = self.engine.deadline().filter(|&due| due < end) {
            self.now = due.max(self.now + 1e-5);
            self.engine.wake(self.now);
            sent.extend(self.engine.take_outgoing());
        }
        self.now = self.now.max(end);
        let one_by_one = |outgoing| match outgoing {
            Outgoing::Network(to, Reply::Burst(messages)) => {
                messages.into_iter().map(|message| Outgoing::Network(to.clone(), Reply::Osc(message))).collect()
            }
            other => vec![other],
        };
        sent.into_iter().flat_map(one_by_one).collect()
    }

    /// These are now the ports, and feedback can reach them all.
    pub fn plug_in(&mut self, ports: &[&str]) {
        let ports: Vec<_> = ports.iter().map(|&port| port.into()).collect();
        self.send(Command::Report(Report::Midi(Some(ports.clone()))));
        self.send(Command::Report(Report::MidiOutputs(ports)));
    }

    /// What the monitor says of the latest message.
    pub fn outcome(&self) -> String {
        self.state().last_heard().unwrap().outcome(self.state())
    }

    pub fn packet_from(&mut self, from: &Peer, bytes: &[u8]) {
        let arrived = SystemTime::UNIX_EPOCH + Duration::from_secs(EVENING) + Duration::from_secs_f64(self.now);
        self.send(Command::Network(Event::Packet(from.clone(), bytes.into(), arrived)));
    }

    pub fn edit_file(&mut self, name: &str, text: &str) {
        self.folder.write(name, text);
        self.settle();
    }

    pub fn set(&mut self, address: &str, text: &str) {
        self.send(Command::Move(address.into(), Move::Text(text.into())));
    }

    pub fn learn(&mut self, address: &str) {
        self.send(Command::Learn(Some(address.into())));
    }

    /// The value as the terminal shows it.
    pub fn get(&self, address: &str) -> String {
        let control = self.state().find(address).unwrap();
        self.state().param(control).show(self.state().value(control))
    }

    pub fn playing(&self) -> &str {
        &self.state().slot().name
    }

    pub fn notice(&self) -> &str {
        self.state().notices.back().map_or("", |notice| &notice.text)
    }

    /// Each comes a second after the last, so that none of their complaints is held back. Returns the answers.
    pub fn datagram(&mut self, bytes: &[u8]) -> Vec<Message> {
        let from = udp("127.0.0.1:50000");
        self.now += 1.0;
        self.packet_from(&from, bytes);
        let answer = |outgoing| match outgoing {
            Outgoing::Network(to, Reply::Osc(message)) if to == from => Some(message),
            _ => None,
        };
        self.engine.take_outgoing().into_iter().filter_map(answer).collect()
    }

    pub fn osc(&mut self, address: &str, arguments: &[OscType]) -> Vec<Message> {
        self.datagram(&message(address, arguments))
    }

    pub fn midi(&mut self, bytes: &[u8]) {
        self.midi_from("Pad", bytes);
    }

    pub fn midi_from(&mut self, port: &str, bytes: &[u8]) {
        self.now += 0.001;
        self.send(Command::Midi(midi::Message::new(&port.into(), bytes).unwrap(), self.now));
    }
}
