//! Two scenes as one, in which the fields of the first turn into those of the second.

use std::sync::Arc;

use super::snapshot::between;
use super::{CAMERA, Knob, Knobs, LOOK, MAX_FIELD_SIZE, Node, NodeId, Preset};
use crate::ops::{self, Family, Op};
use crate::param::{Param, Span, Value};

/// The scene from each side: both have the blended field, and each has its own meshes and lights.
pub struct Merged {
    ends: [Arc<Preset>; 2],
    sides: [Arc<Preset>; 2],
    /// How far each value of the camera and the look had to go in the last frame.
    gaps: Vec<Value>,
}

impl Merged {
    /// Says why two scenes cannot be morphed, if they cannot.
    pub fn check(from: &Preset, to: &Preset) -> Result<(), String> {
        match [from, to].into_iter().find(|preset| preset.field_size == 0 || fields(preset).next().is_none()) {
            Some(bare) => Err(format!("{} draws no field", bare.name())),
            None if from.field_size + to.field_size + 3 > MAX_FIELD_SIZE => Err("together they are too large".into()),
            None => Ok(()),
        }
    }

    pub fn new(from: &Arc<Preset>, to: &Arc<Preset>) -> Result<Self, String> {
        Self::check(from, to)?;
        let mut both = Preset { field_size: from.field_size + to.field_size + 3, ..Preset::default() };
        both.by_name.extend([CAMERA, LOOK].map(|node| (from.nodes[node].name.clone(), node)));
        let mut joins = Vec::new();
        let firsts = [from, to].map(|end| {
            let (first, first_slot) = (both.nodes.len(), both.start.len());
            let moved = |nodes: &[NodeId]| nodes.iter().map(|node| node + first).collect::<Vec<_>>();
            both.nodes.extend(end.nodes.iter().map(|node| Node {
                wires: moved(&node.wires),
                inputs: moved(&node.inputs),
                first_slot: node.first_slot + first_slot,
                ..node.clone()
            }));
            both.start.extend(&end.start);
            both.order.extend(moved(&end.order));
            joins.push(moved(&fields(end).collect::<Vec<_>>()));
            first
        });
        let mut wholes = Vec::new();
        for inputs in joins {
            let is_single = inputs.len() == 1;
            wholes.push(if is_single { inputs[0] } else { both.join(ops::find("combine")?, inputs, "method")? });
        }
        let blend = both.join(ops::find("blend")?, wholes, "amount")?;
        let side = |side: usize| {
            let (end, mut preset) = ([from, to][side], both.clone());
            preset.file.clone_from(&end.file);
            let meshes = end.draw.iter().filter(|&&node| end.nodes[node].family != Family::Field);
            preset.draw = [blend].into_iter().chain(meshes.map(|node| node + firsts[side])).collect();
            let others = [firsts[1]..firsts[1] + to.nodes.len(), 0..firsts[1]];
            for node in &mut preset.nodes[others[side].clone()] {
                node.is_bypassed |= node.family == Family::Light;
            }
            Arc::new(preset)
        };
        Ok(Self { ends: [from.clone(), to.clone()], sides: [side(0), side(1)], gaps: Vec::new() })
    }

    pub fn is_of(&self, from: &Knobs, to: &Knobs) -> bool {
        Arc::ptr_eq(&self.ends[0], from.preset()) && Arc::ptr_eq(&self.ends[1], to.preset())
    }

    /// The two sides this share of the way. The camera and the look glide with the shapes.
    pub fn at(&mut self, from: &Knobs, to: &Knobs, share: f32) -> [Knobs; 2] {
        let settings: Vec<Knob> = [CAMERA, LOOK].into_iter().flat_map(|node| from.preset().knobs_of(node)).collect();
        self.gaps.resize(settings.len(), Value::ZERO);
        let count = from.preset().nodes.len();
        [0, 1].map(|side| {
            let mut knobs = Knobs::new(self.sides[side].clone());
            (0..count).for_each(|node| knobs.set_all(node, from.values_of(node)));
            (0..to.preset().nodes.len()).for_each(|node| knobs.set_all(count + node, to.values_of(node)));
            for (&knob, gap) in settings.iter().zip(&mut self.gaps) {
                let (param, start) = (from.param(knob), from.get(knob));
                let mut end = to.get(knob);
                if is_angle(param) {
                    // The short way round at first, and then the same way, even when a signal wraps.
                    end -= 360.0 * ((end - start - *gap) / 360.0).round();
                    *gap = end - start;
                }
                let own_end = if param.check_modulation().is_ok() { share } else { side as f32 };
                knobs.set(knob.into(), between(param, start, end, own_end));
            }
            knobs.bars = to.bars;
            let blend = knobs.preset().draw[0];
            if let Ok(param) = knobs.preset().nodes[blend].op.find_param("amount") {
                knobs.set_number(Knob { node: blend, param }.into(), share);
            }
            knobs
        })
    }
}

impl Preset {
    /// Adds a join with its defaults, but for one parameter that is zero.
    fn join(&mut self, op: &'static Op, inputs: Vec<NodeId>, zeroed: &str) -> Result<NodeId, String> {
        let (id, first_slot) = (self.nodes.len(), self.start.len());
        self.nodes.push(Node { wires: inputs.clone(), inputs, ..Node::new(op.name, op, first_slot) });
        self.start.extend(op.params.iter().map(|param| param.default));
        self.start[first_slot + op.find_param(zeroed)?] = Value::ZERO;
        self.order.push(id);
        Ok(id)
    }
}

fn fields(preset: &Preset) -> impl Iterator<Item = NodeId> {
    preset.draw.iter().copied().filter(|&node| preset.nodes[node].family == Family::Field)
}

fn is_angle(param: &Param) -> bool {
    param.range == Span { min: -180.0, max: 180.0 } && param.limits.max > 360.0
}
