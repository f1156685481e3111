//! Changing what the playing preset's macros sweep.

use super::{Control, Engine, Tone};
use crate::preset::{Macro, Sweep};

#[derive(Clone, Debug, PartialEq)]
pub enum MacroEdit {
    /// Sweeps an address over a range, or over its slider: beside the macro's other knobs, or in their place.
    Sweep {
        address: String,
        range: Option<[f32; 2]>,
        is_alone: bool,
    },
    Drop(String),
    Label(String),
    Clear,
}

impl Engine {
    pub(super) fn edit_macro(&mut self, index: usize, edit: MacroEdit) -> Result<(), String> {
        let target_of = |address: &str| match self.state.find(address)? {
            Control::Knob(target) => Ok(target),
            _ => Err(format!("a macro sweeps the preset's own parameters, and {address} is not one")),
        };
        let mut edited = self.state.knobs().macros().get(index).cloned().unwrap_or_default();
        match edit {
            MacroEdit::Sweep { address, range, is_alone } => {
                let sweep = Sweep { target: target_of(&address)?, range };
                match edited.sweeps.iter_mut().find(|old| old.target == sweep.target) {
                    _ if is_alone => edited = Macro { label: String::new(), sweeps: vec![sweep] },
                    Some(old) => *old = sweep,
                    None => edited.sweeps.push(sweep),
                }
            }
            MacroEdit::Drop(address) => {
                let target = target_of(&address)?;
                edited.sweeps.retain(|sweep| sweep.target != target);
            }
            MacroEdit::Label(label) => edited.label = label,
            MacroEdit::Clear => edited = Macro::default(),
        }
        let swept: Vec<String> = edited.sweeps.iter().map(|sweep| self.state.preset().address(sweep.target)).collect();
        self.release_knobs();
        self.remember(format!("changed macro {}", index + 1));
        self.state.knobs_mut().edit_macro(index, |old| *old = edited);
        let swept = if swept.is_empty() { "nothing".into() } else { swept.join(", ") };
        self.say(Tone::Plain, format!("Macro {} sweeps {swept}", index + 1));
        Ok(())
    }
}
