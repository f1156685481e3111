//! Changes to a preset's structure. Each is made in its document, which keeps comments and order, and
//! that is then checked like any file's. Unsaved tweaks are carried across.

mod ahead;
mod draft;
mod grow;
mod names;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use ahead::ParsedAhead;
use draft::Draft;
pub use grow::Placing;

use super::{Knob, Knobs, NodeId, Preset, SNAPSHOT_COUNT, Target, bypass};
use crate::files::toml::{self, TableEdits};
use crate::ops::picture::Variant;
use crate::ops::{Family, Op, signal};

/// Nodes are given by name, and knobs by address.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Goes where [`Preset::placing`] says, given the node that is selected.
    Add {
        op: &'static Op,
        at: Option<String>,
        file: Option<PathBuf>,
    },
    AddVariant {
        variant: &'static Variant,
        at: Option<String>,
        file: PathBuf,
    },
    /// With everything that feeds it.
    Duplicate(String),
    Delete(String),
    Rename(String, String),
    /// Gives a node all its inputs anew, in order.
    Wire(String, Vec<String>),
    Draw(Vec<String>),
    SetFile {
        node: String,
        key: &'static str,
        file: PathBuf,
    },
    /// A node, and its words.
    SetText(String, String),
    Bypass(String),
    Solo(String),
    /// By a new node of this operator.
    ModulateByNew(String, &'static Op),
    Modulate(String, String),
    Unmodulate(String, String),
    /// A knob, or all of a node's.
    Lock(String),
    /// Counts from 0.
    Store(usize),
    Forget(usize),
}

/// How far a new modulation swings, as a share of its knob's slider.
const FIRST_DEPTH: f32 = 0.2;

impl Knobs {
    /// Also says what was done, as in "added ball".
    pub fn edit(&self, edit: &Edit) -> Result<(Self, String), String> {
        self.edit_with(edit, &mut ParsedAhead::default())
    }

    /// Like [`Self::edit`], and quicker if `ahead` has been prepared for this preset.
    pub fn edit_with(&self, edit: &Edit, ahead: &mut ParsedAhead) -> Result<(Self, String), String> {
        let mut draft = Draft::new(self.preset(), ahead.take(self.preset()));
        let summary = self.write(edit, &mut draft)?;
        let text = draft.text();
        let preset = if text == self.saved().source { self.saved().clone() } else { Arc::new(draft.check(text)?) };
        let mut knobs = self.moved_to(preset.clone());
        for (original, copy) in &draft.copies {
            let copy = preset.find_node(copy)?;
            knobs.set_all(copy, self.values_of(*original));
        }
        ahead.spent = Some(draft.document);
        Ok((knobs, summary))
    }

    /// The text for a copy in `folder`. It goes by its own name, and its files are still found.
    pub fn text_of_copy(&self, folder: &Path) -> Result<String, String> {
        let whole = Preset::parse(&self.preset().file, self.to_text()).map_err(|problem| problem.cause)?;
        let mut draft = Draft::new(&whole, ahead::document_of(&whole));
        draft.set_key(None, "title", None);
        for node in whole.nodes.iter().filter(|_| whole.file.with_file_name("") != folder) {
            for (key, file) in node.named_files().filter(|(key, file)| !key.kind.is_installed(file)) {
                draft.set_file_from(Some(folder), &node.name, key.name, file)?;
            }
        }
        Ok(draft.text())
    }

