//! The real program without a terminal, played over OSC.

use std::fs::{self, File};
use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::time::Duration;

use rosc::{OscPacket, OscType};
use rustix::process::Signal;
use tempfile::NamedTempFile;

use super::message;
use super::servers::{Process, eventually, signal};

/// Someone who sends to a port on this machine.
pub struct Remote(UdpSocket);

impl Remote {
    pub fn to(port: u16) -> Self {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.connect(("127.0.0.1", port)).unwrap();
        socket.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
        Self(socket)
    }

    pub fn send(&self, address: &str, value: impl Into<OscType>) {
        self.0.send(&message(address, &[value.into()])).unwrap();
    }

    pub fn ask(&self, address: &str) -> OscType {
        eventually(|| {
            let mut reply = [0; 512];
            let length = self
                .0
                .send(&message(address, &[]))
                .and_then(|_| self.0.recv(&mut reply))
                .map_err(|error| error.to_string())?;
            match rosc::decoder::decode_udp(&reply[..length]).unwrap().1 {
                OscPacket::Message(mut answer) if answer.addr == address => Ok(answer.args.remove(0)),
                other => Err(format!("{other:?} is no answer to {address}")),
            }
        })
    }

    /// Returns once the value is in force.
    #[track_caller]
    pub fn set(&self, address: &str, value: impl Into<OscType> + Clone) {
        eventually(|| {
            self.send(address, value.clone());
            (self.ask(address) == value.clone().into()).then_some(()).ok_or(format!("{address} was not set"))
        });
    }
}

pub struct Headless {
    pub process: Process,
    pub osc: Remote,
    lines: NamedTempFile,
}

impl Headless {
    pub fn start(mut command: Command) -> Self {
        let lines = NamedTempFile::new().unwrap();
        command.args(["--osc", "0"]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&lines).unwrap());
        let process = Process::start(&mut command, "it");
        let port = eventually(|| {
            let text = fs::read_to_string(&lines).unwrap();
            text.split_once("OSC on 127.0.0.1:").and_then(|(_, rest)| rest.split_once('\n')?.0.parse().ok()).ok_or(text)
        });
        Self { process, osc: Remote::to(port), lines }
    }

    pub fn lines(&self) -> String {
        fs::read_to_string(&self.lines).unwrap()
    }

    #[track_caller]
    pub fn says(&self, wanted: &str) {
        eventually(|| {
            Some(self.lines())
                .filter(|lines| lines.contains(wanted))
                .ok_or_else(|| format!("no {wanted:?} in\n{}", self.lines()))
        });
    }

    /// Returns whether it succeeded.
    pub fn ends_on(self, how: Signal) -> bool {
        signal(self.process.0.id(), how);
        self.process.succeeds()
    }
}
