//! Feedback over the network. Each surface has a queue of the controls that it has yet to be told of, and
//! is told a few at a time, always as they are by then. So nothing piles up, and nothing stale is sent.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use super::feedback::{REST, Show};
use super::readings::{Form, PRESET_LOAD, PRESET_NAME};
use super::{Control, Engine, Outgoing, State};
use crate::control::Source;
use crate::control::net::{Peer, Reply, Transport};
use crate::control::osc::{Argument, Message};
use crate::param::{Kind, Value, name};
use crate::preset::{Knobs, Target};

const MAX_SURFACES: usize = 96;
const MAX_LISTENS: usize = 65_536;
const LONGEST_ADDRESS: usize = 256;
/// At each round of feedback: about 150 messages, which a tablet on Wi-Fi can take fifty times a second.
const CONTROLS_PER_ROUND: usize = 24;
/// The ordinary changes of a round go as plain messages, which the simplest receivers understand.
const MOST_UNBUNDLED: usize = 32;
/// A surface that has been silent for this many seconds may have slept through anything.
const ABSENCE: f64 = 30.0;
/// A shorter silence is enough if it now sends from another port, as a restarted app does.
const RESTART: f64 = 3.0;
const ECHO_TIME: f64 = 0.5;
/// This many fractions in a row, each just as we sent it, show that a surface sends back whatever it gets.
const TELLING_ECHOES: u8 = 3;

struct Surface {
    peer: Peer,
    heard: f64,
    due: VecDeque<Control>,
    is_due: HashSet<Control>,
    /// The controls that it is moving, and when it last did.
    moving: HashMap<Control, f64>,
    /// For each of its own bound addresses: what it is believed to show, and when it last sent it.
    bound: HashMap<Arc<str>, (Option<Vec<f32>>, f64)>,
    /// An OSCQuery client's addresses, folded, each with its own spelling.
    listens: HashMap<String, String>,
    /// Digests of what it was sent lately, and when.
    sent: HashMap<u64, f64>,
    echoes: u8,
}

#[derive(Default)]
pub(super) struct Surfaces {
    all: Vec<Surface>,
    /// The state as it was at the last round.
    generation: u64,
    knobs: Option<Knobs>,
    own: HashMap<Control, (Value, bool)>,
    /// The last numbers from each bound pad, to fill in the axes that are not bound.
    pads: HashMap<Arc<str>, Vec<f32>>,
}

