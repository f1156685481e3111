//! The controls on a controller, and what a hand does to them.

use std::fmt;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MidiControl {
    Cc(u8),
    /// This controller, from 0 to 31, with the one 32 above it as its low byte.
    Cc14(u8),
    Nrpn(u16),
    Note(u8),
    Bend,
    /// Of one key, or of the whole channel.
    Pressure(Option<u8>),
    /// One program as a button, or any as a number.
    Program(Option<u8>),
}

impl MidiControl {
    /// The largest value that it sends.
    pub fn top(self) -> u16 {
        if matches!(self, Self::Cc14(_) | Self::Nrpn(_) | Self::Bend) { 16383 } else { 127 }
    }
}

/// One knob, fader or button.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// A binding may leave out the port or the channel (1 to 16), and then hears any.
    Midi { port: Option<Arc<str>>, channel: Option<u8>, control: MidiControl },
    /// `argument` counts from 0, and tells the axes of a pad apart.
    Osc { address: Arc<str>, argument: usize },
}

impl Source {
    /// Whether a binding with this source answers to the control that `moved`.
    pub fn hears(&self, moved: &Self) -> bool {
        match (self, moved) {
            (Self::Midi { port, channel, control }, Self::Midi { port: from, channel: on, control: which }) => {
                let is_it = control == which
                    || matches!((control, which), (MidiControl::Program(None), MidiControl::Program(_)));
                is_it && (channel.is_none() || channel == on) && (port.is_none() || port == from)
            }
            _ => self == moved,
        }
    }

    pub fn port(&self) -> Option<&str> {
        if let Self::Midi { port, .. } = self { port.as_deref() } else { None }
    }

    pub fn midi_control(&self) -> Option<MidiControl> {
        if let Self::Midi { control, .. } = self { Some(*control) } else { None }
    }

    /// Another control on the same port and channel.
    pub fn with_control(&self, control: MidiControl) -> Self {
        match self {
            Self::Midi { port, channel, .. } => Self::Midi { port: port.clone(), channel: *channel, control },
            Self::Osc { .. } => self.clone(),
        }
    }
}

impl fmt::Display for MidiControl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cc(number) => write!(f, "CC {number}"),
            Self::Cc14(number) => write!(f, "CC {number}+{}", number + 32),
            Self::Nrpn(number) => write!(f, "NRPN {number}"),
            Self::Note(number) => write!(f, "note {number}"),
            Self::Bend => f.write_str("bend"),
            Self::Pressure(None) => f.write_str("pressure"),
            Self::Pressure(Some(note)) => write!(f, "pressure {note}"),
            Self::Program(None) => f.write_str("any program"),
            Self::Program(Some(number)) => write!(f, "program {number}"),
        }
    }
}

/// A short name, without the port; the alternate form `{:#}` has the port too.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Osc { address, argument: 0 } => write!(f, "{address}")?,
            Self::Osc { address, argument } => write!(f, "{address} #{}", argument + 1)?,
            Self::Midi { control, channel: Some(channel @ 2..), .. } => write!(f, "{control} ch {channel}")?,
            Self::Midi { control, .. } => write!(f, "{control}")?,
        }
        self.port().filter(|_| f.alternate()).map_or(Ok(()), |port| write!(f, " on {port}"))
    }
}

/// What a hand does to a control. Positions and forces run from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Touch {
    Move(f32),
    /// By so many clicks of an endless encoder.
    Turn(f32),
    Press(f32),
    Release,
    /// A press that no release will follow.
    Tap,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gesture {
    pub source: Source,
    pub touch: Touch,
}
