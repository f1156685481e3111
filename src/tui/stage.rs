//! What keys do in the set list and on the play page.

use super::app::{App, Awaited, fire};
use super::commands::{Action, Pane, View};
use super::dialog::Dialog;
use super::pages::STAGE;
use super::prompt::{Prompt, Subject};
use crate::engine::{Chore, Command, Control, Master, Move, State, Stride, Tone};
use crate::preset::{MACRO_COUNT, SNAPSHOT_COUNT};

impl App {
    pub(super) fn act_in_set(&mut self, action: Action, state: &State) -> Option<Command> {
        let (at, name) = (self.in_set.at, state.set[self.in_set.at].name.clone());
        let free = |stem: &str| {
            let mut names = (2..).map(|number| format!("{stem} {number}"));
            names.find(|name| state.slot_named(name).is_none()).unwrap_or_default()
        };
        let mut ask = |subject, text| self.dialog = Some(Dialog::Prompt(Prompt::new(subject, text)));
        match action {
            Action::Add => ask(Subject::NewPreset, String::new()),
            Action::Duplicate => ask(Subject::PresetCopy(name.clone()), free(&name)),
            Action::Rename => ask(Subject::PresetName(name.clone()), name),
            Action::Remove => match state.check_chore(&Chore::Delete(name.clone())) {
                Ok(()) => self.dialog = Some(Dialog::Delete(name)),
                Err(cause) => return Some(Command::Say(Tone::Warning, cause)),
            },
            Action::Reorder(by) => {
                at.checked_add_signed(by).filter(|&to| to < state.set.len())?;
                self.awaited = Some(Awaited::Preset(name.clone(), Some(at)));
                return Some(Command::Chore(Chore::Shift(name, by)));
            }
            Action::Cursor(by) => {
                self.awaited = None;
                self.in_set.shift(by, state.set.len());
            }
            Action::Step(_, 0.0..) => self.shift_focus(1),
            Action::Back => self.focus = self.home_pane(),
            Action::Press => return fire(Control::Cue(at), state),
            Action::Node(_) if self.home == View::Edit => return self.act_in_editor(action, state),
            _ => return self.act_on_row(action, state),
        }
        None
    }

    /// The macros are upright faders, side by side, so there the arrows trade places.
    pub(super) fn act_on_stage(&mut self, action: Action, state: &State) -> Option<Command> {
        let selected = self.selected(state)?;
        match (action, self.focus) {
            (Action::Step(_, sign), Pane::Macros) => self.in_macros.shift(sign as isize, MACRO_COUNT),
            (Action::Cursor(by), Pane::Macros) => {
                let change = match by {
                    isize::MIN | isize::MAX => Move::Positions(vec![f32::from(by < 0)]),
                    -1 | 1 => Move::Step(Stride::Normal, -by as f32),
                    _ => Move::Step(Stride::Coarse, -by as f32),
                };
                return Some(Command::Move(state.address(selected), change));
            }
            (Action::Rename, Pane::Macros) => return self.assign(state),
            (Action::Step(_, sign), Pane::Snapshots) => self.in_snapshots.shift(sign as isize, SNAPSHOT_COUNT),
            (Action::Enter | Action::Press, Pane::Snapshots) if !state.is_lit(selected) => {
                return fire(Control::Store(self.in_snapshots.at), state);
            }
            (Action::Cursor(by), Pane::Stage) => self.in_stage.shift(by, STAGE.len()),
            (Action::Randomise, _) => return fire(Control::Master(Master::Randomise), state),
            (Action::Back, _) => self.focus = Pane::Macros,
            _ => return self.act_on_row(action, state),
        }
        None
    }
}
