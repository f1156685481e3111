//! A line of text that is asked for in a dialog: a name, a binding's setting, or a macro's range or label.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::backend::crossterm::EventHandler;

use super::app::{App, Awaited};
use super::dialog::Dialog;
use crate::control::Binding;
use crate::control::settings::{self, Setting};
use crate::engine::{Chore, Command, Control, MacroEdit, State, Tone};
use crate::param::shortest;
use crate::preset::{Edit, MACRO_COUNT};

/// Stands for the end of a line in a text that is typed.
pub(super) const LINE_BREAK: &str = "\\n";

pub(super) enum Subject {
    Setting(Box<Binding>, &'static Setting),
    /// The range over which a macro sweeps an address.
    Sweep(usize, Assignment),
    Label(usize),
    /// These three are for the node or the preset that has this name now.
    NodeName(String),
    PresetName(String),
    PresetCopy(String),
    NewPreset,
    /// The words of the node of this name.
    Text(String),
}

/// A parameter on its way to a macro.
#[derive(Clone)]
pub(super) struct Assignment {
    pub address: String,
    /// It takes the place of what the macro sweeps.
    pub is_alone: bool,
}

pub(super) struct Prompt {
    subject: Subject,
    pub field: tui_input::Input,
    pub refusal: Option<String>,
    /// The text that it opened with is replaced by typing, and kept by moving within it.
    pub is_fresh: bool,
}

impl Prompt {
    pub fn new(subject: Subject, text: String) -> Self {
        Self { subject, field: text.into(), refusal: None, is_fresh: true }
    }

    pub fn is_about_the_preset(&self) -> bool {
        matches!(self.subject, Subject::Sweep(..) | Subject::Label(_) | Subject::NodeName(_) | Subject::Text(_))
    }

    pub fn title(&self) -> String {
        match &self.subject {
            Subject::Setting(binding, setting) => format!("{} of {}", setting.key, binding.source),
            Subject::Sweep(index, Assignment { address, .. }) => format!("Macro {} sweeps {address}", index + 1),
            Subject::NodeName(name) | Subject::PresetName(name) => format!("Rename {name}"),
            Subject::PresetCopy(name) => format!("A copy of {name}"),
            Subject::NewPreset => "A new preset".into(),
            Subject::Text(name) => format!("Text of {name}"),
            Subject::Label(index) => format!("Label of macro {}", index + 1),
        }
    }

    pub fn help(&self) -> String {
        match &self.subject {
            Subject::Setting(_, setting) if setting.unset.is_empty() => setting.help.into(),
            Subject::Setting(_, setting) => format!("{} Empty means {}.", setting.help, setting.unset),
            Subject::Sweep(..) => "The values at the macro's two ends. Empty takes it off the macro.".into(),
            Subject::NodeName(_) => {
                "Its wires, signals, macros and snapshots follow, and its bindings are copied.".into()
            }
            Subject::Text(_) => format!("{LINE_BREAK} starts a new line."),
            Subject::PresetName(_) => "Its file is renamed.".into(),
            Subject::PresetCopy(_) => "Its name. It has the unsaved edits too, and starts to play.".into(),
            Subject::NewPreset => "Its name. It is empty, and starts to play.".into(),
            Subject::Label(_) => "Shown here and on surfaces. Empty names it after its first knob.".into(),
        }
    }
}

/// The range that a macro has for a control, or else the slider's.
fn present_range(index: usize, control: Control, state: &State) -> [f32; 2] {
    let mut sweeps = state.knobs().macros().get(index).into_iter().flat_map(|found| &found.sweeps);
    let range = sweeps.find(|sweep| Control::Knob(sweep.target) == control).and_then(|sweep| sweep.range);
    range.unwrap_or([state.param(control).range.min, state.param(control).range.max])
}

impl App {
    /// On a parameter, asks which macro is to sweep it; on a macro, asks for its label.
    pub(super) fn assign(&mut self, state: &State) -> Option<Command> {
        self.dialog = Some(match self.selected(state)? {
            control @ Control::Knob(_) => {
                Dialog::Assign(Assignment { address: state.address(control), is_alone: false })
            }
            control @ Control::Macro(index) if state.is_playable(control) => {
                Dialog::Prompt(Prompt::new(Subject::Label(index), state.label(control)))
            }
            _ => return Some(Command::Say(Tone::Plain, "Select a node's parameter to put it on a macro".into())),
        });
        None
    }