    fn write(&self, edit: &Edit, draft: &mut Draft) -> Result<String, String> {
        let preset = &**self.preset();
        let node = |name: &str| match preset.find_node(name)? {
            id if preset.nodes[id].family == Family::Settings => Err(format!("every preset has its {name}, as it is")),
            id => Ok(id),
        };
        Ok(match edit {
            Edit::Add { op, at, file } => {
                let at = at.as_deref().map(|name| preset.find_node(name)).transpose()?;
                format!("added {}", draft.add(op, at, file.as_deref())?)
            }
            Edit::AddVariant { variant, at, file } => {
                let at = at.as_deref().map(|name| preset.find_node(name)).transpose()?;
                let name = draft.add(variant.op, at, Some(file))?;
                for &(key, value) in variant.values {
                    draft.set_key(Some(&name), key, Some(toml::number(value)));
                }
                format!("added {name}")
            }
            Edit::Duplicate(name) => format!("copied {name} as {}", draft.duplicate(node(name)?, self)),
            Edit::Delete(name) => format!("deleted {}", draft.delete(node(name)?).join(", ")),
            Edit::Rename(name, new) => {
                draft.rename(node(name)?, new.trim())?;
                format!("renamed {name} to {}", new.trim())
            }
            Edit::Wire(name, inputs) => {
                let id = node(name)?;
                draft.set_wires(id, inputs)?;
                // A shape that is still drawn by itself would hide what its new join does to it.
                let is_taken = |drawn: NodeId| {
                    let is_new = inputs.contains(&preset.nodes[drawn].name) && !preset.nodes[id].wires.contains(&drawn);
                    is_new && preset.nodes[id].op.joins(preset.nodes[drawn].family)
                };
                let kept: Vec<NodeId> = preset.listed.iter().copied().filter(|&drawn| !is_taken(drawn)).collect();
                if kept != preset.listed && preset.feeding(&kept)[id] {
                    draft.set_draw(&preset.names(&kept));
                }
                format!("rewired {name}")
            }
            Edit::Draw(names) => {
                draft.set_draw(names);
                "changed what is drawn".into()
            }
            Edit::SetFile { node: name, key, file } => {
                draft.set_file(&preset.nodes[node(name)?].name, key, file)?;
                format!("gave {name} {}", file.file_name().unwrap_or_default().display())
            }
            Edit::SetText(name, text) => {
                draft.set_key(Some(&preset.nodes[node(name)?].name), "text", Some(text.into()));
                format!("changed the text of {name}")
            }
            Edit::Bypass(name) => {
                let node = &preset.nodes[node(name)?];
                draft.set_key(Some(&node.name), "bypass", (!node.is_bypassed).then(|| true.into()));
                format!("{} {name}", if node.is_bypassed { "brought back" } else { "bypassed" })
            }
            Edit::Solo(name) => {
                let is_new = preset.solo != Some(preset.find_node(name)?);
                draft.set_key(None, "solo", is_new.then(|| name.into()));
                format!("{} {name}", if is_new { "soloed" } else { "ended the solo of" })
            }
            Edit::ModulateByNew(address, op) => {
                let (target, by) = (preset.find(address)?, draft.add(op, None, None)?);
                // An LFO's own default is a sawtooth, whose leap is rarely what a knob wants.
                if std::ptr::eq(*op, &signal::LFO) {
                    draft.set_key(Some(&by), "shape", Some("sin".into()));
                    draft.set_key(Some(&by), "rate", Some(0.25.into()));
                }
                self.attach(target, &by, draft)
            }
            Edit::Modulate(address, by) => self.attach(preset.find(address)?, by, draft),
            Edit::Unmodulate(address, by) => {
                let (target, signal) = (preset.find(address)?, node(by)?);
                draft.keep_modulations(|modulation| (modulation.target, modulation.by) != (target, signal));
                format!("took {by} off {}", preset.address(target))
            }
            Edit::Lock(name) => {
                let knobs: Vec<Knob> = preset.find_knobs(name)?;
                let is_locking = !knobs.iter().all(|&knob| preset.is_locked(knob));
                draft.set_locks(|knob| if knobs.contains(&knob) { is_locking } else { preset.is_locked(knob) });
                format!("{} {}", if is_locking { "locked" } else { "unlocked" }, name.trim_start_matches('/'))
            }
            Edit::Store(index) | Edit::Forget(index) if *index >= SNAPSHOT_COUNT => {
                return Err(format!("the snapshots are 1 to {SNAPSHOT_COUNT}"));
            }
            Edit::Store(index) => {
                draft.set_snapshot(*index, Some(self.written_snapshot()));
                format!("stored snapshot {}", index + 1)
            }
            Edit::Forget(index) => {
                draft.set_snapshot(*index, None);
                format!("cleared snapshot {}", index + 1)
            }
        })
    }

