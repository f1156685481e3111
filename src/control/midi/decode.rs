//! Messages to gestures, and values back to messages. Some gestures take several messages, so there is state.

use std::collections::HashMap;
use std::sync::Arc;

use wmidi::MidiMessage;

use super::Message;
use crate::control::{Gesture, MidiControl, Source, Touch};

/// How long one half of a 14-bit value waits for the other, in seconds. On a cable they are 1 ms apart.
const PAIR_WAIT: f64 = 0.01;
/// How late a message may be handed over: JACK gathers them for a period.
const DELIVERY: f64 = 0.025;
/// After a pause this long, nothing is assumed about which half comes first.
const NEW_MOVE: f64 = 0.25;
/// A device that has sent active sensing is lost after this much silence.
const SENSING_SILENCE: f64 = 0.3;

const DATA_HIGH: u8 = 6;
const DATA_LOW: u8 = 38;
const STEP_UP: u8 = 96;
const STEP_DOWN: u8 = 97;
const NRPN_LOW: u8 = 98;
const NRPN_HIGH: u8 = 99;
const RPN_LOW: u8 = 100;
const RPN_HIGH: u8 = 101;
/// From here on, controllers are channel mode messages such as "all notes off".
const FIRST_MODE: u8 = 120;

/// What a sequencer says about time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockMessage {
    /// 24 to a beat.
    Tick,
    Start,
    Continue,
    Stop,
    /// In sixteenth notes from the top.
    SongPosition(u16),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Decoded {
    Gesture(Gesture),
    /// A controller that is only carrying part of something else. Bindings hear it, but it is never learned.
    Part(Gesture),
    Clock(Arc<str>, ClockMessage),
    /// The port's cable has been pulled.
    Lost(Arc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Half {
    High,
    Low,
}

/// A 14-bit value whose halves come in either order, or alone. No value is given out between two halves.
#[derive(Debug, Default)]
struct Pair {
    high: u8,
    low: u8,
    has_had_high: bool,
    has_had_low: bool,
    is_high_first: bool,
    waiting: Option<Half>,
    last: f64,
}

impl Pair {
    /// Returns a position that is complete.
    fn take(&mut self, half: Half, value: u8, at: f64) -> Option<f32> {
        self.is_high_first &= at - self.last < NEW_MOVE;
        self.last = at;
        let waited = self.waiting.take();
        if half == Half::Low {
            (self.low, self.has_had_low) = (value, true);
            self.is_high_first |= waited.is_some();
            self.waiting = (!self.is_high_first).then_some(Half::Low);
            return self.position().filter(|_| self.is_high_first);
        }
        let alone = self.position().filter(|_| waited == Some(Half::High));
        (self.high, self.has_had_high) = (value, true);
        if waited == Some(Half::Low) {
            return self.position();
        }
        (self.low, self.waiting) = (0, Some(Half::High));
        alone
    }

    /// A device that sends only the high half must still reach the top.
    fn position(&self) -> Option<f32> {
        let low = if self.has_had_low { self.low } else { self.high };
        self.has_had_high.then(|| (f32::from(self.high) * 128.0 + f32::from(low)) / 16383.0)
    }
}

#[derive(Debug, Default)]
struct Channel {
    /// The two halves of the selected NRPN's number.
    selected: [Option<u8>; 2],
    is_rpn: bool,
    last_cc: Option<u8>,
    data: Pair,
}

#[derive(Debug, Default)]
pub struct Decoder {
    channels: HashMap<(Arc<str>, u8), Channel>,
    pairs: HashMap<Source, Pair>,
    /// When each port that sends active sensing was last heard.
    sensing: HashMap<Arc<str>, f64>,
}

fn source(port: &Arc<str>, channel: u8, control: MidiControl) -> Source {
    Source::Midi { port: Some(port.clone()), channel: Some(channel), control }
}

fn moved(source: Source, position: f32) -> Decoded {
    Decoded::Gesture(Gesture { source, touch: Touch::Move(position) })
}

impl Channel {
    fn nrpn(&self) -> Option<MidiControl> {
        let number = u16::from(self.selected[0]?) << 7 | u16::from(self.selected[1]?);
        (!self.is_rpn && number != 16383).then_some(MidiControl::Nrpn(number))
    }
}

impl Decoder {
    /// `is_paired` says whether a 14-bit controller is wanted: many devices use the two numbers for unrelated controls.
    pub fn decode(&mut self, message: &Message, at: f64, is_paired: impl Fn(&Source) -> bool) -> Vec<Decoded> {
        use MidiMessage as M;
        let (port, mut decoded) = (&message.port, self.halves_due(at));
        self.sensing.entry(port.clone()).and_modify(|last| *last = at);
        let share = |amount: wmidi::U7| f32::from(u8::from(amount)) / 127.0;
        let gesture = |channel: wmidi::Channel, control, touch| {
            Decoded::Gesture(Gesture { source: source(port, channel.number(), control), touch })
        };
        let transport = |event| Decoded::Clock(port.clone(), event);
        let last = match M::try_from(message.bytes()) {
            Ok(M::NoteOn(channel, note, force)) => {
                gesture(channel, MidiControl::Note(note.into()), Touch::Press(share(force)))
            }
            Ok(M::NoteOff(channel, note, _)) => gesture(channel, MidiControl::Note(note.into()), Touch::Release),
            Ok(M::PolyphonicKeyPressure(channel, note, force)) => {
                gesture(channel, MidiControl::Pressure(Some(note.into())), Touch::Move(share(force)))
            }
            Ok(M::ChannelPressure(channel, force)) => {
                gesture(channel, MidiControl::Pressure(None), Touch::Move(share(force)))
            }
            Ok(M::PitchBendChange(channel, bend)) => {
                // The sprung centre is exactly halfway, though there is one step fewer above it than below.
                let bend = f32::from(u16::from(bend));
                gesture(channel, MidiControl::Bend, Touch::Move(if bend == 8192.0 { 0.5 } else { bend / 16383.0 }))
            }
            Ok(M::ProgramChange(channel, number)) => {
                gesture(channel, MidiControl::Program(Some(number.into())), Touch::Tap)
            }
            Ok(M::TimingClock) => transport(ClockMessage::Tick),
            Ok(M::Start) => transport(ClockMessage::Start),
            Ok(M::Continue) => transport(ClockMessage::Continue),
            Ok(M::Stop) => transport(ClockMessage::Stop),
            Ok(M::SongPositionPointer(position)) => transport(ClockMessage::SongPosition(position.into())),
            Ok(M::ControlChange(channel, number, value)) if u8::from(number) < FIRST_MODE => {
                let change = [channel.number(), number.into(), value.into()];
                self.controller(port, change, at, is_paired, &mut decoded)
            }
            Ok(M::ActiveSensing) => {
                self.sensing.insert(port.clone(), at);
                return decoded;
            }
            _ => return decoded,
        };
        decoded.push(last);
        decoded
    }

    /// Returns the plain controller, having added to `decoded` whatever it completes.
    fn controller(
        &mut self,
        port: &Arc<str>,
        [channel, number, value]: [u8; 3],
        at: f64,
        is_paired: impl Fn(&Source) -> bool,
        decoded: &mut Vec<Decoded>,
    ) -> Decoded {
        let state = self.channels.entry((port.clone(), channel)).or_default();
        let is_repeat = state.last_cc.replace(number) == Some(number);
        let half = if number < 32 { Half::High } else { Half::Low };
        let nrpn = state.nrpn().map(|control| source(port, channel, control));
        let wide = source(port, channel, MidiControl::Cc14(number % 32));
        let is_part = match (number, nrpn) {
            (NRPN_LOW..=RPN_HIGH, nrpn) => {
                let (slot, is_rpn) = (usize::from(matches!(number, NRPN_LOW | RPN_LOW)), number >= RPN_LOW);
                if state.selected[slot].replace(value) != Some(value) || state.is_rpn != is_rpn {
                    let old = std::mem::take(&mut state.data);
                    decoded.extend(
                        nrpn.zip(old.waiting.and(old.position())).map(|(nrpn, position)| moved(nrpn, position)),
                    );
                }
                state.is_rpn = is_rpn;
                // A plain knob with one of these numbers gives itself away by sending nothing else.
                !is_repeat
            }
            (DATA_HIGH | DATA_LOW, Some(nrpn)) => {
                decoded.extend(state.data.take(half, value, at).map(|position| moved(nrpn, position)));
                true
            }
            (STEP_UP | STEP_DOWN, Some(source)) => {
                let touch = Touch::Turn(if number == STEP_UP { 1.0 } else { -1.0 });
                decoded.push(Decoded::Gesture(Gesture { source, touch }));
                true
            }
            (..64, _) if is_paired(&wide) => {
                let position = self.pairs.entry(wide.clone()).or_default().take(half, value, at);
                decoded.extend(position.map(|position| moved(wide, position)));
                true
            }
            (DATA_HIGH | DATA_LOW, None) => state.is_rpn && !is_repeat,
            _ => false,
        };
        let touch = Touch::Move(f32::from(value) / 127.0);
        let plain = Gesture { source: source(port, channel, MidiControl::Cc(number)), touch };
        if is_part { Decoded::Part(plain) } else { Decoded::Gesture(plain) }
    }

    /// When [`Self::due`] may next have something.
    pub fn deadline(&self) -> Option<f64> {
        let pairs = self.pairs.values().chain(self.channels.values().map(|channel| &channel.data));
        let halves = pairs.filter(|pair| pair.waiting.is_some()).map(|pair| pair.last + PAIR_WAIT + DELIVERY);
        halves.chain(self.sensing.values().map(|last| last + SENSING_SILENCE)).reduce(f64::min)
    }

    /// What silence means: halves that came alone, and lost links.
    pub fn due(&mut self, now: f64) -> Vec<Decoded> {
        let mut decoded = self.halves_due(now - DELIVERY + f64::from(f32::EPSILON));
        let lost = self.sensing.extract_if(|_, last| now >= *last + SENSING_SILENCE);
        decoded.extend(lost.map(|(port, _)| Decoded::Lost(port)));
        decoded
    }

    fn halves_due(&mut self, now: f64) -> Vec<Decoded> {
        let due = |pair: &mut Pair| {
            let last = pair.last;
            pair.waiting.take_if(|_| now >= last + PAIR_WAIT).and_then(|_| pair.position())
        };
        let wide = self
            .pairs
            .iter_mut()
            .filter_map(|(source, pair)| due(pair).map(|position| moved(source.clone(), position)));
        let numbered = self.channels.iter_mut().filter_map(|((port, number), channel)| {
            let position = due(&mut channel.data)?;
            Some(moved(source(port, *number, channel.nrpn()?), position))
        });
        wide.chain(numbered).collect()
    }

    pub fn forget(&mut self, port: &str) {
        self.channels.retain(|(from, _), _| &**from != port);
        self.pairs.retain(|source, _| source.port() != Some(port));
        self.sensing.remove(port);
    }
}

/// The messages that set a control to `value`, out of its [`MidiControl::top`]. Pressure and programs have no light.
pub fn encode(channel: u8, control: MidiControl, value: u16) -> Vec<[u8; 3]> {
    let halves = |number: u16| ((number >> 7) as u8, (number & 0x7f) as u8);
    let ((high, low), status) = (halves(value), |kind: u8| kind | (channel - 1));
    let cc = |number, value| [status(0xb0), number, value];
    match control {
        MidiControl::Cc(number) => vec![cc(number, low)],
        MidiControl::Cc14(number) => vec![cc(number, high), cc(number + 32, low)],
        MidiControl::Nrpn(number) => {
            let (page, index) = halves(number);
            vec![cc(NRPN_HIGH, page), cc(NRPN_LOW, index), cc(DATA_HIGH, high), cc(DATA_LOW, low)]
        }
        MidiControl::Note(note) => vec![[status(0x90), note, low]],
        MidiControl::Bend => vec![[status(0xe0), low, high]],
        MidiControl::Pressure(_) | MidiControl::Program(_) => Vec::new(),
    }
}
