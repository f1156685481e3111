//! The graph as it plays, with bypassed nodes wired around and a solo in place of what is drawn.

use super::{NodeId, Preset};
use crate::ops::Family;

/// What takes each node's place when some are left out: itself, its first input if that makes the
/// same kind of thing, or nothing. A node that thereby loses an input that it needs is left out too.
pub(super) fn stand_ins(preset: &Preset, is_out: impl Fn(NodeId) -> bool) -> Vec<Option<NodeId>> {
    stand_ins_by(preset, |id, _| is_out(id))
}

/// `is_out` is also given the stand-ins of all that feeds the node.
fn stand_ins_by(preset: &Preset, is_out: impl Fn(NodeId, &[Option<NodeId>]) -> bool) -> Vec<Option<NodeId>> {
    let mut stand_ins = vec![None; preset.nodes.len()];
    for &id in &preset.order {
        let node = &preset.nodes[id];
        let needed = &node.wires[..node.op.inputs.iter().filter(|input| !input.many).count()];
        let is_whole = needed.iter().all(|&input| stand_ins[input].is_some());
        let passed_on = if needed.is_empty() { &node.wires } else { needed };
        let mut alike = passed_on.iter().filter(|&&input| preset.nodes[input].family == node.family);
        stand_ins[id] =
            if is_whole && !is_out(id, &stand_ins) { Some(id) } else { alike.find_map(|&input| stand_ins[input]) };
    }
    stand_ins
}

/// Fills in each node's `inputs` and the preset's `draw`. A bypassed signal keeps its wires, and passes on its input.
pub(super) fn resolve(preset: &mut Preset) {
    let stand_ins = stand_ins_by(preset, |id, stand_ins| {
        let node = &preset.nodes[id];
        // A join with all its inputs left out would still count in a cut or an intersection.
        let is_emptied = !node.wires.is_empty() && node.wires.iter().all(|&input| stand_ins[input].is_none());
        is_emptied || node.is_bypassed && node.family != Family::Signal
    });
    let playing = |nodes: &[NodeId]| nodes.iter().filter_map(|&node| stand_ins[node]).collect();
    preset.draw = playing(if preset.solo.is_some() { preset.solo.as_slice() } else { &preset.listed });
    for (id, node) in preset.nodes.iter_mut().enumerate() {
        node.inputs = if stand_ins[id] == Some(id) { playing(&node.wires) } else { node.wires.clone() };
    }
}