fn digest(message: &Message) -> u64 {
    let mut hasher = DefaultHasher::new();
    message.address.hash(&mut hasher);
    for argument in &message.arguments {
        match argument {
            Argument::Text(text) => text.hash(&mut hasher),
            number => number.number().map(f32::to_bits).hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn whole(control: Control) -> Control {
    if let Control::Knob(Target { knob, .. }) = control { Control::Knob(knob.into()) } else { control }
}

impl Surface {
    fn is(&self, peer: &Peer) -> bool {
        let is_udp = peer.transport == Transport::Udp && self.peer.transport == Transport::Udp;
        self.peer == *peer || is_udp && self.peer.address.ip() == peer.address.ip()
    }

    fn owe(&mut self, control: Control) {
        if self.is_due.insert(control) {
            self.due.push_back(control);
        }
    }

    /// What has just changed goes ahead of a long backlog, unless it is itself a flood.
    fn owe_first(&mut self, controls: &[Control]) {
        if controls.len() < CONTROLS_PER_ROUND {
            self.is_due.extend(controls);
            controls.iter().for_each(|&control| self.due.push_front(control));
        } else {
            controls.iter().for_each(|&control| self.owe(control));
        }
    }

    fn owe_everything(&mut self, state: &State) {
        self.due = state.controls().collect();
        self.is_due = self.due.iter().copied().collect();
        self.bound.values_mut().for_each(|(shown, _)| *shown = None);
    }

    /// The next few readings. A control that this surface is moving gets only its text until it rests.
    fn next_readings(&mut self, state: &State, now: f64) -> Vec<Message> {
        let rested: Vec<Control> =
            self.moving.extract_if(|_, last| now >= *last + REST).map(|(control, _)| control).collect();
        self.owe_first(&rested);
        let value = if self.peer.transport == Transport::WebSocket { Form::Typed } else { Form::Value };
        let (mut messages, mut count) = (Vec::new(), 0);
        while count < CONTROLS_PER_ROUND
            && let Some(control) = self.due.pop_front()
        {
            if self.is_due.remove(&control) {
                let forms = [Form::Text, Form::Label, value, Form::Position];
                messages
                    .extend(state.readings(control, &forms[..if self.moving.contains_key(&control) { 2 } else { 4 }]));
                count += 1;
            }
        }
        if self.peer.transport != Transport::WebSocket {
            return messages;
        }
        let name = messages.iter().find(|message| message.address == PRESET_NAME).cloned();
        messages.extend(name.map(|name| Message { address: PRESET_LOAD.into(), ..name }));
        let wanted = |message: Message| {
            Some(Message { address: self.listens.get(&name::fold(&message.address))?.clone(), ..message })
        };
        messages.into_iter().filter_map(wanted).collect()
    }

    /// Returns whether one of its bound controls is still owed its value.
    fn next_bound(
        &mut self,
        wanted: &HashMap<Arc<str>, (Vec<f32>, bool)>,
        now: f64,
        messages: &mut Vec<Message>,
    ) -> bool {
        let mut is_owed = false;
        self.bound.retain(|address, _| wanted.contains_key(address));
        for (address, (numbers, is_fader)) in wanted.iter().filter(|_| self.peer.transport != Transport::WebSocket) {
            let (shown, touched) = self.bound.entry(address.clone()).or_insert((None, f64::MIN));
            if *is_fader && now < *touched + REST {
                is_owed = true;
            } else if shown.replace(numbers.clone()).as_ref() != Some(numbers) {
                let arguments = numbers.iter().copied().map(Argument::Number).collect();
                messages.push(Message { address: address.to_string(), arguments });
            }
        }
        is_owed
    }
}

impl Surfaces {
    fn of(&mut self, peer: &Peer) -> Option<&mut Surface> {
        self.all.iter_mut().find(|surface| surface.is(peer))
    }

    /// Takes a sender on as a surface. One that is new, or has been away, is sent everything.
    pub fn greet(&mut self, peer: &Peer, state: &State, now: f64) {
        let is_listener = peer.transport == Transport::WebSocket;
        if let Some(known) = self.of(peer) {
            let silence = now - std::mem::replace(&mut known.heard, now);
            let has_moved = known.peer != *peer;
            if has_moved || silence > RESTART {
                known.peer = peer.clone();
            }
            if peer.transport == Transport::Udp && silence > if has_moved { RESTART } else { ABSENCE } {
                known.owe_everything(state);
            }
            return;
        }
        // Changes are not looked for while nobody listens, and the first may come before the next round.
        if self.all.is_empty() {
            self.knobs = Some(state.knobs().clone());
        }
        if self.all.len() == MAX_SURFACES {
            let quietest = (0..MAX_SURFACES).min_by(|&a, &b| self.all[a].heard.total_cmp(&self.all[b].heard));
            self.all.remove(quietest.unwrap_or(0));
        }
        let (due, is_due, moving, bound, listens, sent) = Default::default();
        let mut surface =
            Surface { peer: peer.clone(), heard: now, due, is_due, moving, bound, listens, sent, echoes: 0 };
        if !is_listener {
            surface.owe_everything(state);
        }
        self.all.push(surface);
    }

    pub fn resend(&mut self, peer: &Peer, state: &State) {
        self.of(peer).into_iter().for_each(|surface| surface.owe_everything(state));
    }

    pub fn forget(&mut self, peer: &Peer) {
        self.all.retain(|surface| surface.peer != *peer);
    }

    pub fn listen(&mut self, peer: &Peer, address: String, is_wanted: bool) -> Result<(), String> {
        let Some(Surface { listens, .. }) = self.of(peer) else { return Ok(()) };
        if !is_wanted {
            listens.remove(&name::fold(&address));
        } else if listens.len() < MAX_LISTENS && address.len() <= LONGEST_ADDRESS {
            listens.insert(name::fold(&address), address);
        } else {
            return Err(format!("a client may listen to {MAX_LISTENS} addresses of up to {LONGEST_ADDRESS} bytes"));
        }
        Ok(())
    }

    pub fn moved(&mut self, peer: &Peer, control: Control, now: f64) {
        self.of(peer).map(|surface| surface.moving.insert(whole(control), now));
    }

    pub fn moved_bound(&mut self, peer: &Peer, address: Arc<str>, numbers: Vec<f32>, now: f64) {
        self.of(peer).map(|surface| surface.bound.insert(address.clone(), (None, now)));
        self.pads.insert(address, numbers);
    }

    /// Whether a message is only our own feedback coming back, which would fight whoever is moving the value.
    pub fn is_echo(&mut self, peer: &Peer, message: &Message) -> bool {
        let Some(surface) = self.of(peer).filter(|surface| !surface.sent.is_empty()) else { return false };
        let is_copy = surface.sent.remove(&digest(message)).is_some();
        let has_fraction = message.arguments.iter().filter_map(Argument::number).any(|number| number.fract() != 0.0);
        if surface.echoes < TELLING_ECHOES && has_fraction {
            surface.echoes = if is_copy { surface.echoes + 1 } else { 0 };
        }
        is_copy && surface.echoes == TELLING_ECHOES
    }

    /// The controls that differ from what they were at the last round, and the parts of the tree whose ranges do.
    fn changes(&mut self, state: &State) -> (Vec<Control>, Vec<String>) {
        let mut is_new = |&control: &Control| {
            let now = (state.value(control), state.is_lit(control));
            self.own.insert(control, now) != Some(now)
        };
        let depths = (0..state.preset().modulations.len()).map(Control::Depth);
        let (mut changed, mut reshaped): (Vec<Control>, _) =
            (state.own_controls().chain(depths).filter(&mut is_new).collect(), Vec::new());
        let (knobs, preset) = (state.knobs(), state.preset());
        let Some(old) = self.knobs.replace(knobs.clone()).filter(|old| Arc::ptr_eq(old.preset(), preset)) else {
            return (changed, reshaped);
        };
        for knob in preset.knobs().filter(|&knob| knobs.get(knob) != old.get(knob)) {
            changed.push(Control::Knob(knob.into()));
            let is_reformed = |other| knobs.param(other).range != old.param(other).range;
            if matches!(preset.declared(knob).kind, Kind::Choice(_)) {
                let reformed = preset.knobs_of(knob.node).filter(|&other| is_reformed(other));
                reshaped.extend(reformed.map(|other| state.address(Control::Knob(other.into()))));
            }
        }
        (changed, reshaped)
    }
}

impl Engine {
    /// One round of feedback. Returns whether there is more to send.
    pub(super) fn update_surfaces(&mut self) -> bool {
        let (state, now) = (&self.state, self.now);
        self.surfaces.all.retain(|surface| state.admits(surface.peer.address.ip()));
        let is_renewed =
            std::mem::replace(&mut self.surfaces.generation, self.patch.generation) != self.patch.generation;
        if self.surfaces.all.is_empty() {
            return false;
        }
        if is_renewed {
            self.surfaces.own.clear();
        }
        let (changed, mut reshaped) = self.surfaces.changes(state);
        reshaped.extend(is_renewed.then(|| "/".into()));
        let (bound, mut has_more) = (self.bound_addresses(), false);
        self.surfaces.pads.retain(|address, _| bound.contains_key(address));
        for surface in &mut self.surfaces.all {
            if is_renewed {
                surface.moving.clear();
                surface.owe_everything(state);
            } else {
                surface.owe_first(&changed);
            }
            surface.sent.retain(|_, at| now < *at + ECHO_TIME);
            let peers = match surface.peer.transport {
                Transport::Udp => {
                    state.feedback_ports(surface.peer.address.ip()).map(|port| surface.peer.at_port(port)).collect()
                }
                _ => vec![surface.peer.clone()],
            };
            if surface.peer.transport == Transport::WebSocket {
                let notice = |path: &String| Outgoing::Network(surface.peer.clone(), Reply::PathChanged(path.clone()));
                self.outgoing.extend(reshaped.iter().map(notice));
            }
            if peers.is_empty() || !surface.peer.keeps_up() {
                // Its queue holds each control once, however long it stays away.
                let mut seen = HashSet::new();
                if surface.due.len() > 2 * surface.is_due.len() {
                    surface.due.retain(|&control| surface.is_due.contains(&control) && seen.insert(control));
                }
                has_more |= !peers.is_empty();
                continue;
            }
            let mut messages = Vec::new();
            has_more |= surface.next_bound(&bound, now, &mut messages);
            messages.extend(surface.next_readings(state, now));
            has_more |= !(surface.due.is_empty() && surface.moving.is_empty() && surface.sent.is_empty());
            has_more |= !messages.is_empty();
            surface.sent.extend(messages.iter().map(|message| (digest(message), now)));
            let replies = match surface.peer.transport {
                Transport::Udp if messages.len() > MOST_UNBUNDLED => vec![Reply::Burst(messages)],
                _ => messages.into_iter().map(Reply::Osc).collect(),
            };
            for (peer, replies) in peers.iter().zip(std::iter::repeat_n(replies, peers.len())) {
                self.outgoing.extend(replies.into_iter().map(|reply| Outgoing::Network(peer.clone(), reply)));
            }
        }
        has_more
    }

    /// What each bound OSC address should show, and whether it is a fader or pad that a finger may be on.
    fn bound_addresses(&self) -> HashMap<Arc<str>, (Vec<f32>, bool)> {
        let mut wanted: HashMap<Arc<str>, (Vec<f32>, bool)> = HashMap::new();
        // Of several bindings on one control, the first has the last word.
        for (index, binding) in self.state.bindings.iter().enumerate().rev().filter(|(_, binding)| binding.feedback) {
            let Source::Osc { address, argument } = &binding.source else { continue };
            let last = || (self.surfaces.pads.get(address).cloned().unwrap_or_default(), false);
            let (numbers, is_fader) = wanted.entry(address.clone()).or_insert_with(last);
            numbers.resize(numbers.len().max(argument + 1), 0.0);
            let position = match self.show(index) {
                Show::Position(position) => position,
                Show::Lamp(is_lit) => is_lit.into(),
                Show::Nothing => continue,
            };
            *is_fader |= matches!(self.show(index), Show::Position(_));
            numbers[*argument] = binding.sent_for(position);
        }
        wanted
    }
}
