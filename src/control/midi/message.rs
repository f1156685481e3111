//! A MIDI message, small enough to pass between threads without allocating.

use std::sync::Arc;

/// One message, from or to the device whose input has this name.
#[derive(Clone, Debug, PartialEq)]
pub struct Message {
    pub port: Arc<str>,
    bytes: [u8; 3],
    length: usize,
}

impl Message {
    /// `None` for system exclusive, which is the only longer kind.
    pub fn new(port: &Arc<str>, message: &[u8]) -> Option<Self> {
        let mut bytes = [0; 3];
        bytes.get_mut(..message.len())?.copy_from_slice(message);
        Some(Self { port: port.clone(), bytes, length: message.len() })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}
