//! Faults on request, for tests: those that cannot be caused from outside the process.

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| env::var_os("STAIRWELL_FAULTS").map(PathBuf::from));

/// True once for each time that a file of this name is put in the folder `STAIRWELL_FAULTS`.
pub fn strikes(name: &str) -> bool {
    FOLDER.as_ref().is_some_and(|folder| fs::remove_file(folder.join(name)).is_ok())
}
