//! Renaming a node, and keeping every address in the document true to the nodes that there are.

use toml_edit::{Item, TableLike};

use super::Draft;
use crate::files::toml::{self, TableEdits};
use crate::preset::{NodeId, parse};

impl Draft<'_> {
    pub fn rename(&mut self, node: NodeId, new: &str) -> Result<(), String> {
        let preset = self.preset;
        if preset.node_named(new) != Some(node) {
            parse::check_name(preset, new)?;
        }
        let name_of = |id: NodeId| Some(if id == node { new.into() } else { preset.nodes[id].name.clone() });
        self.redirect(|_, used| name_of(used));
        self.readdress(name_of);
        let old = &preset.nodes[node].name;
        self.nodes().rename_key(old, new);
        self.renamed = Some([old.clone(), new.into()]);
        Ok(())
    }

    /// Goes through every address in modulations, macros, locks and snapshots. `name_of` gives a
    /// node's name from now on; what belongs to a node that has none is dropped.
    pub fn readdress(&mut self, name_of: impl Fn(NodeId) -> Option<String>) {
        let preset = self.preset;
        let moved = |address: &str| {
            let bare = address.strip_prefix('/').unwrap_or(address);
            let (node, rest) = bare.split_at(bare.find('/').unwrap_or(bare.len()));
            let node = preset.node_named(node)?;
            name_of(node).map(|name| if name == preset.nodes[node].name { address.into() } else { name + rest })
        };
        let mut retarget = |table: &mut dyn TableLike| {
            let old = table.get(&toml::spelling(table, "target")).and_then(Item::as_str).unwrap_or_default().to_owned();
            moved(&old).map(|new| (new != old).then(|| toml::set(table, "target", new.into()))).is_some()
        };
        let top = self.top();
        top.retain_tables("modulate", &mut retarget);
        top.retain_tables("macro", &mut |table| {
            table.retain_tables("sweeps", &mut retarget);
            // An empty macro holds its place, so that the others stay under the same knobs.
            if !table.contains_key(&toml::spelling(table, "sweeps")) {
                toml::set_texts(table, "sweeps", &[]);
            }
            true
        });
        let snapshots = top.get_mut(&toml::spelling(top, "snapshots")).and_then(Item::as_table_like_mut);
        for (_, snapshot) in snapshots.into_iter().flat_map(TableLike::iter_mut) {
            let Some(snapshot) = snapshot.as_table_like_mut() else { continue };
            for old in snapshot.iter().map(|(key, _)| key.to_owned()).collect::<Vec<_>>() {
                match moved(&old) {
                    Some(new) if new == old => {}
                    Some(new) => snapshot.rename_key(&old, &new),
                    None => drop(snapshot.remove(&old)),
                }
            }
        }
        let old = toml::texts(top, "locked");
        let new: Vec<String> = old.iter().filter_map(|address| moved(address)).collect();
        if new != old {
            self.write_locks(&new);
        }
    }
}