    fn attach(&self, target: Target, by: &str, draft: &mut Draft) -> String {
        let (preset, range) = (self.preset(), self.param(target.knob).range);
        let amount = (FIRST_DEPTH * (range.max - range.min) * 1e3).round() / 1e3;
        draft.add_modulation(&preset.address(target), by, amount);
        format!("put {by} on {}", preset.address(target))
    }
}

impl Draft<'_> {
    /// Takes out a node and those that cannot do without it, and returns their names.
    fn delete(&mut self, node: NodeId) -> Vec<String> {
        let preset = self.preset;
        let stand_ins = bypass::stand_ins(preset, |other| other == node);
        let name_of = |id: NodeId| stand_ins[id].map(|id| preset.nodes[id].name.clone());
        self.redirect(|_, input| name_of(input));
        self.readdress(|id| name_of(id).filter(|_| stand_ins[id] == Some(id)));
        let gone = preset.order.iter().filter(|&&id| stand_ins[id] != Some(id));
        let names: Vec<String> = gone.map(|&id| preset.nodes[id].name.clone()).collect();
        self.nodes().retain_keys(|key| !names.iter().any(|name| name == key));
        names
    }
}

impl Preset {
    /// The nodes that may be wired to one of a node's inputs: those of the right kind that it does not feed.
    pub fn candidates(&self, node: NodeId, input: usize) -> Vec<NodeId> {
        let (found, fed) = (&self.nodes[node], self.fed_by(node));
        // A node that passes its input's kind on must go on making what its users take.
        let is_drawn = self.listed.contains(&node) || self.solo == Some(node);
        let is_tied = found.op.makes().is_none() && (is_drawn || self.users(node).next().is_some());
        let fits = |family| found.op.inputs[input].accepts.contains(&family) && (!is_tied || family == found.family);
        (0..self.nodes.len()).filter(|&other| !fed[other] && fits(self.nodes[other].family)).collect()
    }

    /// The joins that a node is in, or could go into.
    pub fn joins_for(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let feeds = self.feeding(&[node]);
        (0..self.nodes.len()).filter(move |&join| !feeds[join] && self.nodes[join].op.joins(self.nodes[node].family))
    }

    /// The signals that may modulate a knob of this node.
    pub fn modulators(&self, node: NodeId) -> Vec<NodeId> {
        let fed = self.fed_by(node);
        (0..self.nodes.len()).filter(|&other| !fed[other] && self.nodes[other].family == Family::Signal).collect()
    }

    /// The nodes that have this one wired in.
    pub fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len()).filter(move |&other| self.nodes[other].wires.contains(&node))
    }

    pub fn names(&self, nodes: &[NodeId]) -> Vec<String> {
        nodes.iter().map(|&node| self.nodes[node].name.clone()).collect()
    }

    /// For each node, whether it is this one or depends on it.
    fn fed_by(&self, node: NodeId) -> Vec<bool> {
        let mut fed = vec![false; self.nodes.len()];
        for &id in &self.order {
            let signals = self.modulations_of(id).iter().map(|modulation| &modulation.by);
            fed[id] = id == node || self.nodes[id].wires.iter().chain(signals).any(|&input| fed[input]);
        }
        fed
    }

    /// For each node, whether it is one of these or is wired into one, however indirectly.
    pub(super) fn feeding(&self, nodes: &[NodeId]) -> Vec<bool> {
        let mut feeds = vec![false; self.nodes.len()];
        nodes.iter().for_each(|&node| feeds[node] = true);
        for &id in self.order.iter().rev() {
            if feeds[id] {
                self.nodes[id].wires.iter().for_each(|&input| feeds[input] = true);
            }
        }
        feeds
    }
}
