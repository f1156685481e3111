//! A preset's document while it is edited, whichever of TOML's ways of writing it has.

use std::collections::HashSet;
use std::path::Path;

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::files::toml::{self, TableEdits, child};
use crate::param::name;
use crate::preset::{Knob, Modulation, NodeId, Preset, parse};

pub(super) struct Draft<'a> {
    /// What the document said before the edit.
    pub preset: &'a Preset,
    pub document: DocumentMut,
    /// The folded names that the edit has given out.
    new_names: HashSet<String>,
    pub renamed: Option<[String; 2]>,
    pub copies: Vec<(NodeId, String)>,
}

impl<'a> Draft<'a> {
    pub fn new(preset: &'a Preset, document: DocumentMut) -> Self {
        Self { preset, document, new_names: HashSet::new(), renamed: None, copies: Vec::new() }
    }

    pub fn text(&self) -> String {
        toml::print(&self.document, &self.preset.source)
    }

    /// The preset that parsing the draft's `text` gives, read from the document where that is the same.
    pub fn check(&self, text: String) -> Result<Preset, String> {
        let (file, top) = (&self.preset.file, self.document.as_table());
        let nodes = top.get(&toml::spelling(top, "nodes")).and_then(Item::as_table);
        let preset = if nodes.is_none_or(toml::prints_in_order) {
            Preset { source: text, ..toml::read_edited(&self.document, |top| parse::preset(file, top))? }
        } else {
            Preset::parse(file, text).map_err(|problem| problem.cause)?
        };
        Ok(Preset { renamed: self.renamed.clone(), ..preset })
    }

    pub fn top(&mut self) -> &mut dyn TableLike {
        self.document.as_table_mut()
    }

    pub fn nodes(&mut self) -> &mut dyn TableLike {
        child(self.top(), "nodes")
    }

    /// `stem`, or that with the lowest number that makes it new.
    pub fn new_name(&mut self, stem: &str) -> String {
        let bare = stem.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
        let bare: String = bare.chars().take(56).collect();
        let mut names = [stem.into()].into_iter().chain((2..).map(|number| format!("{bare}_{number}")));
        let is_new = |name: &String| {
            let folded = name::fold(name);
            let is_taken = self.preset.node_named(name).is_some() || crate::preset::ROOTS.contains(&&*folded);
            !is_taken && self.new_names.insert(folded)
        };
        names.find(is_new).expect("the numbers do not end")
    }

    /// Sets or removes a key of a node, or of the top level.
    pub fn set_key(&mut self, node: Option<&str>, key: &str, value: Option<Value>) {
        let table = match node {
            Some(node) => child(self.nodes(), node),
            None => self.top(),
        };
        match value {
            Some(value) => toml::set(table, key, value),
            None => table.retain_keys(|found| !name::same(found, key)),
        }
    }

    pub fn set_draw(&mut self, names: &[String]) {
        toml::set_texts(self.top(), "draw", names);
    }

    pub fn set_wires(&mut self, node: NodeId, names: &[String]) -> Result<(), String> {
        let node = &self.preset.nodes[node];
        if names.len() != node.op.inputs.len() && !node.op.inputs.iter().any(|input| input.many) {
            return Err(format!("{} takes {} inputs", node.name, node.op.inputs.len()));
        }
        self.write_wires(&node.name, node.op, names);
        Ok(())
    }

    pub fn write_wires(&mut self, node: &str, op: &crate::ops::Op, names: &[String]) {
        let table = child(self.nodes(), node);
        for (index, input) in op.inputs.iter().enumerate() {
            match names.get(index) {
                _ if input.many => toml::set_texts(table, input.name, names.get(index..).unwrap_or_default()),
                Some(name) => toml::set(table, input.name, name.into()),
                None => {}
            }
        }
    }

    pub fn set_file(&mut self, node: &str, key: &str, file: &Path) -> Result<(), String> {
        // A factory preset, or one around a model, has no folder yet.
        let home = Some(&self.preset.file).filter(|home| home.is_file() && !crate::files::is_subject(home));
        self.set_file_from(home.and_then(|home| home.parent()), node, key, file)
    }

