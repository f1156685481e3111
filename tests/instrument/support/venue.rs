//! A network of two machines that belongs to one test, with no way out of it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::program::wrapped;
use super::servers::Process;

/// A network namespace, which lasts as long as the process that holds it.
pub struct Machine(Process);

impl Machine {
    fn start(mut unshare: Command) -> Self {
        unshare.args(["--net", "sh", "-c", "ip link set lo up && echo up && exec cat"]).stdin(Stdio::piped());
        let mut holder = Process::start(unshare.stdout(Stdio::piped()), "util-linux");
        let line = BufReader::new(holder.0.stdout.as_mut().unwrap()).lines().next();
        line.expect("this test needs iproute2, and leave to make user and network namespaces").unwrap();
        Self(holder)
    }

    /// A machine with no network adapter.
    pub fn alone() -> Self {
        let mut unshare = Command::new("unshare");
        unshare.args(["--user", "--map-root-user"]);
        Self::start(unshare)
    }

    /// The same command, to be run on this machine.
    pub fn runs(&self, command: &Command) -> Command {
        let holder = self.0.0.id().to_string();
        wrapped(&["nsenter", "--target", &holder, "--user", "--net", "--preserve-credentials"], command)
    }

    pub fn shell(&self, line: &str) {
        let mut shell = self.runs(Command::new("sh").args(["-ec", line]));
        assert!(Process::start(&mut shell, "util-linux").succeeds(), "{line}");
    }

    /// Cables a second machine to this one, which becomes [`STAGE`].
    pub fn tablet(&self) -> Self {
        let tablet = Self::start(self.runs(&Command::new("unshare")));
        self.shell(&format!("ip link add air type veth peer name air netns {}", tablet.0.0.id()));
        for (machine, address) in [(self, STAGE), (&tablet, TABLET)] {
            machine.shell(&format!("ip address add {address}/24 dev air; ip link set air up"));
        }
        tablet
    }
}

pub const STAGE: &str = "192.0.2.1";
pub const TABLET: &str = "192.0.2.7";
