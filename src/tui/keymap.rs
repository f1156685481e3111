//! Which key does what: the command table's keys, with the user's own in their place.

use crossterm::event::KeyCode;

use super::commands::{self, Action, Entry, GROUPS};
use super::key::Key;

#[derive(Clone, Debug)]
pub struct Keymap(Vec<(Key, Action)>);

impl Default for Keymap {
    fn default() -> Self {
        let keys = |&(_, action, keys): &'static commands::Command| {
            keys.split(' ').map(move |key| (key.parse().expect("the table's keys are tested"), action))
        };
        Self(commands::all().flat_map(keys).collect())
    }
}

impl Keymap {
    /// Gives an action just these keys, taking them from whatever had them.
    pub fn rebind(&mut self, action: Action, keys: &[Key]) {
        self.0.retain(|(key, other)| *other != action && !keys.contains(key));
        self.0.extend(keys.iter().map(|&key| (key, action)));
    }

    pub fn action(&self, wanted: Key) -> Option<Action> {
        self.0.iter().find(|(key, _)| *key == wanted).map(|&(_, action)| action)
    }

    pub fn keys(&self, wanted: Action) -> impl Iterator<Item = Key> {
        self.0.iter().filter(move |(_, action)| *action == wanted).map(|&(key, _)| key)
    }

    /// The first key for an action, for messages that mention it. One without keys is found by its name.
    pub fn name(&self, action: Action) -> String {
        let by_name = || commands::all().find(|(_, other, _)| *other == action).map(|(name, ..)| format!(":{name}"));
        self.keys(action).next().map(|key| key.to_string()).or_else(by_name).unwrap_or_default()
    }

    /// The first key of each of an entry's commands, then the second of each, and so on.
    pub fn names(&self, entry: &Entry) -> Vec<String> {
        let each = entry.commands.iter().flat_map(|&(_, action, _)| self.keys(action).enumerate());
        let mut keys: Vec<(usize, Key)> = each.collect();
        keys.sort_by_key(|&(rank, _)| rank);
        keys.into_iter().map(|(_, key)| key.to_string()).collect()
    }

    /// For the hint bar: the first key, with its opposite if the word is for both.
    pub fn brief(&self, entry: &Entry) -> Option<String> {
        let mut firsts = entry.commands.iter().filter_map(|&(_, action, _)| self.keys(action).next());
        let first = firsts.next()?;
        let second = firsts.next().filter(|_| !matches!(entry.commands[0].1, Action::Pane(_) | Action::Undo(_)));
        let between = if matches!(first.0, KeyCode::Char('a'..='z' | 'A'..='Z' | '_')) { "/" } else { "" };
        Some(second.map_or(first.to_string(), |second| format!("{first}{between}{second}")))
    }
}

/// The usual keys, as the Markdown table in `docs/keys.md`.
pub fn manual_table() -> String {
    let (mut table, keymap) = (String::from("| | Keys | Does | Names |\n|---|---|---|---|\n"), Keymap::default());
    for (group, entries) in GROUPS {
        for (index, entry) in entries.iter().enumerate() {
            let (group, keys) = (if index == 0 { group } else { "" }, keymap.names(entry).join("` `"));
            let names: Vec<&str> = entry.commands.iter().map(|&(name, ..)| name).collect();
            table += &format!("| {group} | `{keys}` | {} | {} |\n", entry.help, names.join(", "));
        }
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_jobs_and_each_reads_back_as_it_is_shown() {
        let keymap = Keymap::default();
        for &(key, action) in &keymap.0 {
            assert_eq!((keymap.action(key), key.to_string().parse()), (Some(action), Ok(key)));
        }
    }

    #[test]
    fn what_is_urgent_has_a_key_that_no_text_field_takes() {
        let keymap = Keymap::default();
        for &(name, action, _) in commands::all().filter(|(_, action, _)| action.is_urgent()) {
            assert!(keymap.keys(action).any(|key| !key.is_text()), "{name}");
        }
    }
}
