//! The preset: a checked graph of nodes, and the knobs that play it.

mod bypass;
mod carry;
mod edit;
pub mod factory;
mod graph;
mod history;
mod knobs;
mod macros;
mod merge;
mod parse;
mod randomise;
mod save;
pub mod set_list;
mod snapshot;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use edit::{Edit, ParsedAhead, Placing};
pub use graph::{MAX_FIELD_SIZE, MAX_MESH_DEPTH, MAX_SPACE_DEPTH};
pub use history::History;
pub use knobs::Knobs;
pub use macros::{MACRO_COUNT, Macro, Sweep};
pub use merge::Merged;
pub use parse::BYPASS;
pub use snapshot::{Morph, SNAPSHOT_COUNT, Snapshot};

use crate::files::{self, AssetKind, Problem};
use crate::ops::{Family, FileKey, Op};
use crate::param::{Param, Value, name};

pub const LIMIT_MB: u64 = 16;

/// The first segments of addresses that belong to the instrument, which no node may be named like.
pub const ROOTS: &[&str] = &["camera", "look", "macro", "master", "norm", "preset", "snapshot", "tempo"];

/// An index into [`Preset::nodes`].
pub type NodeId = usize;
pub const CAMERA: NodeId = 0;
pub const LOOK: NodeId = 1;

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub op: &'static Op,
    pub family: Family,
    /// The nodes wired to the operator's inputs, in order, with a list laid out flat.
    pub wires: Vec<NodeId>,
    /// The same as they play, with bypassed nodes wired around.
    pub inputs: Vec<NodeId>,
    pub is_bypassed: bool,
    /// One path for each of [`Op::files`], ready to open; empty if it is left out.
    pub files: Vec<PathBuf>,
    pub text: String,
    /// Where the node's values start among all the preset's.
    first_slot: usize,
}

impl Node {
    /// With nothing wired in yet.
    fn new(name: &str, op: &'static Op, first_slot: usize) -> Self {
        let (family, none) = (op.makes().unwrap_or(Family::Field), Vec::new);
        Self {
            name: name.into(),
            op,
            family,
            wires: none(),
            inputs: none(),
            is_bypassed: false,
            files: Vec::new(),
            text: String::new(),
            first_slot,
        }
    }

    pub fn file(&self, index: usize) -> Option<&Path> {
        self.files.get(index).map(PathBuf::as_path).filter(|path| !path.as_os_str().is_empty())
    }

    /// The files that it names, each with its key.
    pub fn named_files(&self) -> impl Iterator<Item = (&'static FileKey, &Path)> {
        self.op.files().iter().enumerate().filter_map(|(index, key)| Some((key, self.file(index)?)))
    }
}

/// One parameter of one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Knob {
    pub node: NodeId,
    /// An index into the operator's parameters.
    pub param: usize,
}

/// What an address names: a knob, or one component of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Target {
    pub knob: Knob,
    pub component: Option<usize>,
}

impl From<Knob> for Target {
    fn from(knob: Knob) -> Self {
        Self { knob, component: None }
    }
}

/// Adds `amount` times a signal to a knob, which itself stays where it is.
#[derive(Clone, Copy, Debug)]
pub struct Modulation {
    pub target: Target,
    pub by: NodeId,
    /// Its place among the file's modulations. [`Knobs::amount`] gives its amount.
    pub index: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Preset {
    /// Where it was read from. A factory preset has just its file name.
    pub file: PathBuf,
    pub title: String,
    /// The camera, the look, and then the file's nodes in its order.
    pub nodes: Vec<Node>,
    /// The file's `draw`.
    pub listed: Vec<NodeId>,
    pub solo: Option<NodeId>,
    /// What is drawn, after bypasses and the solo.
    pub draw: Vec<NodeId>,
    /// Sorted by target.
    pub modulations: Vec<Modulation>,
    /// At most [`MACRO_COUNT`], as the file gives them. [`Knobs::macros`] has those that play.
    pub macros: Arc<[Macro]>,
    /// Every node, after all that feed or modulate it.
    pub order: Vec<NodeId>,
    pub snapshots: [Option<Snapshot>; SNAPSHOT_COUNT],
    /// The text that was parsed.
    pub source: String,
    start: Vec<Value>,
    amounts: Vec<f32>,
    locks: HashSet<Knob>,
    by_name: HashMap<String, NodeId>,
    /// The old name and the new, if it was made by renaming a node.
    renamed: Option<[String; 2]>,
    /// What is drawn, counted as for [`MAX_FIELD_SIZE`].
    field_size: usize,
}

impl Preset {
    /// Reads a preset, or makes one around a model or a picture.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let text = if files::is_subject(path) { factory::around(path)? } else { files::read_text(path, LIMIT_MB)? };
        Self::parse(path, text)
    }

    /// Checks `source` as the contents of `file`, against whose folder its paths are resolved.
    pub fn parse(file: &Path, source: String) -> Result<Self, Problem> {
        let preset = files::toml::read(file, &source, |top| parse::preset(file, top))?;
        Ok(Self { source, ..preset })
    }

