//! Snapshots: where every knob stood. And morphs, which take the knobs from here to there.

use toml_edit::{InlineTable, Table};

use super::{Knob, Knobs, NodeId, save};
use crate::param::{Kind, Param, Value};

pub const SNAPSHOT_COUNT: usize = 8;

/// All the values of each node that there was when it was stored. Other nodes are left as they are.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot(pub(super) Vec<(NodeId, Vec<Value>)>);

impl Knobs {
    /// The knobs as a snapshot would leave them; `None` if the preset has none at this index.
    pub fn recalled(&self, index: usize) -> Option<Self> {
        let mut knobs = self.clone();
        self.preset().snapshots.get(index)?.as_ref()?.0.iter().for_each(|(node, values)| knobs.set_all(*node, values));
        Some(knobs)
    }

    pub fn is_at_snapshot(&self, index: usize) -> bool {
        let snapshot = self.preset().snapshots[index].as_ref();
        snapshot.is_some_and(|snapshot| snapshot.0.iter().all(|(node, values)| self.values_of(*node) == values))
    }

    /// A line for each node, without the values that are defaults.
    pub(super) fn written_snapshot(&self) -> Table {
        let line = |node: NodeId| {
            let moved = self.preset().knobs_of(node).filter(|&knob| self.get(knob) != self.param(knob).default);
            let written = |knob| (self.param(knob).name, save::written(self.param(knob), self.get(knob)));
            (&*self.preset().nodes[node].name, moved.map(written).collect::<InlineTable>())
        };
        (0..self.preset().nodes.len()).map(line).collect()
    }
}

#[derive(Clone, Debug)]
struct Lane {
    knob: Knob,
    /// Each with the form that the parameter has at that end.
    ends: [(Value, &'static Param); 2],
    /// Where the morph last put the knob.
    left_at: Value,
}

/// The way from one state of a preset's knobs to another.
#[derive(Clone, Debug)]
pub struct Morph(Vec<Lane>);

impl Morph {
    pub fn new(from: &Knobs, to: &Knobs) -> Self {
        let lane =
            |knob| Lane { knob, ends: [from, to].map(|end| (end.get(knob), end.param(knob))), left_at: from.get(knob) };
        let differs = |&knob: &Knob| from.get(knob) != to.get(knob) || from.param(knob).range != to.param(knob).range;
        let mut lanes: Vec<Lane> = from.preset().knobs().filter(differs).map(lane).collect();
        // A parameter with several forms comes after the choice that picks one.
        lanes.sort_by_key(|lane| from.preset().declared(lane.knob).forms.is_some());
        Self(lanes)
    }

    pub fn knobs(&self) -> impl Iterator<Item = Knob> {
        self.0.iter().map(|lane| lane.knob)
    }

    /// Puts the knobs this share of the way. One that something else has moved is let go of: the last move wins.
    pub fn apply(&mut self, knobs: &mut Knobs, share: f32) {
        self.0.retain(|lane| knobs.get(lane.knob) == lane.left_at);
        for Lane { knob, ends, left_at } in &mut self.0 {
            let form = knobs.param(*knob);
            let [from, to] = ends.map(|(value, then)| form.converted(value, then));
            knobs.set((*knob).into(), between(form, from, to, share));
            *left_at = knobs.get(*knob);
        }
    }
}

/// Numbers and colours glide, and what cannot glide changes half way.
pub(super) fn between(param: &Param, from: Value, to: Value, share: f32) -> Value {
    match param.kind {
        _ if share <= 0.0 => from,
        _ if share >= 1.0 => to,
        Kind::Numbers(_) | Kind::Color => {
            let mut value = from.lerp(to, share);
            (0..param.components()).for_each(|part| value[part] = param.snap(value[part]));
            value
        }
        _ if share < 0.5 => from,
        _ => to,
    }
}
