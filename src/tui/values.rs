//! What keys do to the selected row, on whichever page it is.

use glam::Vec3;

use super::app::{App, fire};
use super::commands::{Action, Pane};
use super::dialog::Dialog;
use super::pages::Row;
use super::tint;
use crate::engine::{Command, Control, MacroEdit, Move, State};
use crate::param::Kind;
use crate::preset::{Edit, Knob, Target};

impl App {
    pub(super) fn act_on_row(&mut self, action: Action, state: &State) -> Option<Command> {
        let row = self.selected_row(state)?;
        let (control, param) = (row.control(), state.param(row.control()));
        let address = state.address(control);
        let change = match (action, row) {
            (Action::Step(stride, sign), Row::Tint(knob, axis)) => {
                return self.set_tint(
                    knob,
                    axis,
                    self.tint_of(knob, state)[axis] + stride.share().copysign(sign),
                    state,
                );
            }
            (Action::Step(stride, sign), _) if !control.is_trigger() => Move::Step(stride, sign),
            (Action::Enter, _) if !param.options().is_empty() => {
                self.choose_option(control, state);
                return None;
            }
            (Action::Enter, _) if param.kind != Kind::Switch => return self.start_typing(String::new(), state),
            (Action::Press, _) if param.components() > 1 => {
                if !self.unfolded.remove(param.name) {
                    self.unfolded.insert(param.name);
                } else if let Control::Knob(Target { knob, .. }) = control {
                    self.reveal(Control::Knob(knob.into()), state);
                }
                return None;
            }
            (Action::Enter | Action::Press, _) => return fire(control, state),
            (Action::Reset, _) => Move::Reset,
            (Action::Default, _) => Move::Default,
            (Action::Learn, _) => return Some(Command::Learn(Some(address))),
            (Action::Unlearn, _) => return Some(Command::Unlearn(address)),
            (Action::Assign, _) => return self.assign(state),
            (Action::Remove, _) => return clear(control, state),
            _ => return None,
        };
        Some(Command::Move(address, change))
    }

    /// Puts a row's slider at a position from 0 to 1.
    pub(super) fn slide(&mut self, row: Row, position: f32, state: &State) -> Option<Command> {
        match row {
            Row::Tint(knob, axis) => self.set_tint(knob, axis, position, state),
            Row::Control(control) => Some(Command::Move(state.address(control), Move::Positions(vec![position]))),
        }
    }

    pub(super) fn tint_of(&self, knob: Knob, state: &State) -> Vec3 {
        tint::from_rgb(state.knobs().get(knob), self.tint)
    }

    fn set_tint(&mut self, knob: Knob, axis: usize, to: f32, state: &State) -> Option<Command> {
        self.tint = self.tint_of(knob, state);
        // White and grey have no hue, and turning it should show.
        if axis == 0 && self.tint.y == 0.0 {
            self.tint.y = 0.75;
        }
        self.tint[axis] = if axis == 0 && !(0.0..=1.0).contains(&to) { to.rem_euclid(1.0) } else { to.clamp(0.0, 1.0) };
        Some(Command::Move(
            state.address(Control::Knob(knob.into())),
            Move::Numbers(tint::to_rgb(self.tint).to_array().into()),
        ))
    }

    pub(super) fn start_typing(&mut self, text: String, state: &State) -> Option<Command> {
        let control = self.selected(state).filter(|control| !control.is_trigger())?;
        if self.focus == Pane::Nodes {
            self.focus = Pane::Params;
        }
        self.dialog = Some(Dialog::Typing { address: state.address(control), field: text.into(), refusal: None });
        None
    }
}

/// Empties a macro or a snapshot, or takes a signal off a knob.
pub(super) fn clear(control: Control, state: &State) -> Option<Command> {
    let preset = state.preset();
    Some(match control {
        Control::Macro(index) => Command::Macro(index, MacroEdit::Clear),
        Control::Recall(index) if state.is_lit(control) => Command::Edit(Edit::Forget(index)),
        Control::Depth(index) => {
            let modulation = preset.modulations[index];
            Command::Edit(Edit::Unmodulate(preset.address(modulation.target), preset.nodes[modulation.by].name.clone()))
        }
        _ => return None,
    })
}
