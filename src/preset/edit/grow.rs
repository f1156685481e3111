//! New nodes: where they go and what they are wired to, so that one choice gives something that plays.

use std::collections::HashMap;
use std::path::Path;

use toml_edit::{Item, Table};

use super::Draft;
use crate::files::toml::child;
use crate::ops::{Family, OPS, Op};
use crate::preset::{Knobs, NodeId, Preset};

/// Where a new node goes, given the one that is selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placing {
    /// It takes this node as an input, and takes its place.
    Around(NodeId),
    /// It takes this node as an input, but makes another kind of thing.
    After(NodeId),
    /// Into the inputs of this join, or else into `draw`, at this index.
    Into(Option<NodeId>, usize),
    /// Nothing uses it yet.
    Loose,
}

impl Preset {
    pub fn placing(&self, op: &Op, at: Option<NodeId>) -> Placing {
        let taken = at.filter(|&at| op.inputs.iter().any(|input| input.accepts.contains(&self.nodes[at].family)));
        match (taken, op.makes()) {
            (Some(at), makes) if makes.is_none_or(|family| family == self.nodes[at].family) => Placing::Around(at),
            (Some(at), _) => Placing::After(at),
            (None, makes) => match at.filter(|&at| self.nodes[at].op.joins(makes.unwrap_or(Family::Field))) {
                Some(join) => Placing::Into(Some(join), self.nodes[join].wires.len()),
                None => self.beside(at, makes.unwrap_or(Family::Field)),
            },
        }
    }

    /// The next place in the nearest list above a node that takes this family.
    fn beside(&self, mut node: Option<NodeId>, family: Family) -> Placing {
        let after = |list: &[NodeId], node| list.iter().position(|&other| Some(other) == node).map(|index| index + 1);
        while let Some(user) = node.and_then(|node| self.users(node).next()) {
            if let Some(index) = after(&self.nodes[user].wires, node).filter(|_| self.nodes[user].op.joins(family)) {
                return Placing::Into(Some(user), index);
            }
            node = Some(user);
        }
        let index = after(&self.listed, node).unwrap_or(self.listed.len());
        if family.can_be_drawn() { Placing::Into(None, index) } else { Placing::Loose }
    }
}

impl Draft<'_> {
    /// Returns its name.
    pub fn add(&mut self, op: &'static Op, at: Option<NodeId>, file: Option<&Path>) -> Result<String, String> {
        let (preset, placing) = (self.preset, self.preset.placing(op, at));
        let source = if let Placing::Around(node) | Placing::After(node) = placing { Some(node) } else { None };
        let mut reused = Vec::new();
        let name = self.create(op, source, &mut reused, 0)?;
        if let Some((key, file)) = op.files().first().zip(file) {
            self.set_file(&name, key.name, file)?;
        }
        match placing {
            Placing::Around(node) => {
                // What feeds the new node must go on reading the old one, or there would be a loop.
                let feeds = preset.feeding(&reused);
                self.redirect(|user, used| {
                    let is_moved = used == node && user.is_none_or(|user| !feeds[user]);
                    Some(if is_moved { name.clone() } else { preset.nodes[used].name.clone() })
                });
            }
            Placing::After(node) => self.insert(preset.beside(Some(node), op.makes().unwrap_or(Family::Field)), &name),
            placing => self.insert(placing, &name),
        }
        Ok(name)
    }

    fn insert(&mut self, placing: Placing, name: &str) {
        let (Placing::Into(join, index), preset) = (placing, self.preset) else { return };
        let mut names = preset.names(join.map_or(&preset.listed, |join| &preset.nodes[join].wires));
        names.insert(index, name.into());
        match join.map(|join| &preset.nodes[join]) {
            Some(join) => self.write_wires(&join.name, join.op, &names),
            None => self.set_draw(&names),
        }
    }

    /// Writes a node. Each input gets `source` if that fits, or a node that nothing uses, or a new one.
    fn create(
        &mut self,
        op: &Op,
        source: Option<NodeId>,
        reused: &mut Vec<NodeId>,
        depth: usize,
    ) -> Result<String, String> {
        let (preset, name) = (self.preset, self.new_name(op.name));
        self.nodes().insert(&name, Item::Table(Table::from_iter([("op", op.name)])));
        let (mut wires, mut unwired) = (Vec::new(), source);
        for input in op.inputs {
            let fits = |node: &NodeId| input.accepts.contains(&preset.nodes[*node].family);
            let is_spare = |node: &NodeId| {
                let is_wanted = preset.nodes[*node].family == Family::Points && Some(*node) != source;
                // What takes anything, as a transform does, would itself become points, which cannot be drawn.
                is_wanted && input.accepts == [Family::Points] && preset.users(*node).next().is_none()
            };
            if let Some(node) = unwired.take_if(|node| fits(node)).or_else(|| (0..preset.nodes.len()).rfind(is_spare)) {
                reused.push(node);
                wires.push(preset.nodes[node].name.clone());
            } else if !input.many {
                let maker = maker_of(input.accepts[0]).filter(|_| depth < 4);
                let maker = maker.ok_or_else(|| format!("{} needs {} first", op.name, input.accepts[0]))?;
                wires.push(self.create(maker, source, reused, depth + 1)?);
            }
        }
        self.write_wires(&name, op, &wires);
        Ok(name)
    }

    /// Returns the copy's name.
    pub fn duplicate(&mut self, node: NodeId, knobs: &Knobs) -> String {
        let (preset, feeds) = (self.preset, self.preset.feeding(&[node]));
        let originals = (0..preset.nodes.len()).filter(|&id| feeds[id]);
        self.copies = originals.map(|id| (id, self.new_name(&preset.nodes[id].name))).collect();
        let names: HashMap<NodeId, String> = self.copies.iter().cloned().collect();
        for (id, name) in self.copies.clone() {
            let original = &preset.nodes[id];
            let mut table = Table::new();
            for (key, item) in child(self.nodes(), &original.name).iter() {
                table.extend(item.as_value().map(|value| (key, value.clone().decorated(" ", ""))));
            }
            self.nodes().insert(&name, Item::Table(table));
            let wires: Vec<String> = original.wires.iter().map(|input| names[input].clone()).collect();
            self.write_wires(&name, original.op, &wires);
            for modulation in preset.modulations_of(id) {
                let address = preset.address(modulation.target);
                let target = format!("{name}/{}", address.split_once('/').unwrap_or_default().1);
                self.add_modulation(&target, &preset.nodes[modulation.by].name, knobs.amount(modulation));
            }
        }
        self.insert(preset.beside(Some(node), preset.nodes[node].family), &names[&node]);
        names[&node].clone()
    }
}

/// The first operator in the table that makes this family from no file and from nothing of that family.
fn maker_of(family: Family) -> Option<&'static Op> {
    let is_first = |op: &&Op| op.files().is_empty() && op.inputs.iter().all(|input| !input.accepts.contains(&family));
    let makers = OPS.iter().copied().filter(|op| op.makes() == Some(family)).filter(is_first);
    makers.min_by_key(|op| op.inputs.iter().filter(|input| !input.accepts.contains(&Family::Mesh)).count())
}
