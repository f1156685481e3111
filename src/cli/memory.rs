//! This process's memory in kilobytes, where the system says.

use std::fs;

fn status(key: &str) -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    status.split_once(key)?.1.split_whitespace().next()?.parse().ok()
}

pub fn resident() -> Option<u64> {
    status("VmRSS:")
}

/// Also gives the most that `job` added at any moment.
pub fn peak_during<T>(job: impl FnOnce() -> T) -> (T, Option<u64>) {
    // Writing 5 makes Linux forget the highest mark so far.
    let before = fs::write("/proc/self/clear_refs", "5").ok().and_then(|()| resident());
    let outcome = job();
    (outcome, status("VmHWM:").zip(before).map(|(peak, before)| peak.saturating_sub(before)))
}
