//! A control, the address that it plays, and how.

use std::sync::Arc;

use super::{Source, Takeover};

pub const BANK_COUNT: u8 = 8;

/// How an endless encoder writes its clicks into a controller's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    TwosComplement,
    Offset,
    SignMagnitude,
}

impl Encoding {
    pub fn clicks(self, value: u8) -> i8 {
        let value = (value & 0x7f) as i8;
        match self {
            Self::TwosComplement => (value << 1) >> 1,
            Self::Offset => value - 64,
            Self::SignMagnitude if value < 64 => value,
            Self::SignMagnitude => 64 - value,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Whatever suits the control and its target.
    Auto,
    Absolute,
    Relative(Encoding),
    Toggle,
    Momentary,
    /// Momentary, and as far as the button is struck hard.
    Velocity,
    Trigger,
    Step,
    Set,
    /// Plays nothing, and keeps a profile from using the control.
    Off,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curve {
    Linear,
    EaseIn,
    EaseOut,
    EaseInOut,
}

/// [`super::settings`] says what each field means to a performer.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub source: Source,
    /// An address or a pattern, with its leading slash. It is looked up in whichever preset is playing.
    pub target: String,
    pub mode: Mode,
    pub range: Option<[f32; 2]>,
    pub invert: bool,
    pub curve: Curve,
    /// In milliseconds.
    pub smooth: Option<u16>,
    pub takeover: Option<Takeover>,
    pub value: Option<String>,
    pub step: Option<f32>,
    pub bank: Option<u8>,
    pub shift: bool,
    pub input: Option<[f32; 2]>,
    pub feedback: bool,
    pub led: Option<[u8; 2]>,
    pub led_channel: Option<u8>,
    pub led_number: Option<u8>,
    /// The name of the profile that it comes from, if it is not the rig's.
    pub profile: Option<Arc<str>>,
}

impl Binding {
    /// Three frames at 60 Hz, of which the first goes more than half the way.
    const SEVEN_BIT_SMOOTHING_MS: u16 = 50;

    pub fn new(source: Source, target: String) -> Self {
        Self {
            source,
            target,
            mode: Mode::Auto,
            range: None,
            invert: false,
            curve: Curve::Linear,
            smooth: None,
            takeover: None,
            value: None,
            step: None,
            bank: None,
            shift: false,
            input: None,
            feedback: true,
            led: None,
            led_channel: None,
            led_number: None,
            profile: None,
        }
    }

    /// A surface's faders are moved by feedback, so they have no need to pick up.
    pub fn takeover(&self) -> Takeover {
        self.takeover.unwrap_or(if self.source.midi_control().is_some() { Takeover::Pickup } else { Takeover::Jump })
    }

    pub fn smoothing_seconds(&self, is_button: bool) -> f64 {
        let is_coarse = !is_button && self.source.midi_control().is_some_and(|control| control.top() == 127);
        f64::from(self.smooth.unwrap_or(if is_coarse { Self::SEVEN_BIT_SMOOTHING_MS } else { 0 })) / 1000.0
    }

    /// Of one control's bindings, only those of the highest rank play. `None` in another bank, or without its shift.
    pub fn rank(&self, bank: u8, is_shifted: bool) -> Option<impl Ord + Copy + use<>> {
        let is_on = self.bank.is_none_or(|own| own == bank) && (is_shifted || !self.shift);
        is_on.then_some((self.shift, self.bank.is_some(), self.profile.is_none()))
    }

    /// A number that an OSC control sent, as a position.
    pub fn position_of(&self, sent: f32) -> f32 {
        self.input.map_or(sent, |[from, to]| (sent - from) / (to - from)).clamp(0.0, 1.0)
    }

    pub fn sent_for(&self, position: f32) -> f32 {
        self.input.map_or(position, |[from, to]| from + position * (to - from))
    }
}
