//! Gives freed memory back to the system. glibc keeps a heap for each thread and holds on to what is freed in it,
//! so a night of shader compiles and new devices would leave hundreds of megabytes lying there.

use std::thread;
use std::time::Duration;

use crate::cli::memory::resident;
use crate::engine::Link;

const LOOK_PERIOD: Duration = Duration::from_secs(5);
/// In kilobytes. Trimming locks each heap in turn for some milliseconds, so a show that is not growing is left alone.
const WORTH_TRIMMING: u64 = 64 << 10;

unsafe extern "C" {
    safe fn malloc_trim(kept: usize) -> std::ffi::c_int;
}

pub fn keep_trim(link: &Link) {
    let link = link.clone();
    let watch = move || {
        let mut least = resident()?;
        while !link.ends_within(LOOK_PERIOD) {
            let now = resident()?;
            least = least.min(now);
            if now > least + WORTH_TRIMMING {
                malloc_trim(0);
                least = resident()?;
            }
        }
        Some(())
    };
    thread::Builder::new().name("heap".into()).spawn(watch).ok();
}
