//! A key with its modifiers, as the keymap holds it and as people write it.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub KeyCode, pub KeyModifiers);

/// The first name of each is the one that is shown.
const NAMES: &[(KeyCode, &[&str])] = &[
    (KeyCode::Left, &["←", "Left"]),
    (KeyCode::Right, &["→", "Right"]),
    (KeyCode::Up, &["↑", "Up"]),
    (KeyCode::Down, &["↓", "Down"]),
    (KeyCode::PageUp, &["PgUp", "PageUp"]),
    (KeyCode::PageDown, &["PgDn", "PageDown"]),
    (KeyCode::Home, &["Home"]),
    (KeyCode::End, &["End"]),
    (KeyCode::Tab, &["Tab"]),
    (KeyCode::Enter, &["Enter", "Return"]),
    (KeyCode::Esc, &["Esc", "Escape"]),
    (KeyCode::Backspace, &["Backspace"]),
    (KeyCode::Delete, &["Del", "Delete"]),
    (KeyCode::Insert, &["Ins", "Insert"]),
    (KeyCode::Char(' '), &["Space"]),
];

const MODIFIERS: &[(KeyModifiers, &[&str])] = &[
    (KeyModifiers::CONTROL, &["Ctrl-", "Ctrl+", "Control-", "Control+"]),
    (KeyModifiers::ALT, &["Alt-", "Alt+"]),
    (KeyModifiers::SHIFT, &["⇧", "Shift-", "Shift+"]),
];

impl Key {
    /// Whether a text field has a use for it.
    pub fn is_text(self) -> bool {
        matches!(self.0, KeyCode::Char(_)) && self.1.is_empty()
    }
}

impl From<KeyEvent> for Key {
    fn from(KeyEvent { code, modifiers, .. }: KeyEvent) -> Self {
        match code {
            // Windows reports AltGr as these two.
            KeyCode::Char(_) if modifiers.contains(KeyModifiers::CONTROL | KeyModifiers::ALT) => {
                Self(code, KeyModifiers::NONE)
            }
            KeyCode::Char(_) => Self(code, modifiers - KeyModifiers::SHIFT),
            KeyCode::BackTab => Self(KeyCode::Tab, modifiers | KeyModifiers::SHIFT),
            _ => Self(code, modifiers),
        }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut rest, mut held) = (if text == " " { text } else { text.trim() }, KeyModifiers::NONE);
        let prefixes =
            || MODIFIERS.iter().flat_map(|&(modifier, names)| names.iter().map(move |name| (modifier, name)));
        let starts =
            |rest: &str, name: &str| rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        while let Some((modifier, name)) = prefixes().find(|(_, name)| starts(rest, name)) {
            (rest, held) = (&rest[name.len()..], held | modifier);
        }
        let named = NAMES.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(rest)));
        let function =
            rest.strip_prefix(['F', 'f']).and_then(|number| number.parse().ok()).filter(|n| (1..=24).contains(n));
        let code = match (named, function, rest.parse::<char>()) {
            (Some(&(code, _)), ..) => code,
            (_, Some(number), _) => KeyCode::F(number),
            // Terminals send a control letter in lower case, and a shifted one as its capital.
            (.., Ok(letter)) if held.contains(KeyModifiers::CONTROL) => KeyCode::Char(letter.to_ascii_lowercase()),
            (.., Ok(letter)) if held.contains(KeyModifiers::SHIFT) && letter.is_ascii_alphabetic() => {
                KeyCode::Char(letter.to_ascii_uppercase())
            }
            (.., Ok(letter)) if !held.contains(KeyModifiers::SHIFT) && !letter.is_control() => KeyCode::Char(letter),
            _ => return Err(format!("{text:?} is not a key like \"x\", \"!\", \"Ctrl-x\", \"Shift-Left\" or \"F5\"")),
        };
        Ok(KeyEvent::new(code, held).into())
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        MODIFIERS
            .iter()
            .filter(|(modifier, _)| self.1.contains(*modifier))
            .try_for_each(|(_, names)| f.write_str(names[0]))?;
        match NAMES.iter().find(|(code, _)| *code == self.0) {
            Some((_, names)) => f.write_str(names[0]),
            None => self.0.fmt(f),
        }
    }
}
