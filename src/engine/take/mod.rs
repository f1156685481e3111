//! Takes: a performance as timed events. `docs/recording.md` gives the format.
//!
//! Events say what came of the playing, by name and in real units, and not which control was touched.
//! So a take needs no rig, set list or chance, and means the same to every release.

mod event;
mod read;
mod recorder;
mod replay;
mod scribe;

use std::path::Path;

pub(super) use event::Event;
pub use read::Take;
pub(super) use recorder::record;
pub use replay::Playback;
pub(super) use replay::Replay;
pub use scribe::Scribe;
pub(super) use scribe::motion_of;

pub const EXTENSION: &str = "take";

pub fn is_take(path: &Path) -> bool {
    crate::files::has_extension(path, EXTENSION)
}

/// Where the sound that was heard during a take is kept.
pub fn soundtrack_of(take: &Path) -> std::path::PathBuf {
    take.with_extension("wav")
}
