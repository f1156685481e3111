//! OSC as a format: packets, the framing that carries them over TCP, and address patterns.

mod framing;
mod packet;
mod pattern;

pub use framing::{Framing, MAX_FRAME};
pub use packet::{Argument, Message, Timed, decode, in_bundles};
pub use pattern::Pattern;

/// Messages that surfaces send unasked: touch reports, keep-alives and the accelerometer.
pub fn is_chatter(address: &str) -> bool {
    address.ends_with("/z") || matches!(address, "/ping" | "/accxyz")
}
