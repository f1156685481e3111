pub mod desk;
#[cfg(target_os = "linux")]
pub mod desktop;
#[cfg(target_os = "linux")]
pub mod headless;
pub mod player;
#[cfg(target_os = "linux")]
pub mod program;
#[cfg(target_os = "linux")]
pub mod servers;
#[cfg(target_os = "linux")]
pub mod venue;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use rosc::{OscMessage, OscPacket, OscType};
use tempfile::TempDir;

/// A picture that stands still.
pub const TEMPLE: &str = r##"# A dome on stairs.
version = 1
draw = ["temple"]

[nodes.ground]
op = "plane"

[nodes.dome]
op = "sphere"
radius = 1
color = "#e08020"

[nodes.temple]
op = "stair_combine"
inputs = ["ground", "dome"]
k = 0.5 # the reach
steps = 3
"##;

pub const BREATH: &str = r#"
[nodes.breath]
op = "lfo"
shape = "sin"
rate = 0.25

[[modulate]]
target = "temple/k"
by = "breath"
amount = 0.25
"#;

pub const BALL: &str = "draw = [\"ball\"]\n[nodes.ball]\nop = \"sphere\"\n";
pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// Saves by renaming, as editors do. Each version gets a time of its own, since a test can
    /// write twice within one tick of the file system's clock.
    pub fn write(&self, name: &str, text: &str) {
        static VERSION: AtomicU64 = AtomicU64::new(1);
        let (path, scratch) = (self.path(name), self.path(".scratch"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&scratch, text).unwrap();
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(VERSION.fetch_add(1, Ordering::Relaxed));
        File::options().write(true).open(&scratch).unwrap().set_modified(time).unwrap();
        fs::rename(scratch, path).unwrap();
    }
}

pub fn message(address: &str, arguments: &[OscType]) -> Vec<u8> {
    rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args: arguments.into() })).unwrap()
}

/// With the time tag for "now".
pub fn bundle(elements: &[Vec<u8>]) -> Vec<u8> {
    let sized = elements.iter().flat_map(|element| [&(element.len() as u32).to_be_bytes()[..], element].concat());
    b"#bundle\0\0\0\0\0\0\0\0\x01".iter().copied().chain(sized).collect()
}

/// Datagrams that must each be refused. Unguarded, several would abort the process or be misread.
pub fn malformed_datagrams() -> Vec<Vec<u8>> {
    let set = |number: f32| message("/temple/k", &[number.into()]);
    let with_tags = |tags: &str, rest: &[u8]| {
        let mut bytes = format!("/temple/k\0\0\0{tags}\0").into_bytes();
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        [&bytes, rest].concat()
    };
    vec![
        (0..3000).fold(set(9.0), |inner, _| bundle(&[inner])),
        with_tags(&format!(",{}f{}", "[".repeat(32_000), "]".repeat(32_000)), &[0; 4]),
        with_tags("if", &[0; 8]),
        with_tags(",f[f", &[0; 8]),
        with_tags(",][f", &[0; 4]),
        with_tags(",f", &[0; 2]),
        with_tags(",Q", &[0; 4]),
        with_tags(",b", &[0xff; 4]),
        with_tags(",t", &[0, 0, 0, 0, 0, 0, 0, 1]),
        with_tags(",s", b"\xff\xfe\0\0"),
        b"/temple/k\0,f\0\0\0\0\0\0".into(),
        b"#bundle\0\0\0".into(),
        [&bundle(&[])[..], &[0x7f; 4]].concat(),
        set(f32::NAN),
        set(f32::INFINITY),
        message("/\x1b[2J\x1b]0;owned\x07/k", &[1.into()]),
        message(&format!("/{}", "*a".repeat(30_000)), &[1.into()]),
        Vec::new(),
    ]
}
