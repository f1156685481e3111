//! What has come in lately, and what came of it. It is put into words only when it is shown.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;

use super::{Engine, State};
use crate::control::osc::{Argument, Message};
use crate::control::{Gesture, Touch};
use crate::param::shortest;

const KEPT: usize = 48;

#[derive(Clone, Debug)]
pub enum Sent {
    Midi(Gesture),
    Osc(IpAddr, Message),
    /// Who sent it, and what it was.
    Other(String, &'static str),
}

/// Each text is a binding's target, unless it is a reason.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Unbound,
    /// It is bound only in this bank, or only with shift.
    Elsewhere(Option<u8>, bool),
    Off,
    Rests(String),
    /// For pickup, and whether it must rise.
    Waits(String, bool),
    Refused(String),
    Played(String),
    Learned(String),
    Done(&'static str),
    Ignored(&'static str),
    /// Until its time tag, which is this many seconds away.
    Held(f64),
}

impl Effect {
    /// The one of two that says more about a control with several bindings.
    pub(super) fn or(self, other: Self) -> Self {
        let weight = |effect: &Self| match effect {
            Self::Unbound => 0,
            Self::Elsewhere(..) => 1,
            Self::Rests(_) => 2,
            Self::Off => 3,
            Self::Waits(..) => 4,
            Self::Refused(_) => 6,
            _ => 5,
        };
        if weight(&other) > weight(&self) { other } else { self }
    }

    pub fn did_something(&self) -> bool {
        matches!(self, Self::Played(_) | Self::Learned(_) | Self::Done(_) | Self::Held(_))
    }
}

#[derive(Clone, Debug)]
pub struct Heard {
    pub at: f64,
    pub sent: Sent,
    pub effect: Effect,
}

/// Each control has one line, and the newest is first.
pub type Monitor = VecDeque<Arc<Heard>>;

impl Sent {
    fn is_same_control(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Midi(a), Self::Midi(b)) => a.source == b.source,
            (Self::Osc(from, a), Self::Osc(by, b)) => a.address == b.address && from == by,
            (Self::Other(from, a), Self::Other(by, b)) => a == b && from == by,
            _ => false,
        }
    }

    pub fn sender(&self) -> String {
        match self {
            Self::Midi(gesture) => gesture.source.port().unwrap_or_default().into(),
            Self::Osc(from, _) => from.to_string(),
            Self::Other(from, _) => from.clone(),
        }
    }

    pub fn control(&self) -> String {
        match self {
            Self::Midi(gesture) => gesture.source.to_string(),
            Self::Osc(_, message) => message.address.clone(),
            Self::Other(_, what) => (*what).into(),
        }
    }

    /// As it was sent.
    pub fn value(&self) -> String {
        let shown = |argument: &Argument| match argument {
            Argument::Text(text) => format!("{:?}", text.chars().take(32).collect::<String>()),
            number => number.number().map(shortest).unwrap_or_default(),
        };
        match self {
            Self::Osc(_, message) => message.arguments.iter().take(4).map(shown).collect::<Vec<_>>().join(" "),
            Self::Midi(Gesture { source, touch: Touch::Move(share) | Touch::Press(share) }) => {
                format!("{:.0}", share * f32::from(source.midi_control().map_or(1, |control| control.top())))
            }
            Self::Midi(Gesture { touch: Touch::Turn(clicks), .. }) => format!("{clicks:+}"),
            Self::Midi(Gesture { touch: Touch::Release, .. }) => "off".into(),
            Self::Midi(_) | Self::Other(..) => String::new(),
        }
    }
}

impl Heard {
    pub fn outcome(&self, state: &State) -> String {
        match (&self.effect, &self.sent) {
            (Effect::Unbound, Sent::Osc(_, message)) => state.why_not(message.address.trim_start_matches("/norm")),
            (Effect::Unbound, _) => "not bound".into(),
            (Effect::Elsewhere(Some(bank), _), _) if *bank != state.bank => format!("bound in bank {bank}"),
            (Effect::Elsewhere(_, true), _) => "bound with shift".into(),
            (Effect::Elsewhere(..), _) => "bound in another bank".into(),
            (Effect::Off, _) => "switched off".into(),
            (Effect::Rests(target), _) => format!("rests: no {target} here"),
            (Effect::Waits(target, true), _) => format!("move up to pick up {target}"),
            (Effect::Waits(target, false), _) => format!("move down to pick up {target}"),
            (Effect::Refused(cause), _) => cause.clone(),
            (Effect::Played(target), _) => format!("→ {target}"),
            (Effect::Learned(target), _) => format!("learned for {target}"),
            (Effect::Done(what) | Effect::Ignored(what), _) => (*what).into(),
            (Effect::Held(seconds), _) => format!("held for {seconds:.2} s by its time tag"),
        }
    }
}

impl Engine {
    pub(super) fn note(&mut self, sent: Sent, effect: Effect) {
        self.state.revision += 1;
        let monitor = Arc::make_mut(&mut self.state.monitor);
        // A line keeps its place while its control keeps moving, so that two hands do not make them flicker.
        let place = monitor.iter().position(|heard| heard.sent.is_same_control(&sent));
        let heard = Arc::new(Heard { at: self.now, sent, effect });
        match place {
            Some(place) if place < 4 => monitor[place] = heard,
            _ => {
                monitor.remove(place.unwrap_or(KEPT - 1));
                monitor.push_front(heard);
            }
        }
    }
}

impl State {
    /// The latest thing that a controller sent.
    pub fn last_heard(&self) -> Option<&Heard> {
        self.monitor.iter().take(4).map(|heard| &**heard).reduce(|a, b| if b.at > a.at { b } else { a })
    }
}