    /// A file in or below `folder` is named relatively, so that the folder can be moved.
    pub fn set_file_from(&mut self, folder: Option<&Path>, node: &str, key: &str, file: &Path) -> Result<(), String> {
        let real = file.canonicalize().map_err(|error| format!("{}: {error}", file.display()))?;
        let folder = folder.and_then(|folder| folder.join(".").canonicalize().ok());
        let written = folder.and_then(|folder| real.strip_prefix(folder).ok()).unwrap_or(&real);
        let text = written.to_str().ok_or("a preset cannot hold a path that is not UTF-8")?;
        self.set_key(Some(node), key, Some(text.into()));
        Ok(())
    }

    /// Goes through every use of a node as an input, a signal or something drawn. `target` is given
    /// the user, if that is a node, and the node used; it returns the name to use instead, if any.
    pub fn redirect(&mut self, target: impl Fn(Option<NodeId>, NodeId) -> Option<String>) {
        let preset = self.preset;
        let changed = |user, used: &[NodeId]| {
            let names: Vec<String> = used.iter().filter_map(|&node| target(user, node)).collect();
            (!names.iter().eq(used.iter().map(|&node| &preset.nodes[node].name))).then_some(names)
        };
        for (id, node) in preset.nodes.iter().enumerate() {
            if let Some(names) = changed(Some(id), &node.wires) {
                self.write_wires(&node.name, node.op, &names);
            }
        }
        if let Some(names) = changed(None, &preset.listed) {
            self.set_draw(&names);
        }
        if let Some(names) = changed(None, preset.solo.as_slice()) {
            self.set_key(None, "solo", names.first().map(Value::from));
        }
        let mut modulations = preset.modulations_as_written().into_iter();
        self.top().retain_tables("modulate", &mut |table| {
            let modulation = modulations.next().expect("there is one for each table");
            let names = changed(Some(modulation.target.knob.node), &[modulation.by]);
            names.is_none_or(|names| names.first().map(|by| toml::set(table, "by", by.into())).is_some())
        });
    }

    pub fn keep_modulations(&mut self, is_kept: impl Fn(&Modulation) -> bool) {
        let mut modulations = self.preset.modulations_as_written().into_iter();
        self.top().retain_tables("modulate", &mut |_| modulations.next().is_some_and(&is_kept));
    }

    pub fn add_modulation(&mut self, target: &str, by: &str, amount: f32) {
        let keys = [("target", target.into()), ("by", by.into()), ("amount", toml::number(amount))];
        self.top().push_table("modulate", Table::from_iter::<[(&str, Value); 3]>(keys));
    }

    /// A node whose knobs are all locked is written by its name alone.
    pub fn set_locks(&mut self, is_locked: impl Fn(Knob) -> bool) {
        let (preset, mut names) = (self.preset, Vec::new());
        for (id, node) in preset.nodes.iter().enumerate() {
            match preset.knobs_of(id).filter(|&knob| is_locked(knob)).collect::<Vec<_>>() {
                locked if locked.len() == node.op.params.len() && !locked.is_empty() => names.push(node.name.clone()),
                locked => names.extend(locked.into_iter().map(|knob| preset.address(knob.into()))),
            }
        }
        self.write_locks(&names);
    }

    pub fn write_locks(&mut self, names: &[String]) {
        if names.is_empty() {
            self.set_key(None, "locked", None);
        } else {
            toml::set_texts(self.top(), "locked", names);
        }
    }

    pub fn set_snapshot(&mut self, index: usize, snapshot: Option<Table>) {
        let (key, all) = ((index + 1).to_string(), child(self.top(), "snapshots"));
        match snapshot {
            Some(table) => drop(all.insert(&key, Item::Table(table))),
            None => drop(all.remove(&key)),
        }
        if all.is_empty() {
            self.set_key(None, "snapshots", None);
        }
    }
}
