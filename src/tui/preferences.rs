//! `terminal.toml`: the user's own keys, and what the terminal should not be left to guess.

use std::path::Path;

use super::commands;
use super::key::Key;
use super::keymap::Keymap;
use crate::files::toml::{self, Entry, Read};
use crate::files::{self, Problem};
use crate::param::name;

#[derive(Clone, Debug)]
pub struct Preferences {
    pub(super) keymap: Keymap,
    /// `None` asks the terminal.
    pub(super) is_light: Option<bool>,
    pub(super) has_mouse: bool,
    /// Whether previews may use the terminal's graphics protocol.
    pub(super) has_graphics: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { keymap: Keymap::default(), is_light: None, has_mouse: true, has_graphics: true }
    }
}

impl Preferences {
    pub const FILE_NAME: &str = "terminal.toml";

    pub fn read(path: &Path) -> Result<Self, Problem> {
        toml::read(path, &files::read_text(path, 1)?, Self::parse)
    }

    /// Those in a config folder, or the usual ones if it has none.
    pub fn in_config(config: &Path) -> Result<Self, Problem> {
        let file = config.join(Self::FILE_NAME);
        if file.exists() { Self::read(&file) } else { Ok(Self::default()) }
    }

    fn parse(top: Entry) -> Read<Self> {
        top.check_version(1)?;
        let [_, theme, mouse, graphics, keys] = top.keys(["version", "theme", "mouse", "graphics", "keys"])?;
        let is_on = |entry: Option<Entry>| {
            entry.map_or(Ok(true), |it| it.as_switch().ok_or_else(|| it.expected("true or false")))
        };
        let is_light = |entry: Entry| {
            let index = name::find("theme", entry.text()?.trim(), ["auto", "dark", "light"])
                .map_err(|cause| entry.fault(cause))?;
            Ok([None, Some(false), Some(true)][index])
        };
        let mut preferences = Self {
            is_light: theme.map_or(Ok(None), is_light)?,
            has_mouse: is_on(mouse)?,
            has_graphics: is_on(graphics)?,
            ..Self::default()
        };

        let names: Vec<&str> = commands::all().map(|&(name, ..)| name).collect();
        let mut given: Vec<(Key, &str)> = Vec::new();
        for (entry, &(name, action, _)) in
            keys.map_or(Ok(Vec::new()), |keys| keys.pick(&names))?.into_iter().zip(commands::all())
        {
            let Some(entry) = entry else { continue };
            let key = |entry: &Entry| entry.text()?.parse().map_err(|cause: String| entry.fault(cause));
            let keys: Vec<Key> = entry.list().iter().map(key).collect::<Read<_>>()?;
            if let Some((key, other)) = given.iter().find(|(key, _)| keys.contains(key)) {
                return Err(entry.fault(format!("{key} is given to both {other} and {name}")));
            }
            given.extend(keys.iter().map(|&key| (key, name)));
            preferences.keymap.rebind(action, &keys);
        }
        Ok(preferences)
    }
}