    pub(super) fn pick_macro(&mut self, key: KeyEvent, state: &State) {
        let Some(Dialog::Assign(assignment)) = &mut self.dialog else { return };
        let digit = key.code.as_char().and_then(|letter| letter.to_digit(10)).map(|digit| digit as usize);
        match (key.code, digit, state.lookup(&assignment.address)) {
            (.., None) => self.dialog = None,
            (KeyCode::Tab | KeyCode::BackTab, ..) => assignment.is_alone ^= true,
            (_, Some(number @ 1..=MACRO_COUNT), Some(control)) => {
                let text = present_range(number - 1, control, state).map(shortest).join(" ");
                self.dialog = Some(Dialog::Prompt(Prompt::new(Subject::Sweep(number - 1, assignment.clone()), text)));
            }
            _ => {}
        }
    }

    pub(super) fn prompt_key(&mut self, key: KeyEvent, state: &State) -> Option<Command> {
        let Some(Dialog::Prompt(prompt)) = &mut self.dialog else { return None };
        match key.code {
            KeyCode::Enter => {
                let text = prompt.field.value().trim();
                let mut chore = |chore: Chore| {
                    state.check_chore(&chore)?;
                    self.awaited = Some(Awaited::Preset(text.into(), None));
                    Ok(Some(Command::Chore(chore)))
                };
                let checked = |edit: Edit| state.knobs().edit(&edit).map(|_| Some(Command::Edit(edit)));
                let outcome = match &prompt.subject {
                    Subject::NodeName(old) | Subject::PresetName(old) if old == text => Ok(None),
                    Subject::NodeName(old) => checked(Edit::Rename(old.clone(), text.into())),
                    Subject::Text(node) => checked(Edit::SetText(node.clone(), text.replace(LINE_BREAK, "\n"))),
                    Subject::PresetName(old) => chore(Chore::Rename(old.clone(), text.into())),
                    Subject::PresetCopy(old) => chore(Chore::Copy(old.clone(), text.into())),
                    Subject::NewPreset => chore(Chore::New(text.into())),
                    Subject::Setting(binding, setting) => self.patchbay.change(binding, setting, text),
                    Subject::Sweep(index, assignment) => {
                        sweep(assignment, text, state).map(|edit| Some(Command::Macro(*index, edit)))
                    }
                    Subject::Label(index) => Ok(Some(Command::Macro(*index, MacroEdit::Label(text.into())))),
                };
                prompt.refusal = outcome.as_ref().err().cloned();
                self.dialog.take_if(|_| outcome.is_ok());
                return outcome.ok().flatten();
            }
            code => {
                if std::mem::take(&mut prompt.is_fresh) && matches!(code, KeyCode::Char(_) | KeyCode::Backspace) {
                    prompt.field.reset();
                }
                prompt.field.handle_event(&Event::Key(key));
                prompt.refusal = None;
            }
        }
        None
    }
}

/// The slider's own ends are no range at all, so that the macro follows the slider's curve.
fn sweep(Assignment { address, is_alone }: &Assignment, text: &str, state: &State) -> Result<MacroEdit, String> {
    if text.is_empty() {
        return Ok(MacroEdit::Drop(address.clone()));
    }
    let param = state.param(state.find(address)?);
    let [from, to] = settings::ends(text).map_err(|takes| format!("a range takes {takes}"))?;
    let range = Some([param.check(from)?, param.check(to)?]).filter(|&ends| ends != [param.range.min, param.range.max]);
    Ok(MacroEdit::Sweep { address: address.clone(), range, is_alone: *is_alone })
}