    /// What is wrong with a file that some other release wrote, and that this one must therefore never write.
    pub fn check_version(path: &Path) -> Result<(), Problem> {
        let text = files::read_text(path, LIMIT_MB).unwrap_or_default();
        let check = |top: files::toml::Entry| Ok(top.check_version(parse::VERSION).is_ok());
        if files::toml::read(path, &text, check).unwrap_or(true) { Ok(()) } else { Self::parse(path, text).map(drop) }
    }

    /// The file's stem.
    pub fn name(&self) -> String {
        self.file.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// A node, by any spelling of its name. Takes constant time.
    pub fn node_named(&self, wanted: &str) -> Option<NodeId> {
        self.by_name.get(&name::fold(wanted)).copied()
    }

    /// Like [`Self::node_named`], but searches for the nearest name to say in the error.
    pub fn find_node(&self, wanted: &str) -> Result<NodeId, String> {
        self.node_named(wanted)
            .ok_or_else(|| name::unknown("node", wanted, self.nodes.iter().map(|node| node.name.as_str())))
    }

    /// The node that `node` of another version of this preset has become.
    pub fn twin_of(&self, other: &Self, node: NodeId) -> Option<NodeId> {
        let node = &other.nodes[node];
        let forward = self.renamed.iter().filter(|[old, _]| *old == node.name).map(|[_, new]| new);
        let backward = other.renamed.iter().filter(|[_, new]| *new == node.name).map(|[old, _]| old);
        let twin = [&node.name].into_iter().chain(forward).chain(backward).find_map(|name| self.node_named(name));
        twin.filter(|&twin| std::ptr::eq(self.nodes[twin].op, node.op))
    }

    /// Likewise for a knob.
    pub fn twin_target(&self, other: &Self, target: Target) -> Option<Target> {
        Some(Target { knob: Knob { node: self.twin_of(other, target.knob.node)?, ..target.knob }, ..target })
    }

    /// The knob at an address, or all those of a node.
    pub fn find_knobs(&self, name: &str) -> Result<Vec<Knob>, String> {
        let name = name.strip_prefix('/').unwrap_or(name);
        Ok(if name.contains('/') {
            vec![self.find(name)?.knob]
        } else {
            self.knobs_of(self.find_node(name)?).collect()
        })
    }

    /// Whether randomising leaves a knob alone.
    pub fn is_locked(&self, knob: Knob) -> bool {
        self.locks.contains(&knob)
    }

    /// Resolves `temple/k` or `/dome/center/y`.
    pub fn find(&self, address: &str) -> Result<Target, String> {
        let mut segments = address.strip_prefix('/').unwrap_or(address).split('/');
        let (Some(node), Some(param), component, None) =
            (segments.next(), segments.next(), segments.next(), segments.next())
        else {
            return Err(format!("{address:?} is not an address like node/parameter or node/parameter/x"));
        };
        let node = self.find_node(node)?;
        let knob = Knob { node, param: self.nodes[node].op.find_param(param)? };
        let names = self.declared(knob).component_names().iter().copied();
        let component = component.map(|wanted| name::find("component", wanted, names)).transpose()?;
        Ok(Target { knob, component })
    }

    /// The address that [`Self::find`] resolves to `target`, without a leading slash.
    pub fn address(&self, target: Target) -> String {
        let param = self.declared(target.knob);
        let component = target.component.map_or(String::new(), |index| format!("/{}", param.component_names()[index]));
        format!("{}/{}{component}", self.nodes[target.knob.node].name.replace(' ', "_"), param.name)
    }

    /// A parameter as its operator declares it. [`Knobs::param`] gives the form it has now.
    pub fn declared(&self, knob: Knob) -> &'static Param {
        &self.nodes[knob.node].op.params[knob.param]
    }

    pub fn knobs_of(&self, node: NodeId) -> impl Iterator<Item = Knob> + use<> {
        (0..self.nodes[node].op.params.len()).map(move |param| Knob { node, param })
    }

    pub fn knobs(&self) -> impl Iterator<Item = Knob> {
        (0..self.nodes.len()).flat_map(|node| self.knobs_of(node))
    }

    /// The components that a target stands for.
    pub fn components(&self, target: Target) -> std::ops::Range<usize> {
        target.component.map_or(0..self.declared(target.knob).components(), |index| index..index + 1)
    }

    pub fn modulations_of(&self, node: NodeId) -> &[Modulation] {
        let first_from = |node| self.modulations.partition_point(|modulation| modulation.target.knob.node < node);
        &self.modulations[first_from(node)..first_from(node + 1)]
    }

    fn modulations_as_written(&self) -> Vec<&Modulation> {
        let mut modulations: Vec<&Modulation> = self.modulations.iter().collect();
        modulations.sort_by_key(|modulation| modulation.index);
        modulations
    }

    /// Whether a signal moves the named parameter of a node.
    pub fn is_modulated(&self, node: NodeId, param: &str) -> bool {
        self.modulations_of(node).iter().any(|modulation| self.declared(modulation.target.knob).name == param)
    }

    /// Every file that a node reads; one may come more than once.
    pub fn assets(&self) -> impl Iterator<Item = (AssetKind, &Path)> {
        self.nodes.iter().flat_map(Node::named_files).map(|(key, path)| (key.kind, path))
    }

    fn slot(&self, knob: Knob) -> usize {
        self.nodes[knob.node].first_slot + knob.param
    }
}
