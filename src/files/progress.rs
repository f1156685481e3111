//! Tells the user how far a slow file has come.

use std::cell::Cell;
use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::printable;

/// A file that is read sooner than this is never mentioned.
const PERIOD: Duration = Duration::from_millis(100);

/// A reader tells it the share that it has done, every now and then.
pub type Progress<'a> = &'a dyn Fn(f32);

#[derive(Clone, Debug, PartialEq)]
pub struct Loading {
    name: String,
    pub share: f32,
}

impl fmt::Display for Loading {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Loading {} {:.0}%", self.name, 100.0 * self.share)
    }
}

impl Loading {
    /// Runs `read`, showing how far it is and then `None`.
    pub(super) fn watch<T>(path: &Path, show: &dyn Fn(Option<Self>), read: impl FnOnce(Progress) -> T) -> T {
        let (last, is_shown) = (Cell::new(Instant::now()), Cell::new(false));
        let outcome = read(&|share| {
            if last.get().elapsed() >= PERIOD {
                last.set(Instant::now());
                is_shown.set(true);
                show(Some(Self { name: printable(&path.file_name().unwrap_or_default().to_string_lossy()), share }));
            }
        });
        if is_shown.get() {
            show(None);
        }
        outcome
    }

    /// Shows it on one line of a plain terminal.
    pub fn print(loading: Option<Self>) {
        if io::stderr().is_terminal() {
            write!(io::stderr(), "\r\x1b[K{}", loading.map_or(String::new(), |loading| loading.to_string())).ok();
        }
    }
}
