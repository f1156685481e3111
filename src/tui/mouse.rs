//! The mouse. Drawing notes what is where, and a click or the wheel then does what a key would.

use crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::app::{App, fire};
use super::commands::{Action, Pane, View};
use super::cursor::Cursor;
use super::dialog::Dialog;
use super::pages::Row;
use crate::engine::{Command, Control, State};

#[derive(Clone, Copy, Debug)]
pub(super) enum Hit {
    /// A pane, and the index of the item that is here, if any.
    Pane(Pane, Option<usize>),
    /// It runs across its area, or else up it.
    Slider(Row, bool),
    /// Does this to the row, once that is selected.
    Part(Action),
    /// A row of another page.
    Elsewhere(Control),
    Act(Action),
    Tab(View),
    /// The inside of a dialog, and the key that this part of it stands for.
    Dialog(Option<KeyCode>),
    MenuItem(usize),
}

#[derive(Default)]
pub(super) struct Mouse {
    /// Later ones lie on top.
    pub hits: Vec<(Rect, Hit)>,
    /// The slider that is being dragged, and its address.
    held: Option<(Rect, Row, bool, String)>,
}

impl App {
    pub(super) fn point(&mut self, event: MouseEvent, state: &State) -> Option<Command> {
        let at = Position::new(event.column, event.row);
        let hits: Vec<(Rect, Hit)> = self.mouse.hits.iter().copied().filter(|(area, _)| area.contains(at)).collect();
        let is_asking = self.dialog.is_some() || !state.conflicts.is_empty();
        match event.kind {
            MouseEventKind::Down(MouseButton::Left) if is_asking => {
                self.click_dialog(hits.last().map(|&(_, hit)| hit), state)
            }
            MouseEventKind::Down(MouseButton::Left) => {
                let mut command = None;
                self.mouse.held = None;
                for (area, hit) in hits {
                    command = self.click(area, hit, state).or(command);
                }
                self.drag(at, state).or(command)
            }
            MouseEventKind::Drag(MouseButton::Left) => self.drag(at, state),
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let (by, key) =
                    if event.kind == MouseEventKind::ScrollUp { (-1, KeyCode::Up) } else { (1, KeyCode::Down) };
                if is_asking {
                    return self.dialog_key(key.into(), Some(Action::Cursor(by)), state);
                }
                let (pane, index) = hits
                    .iter()
                    .rev()
                    .find_map(|hit| if let Hit::Pane(pane, index) = hit.1 { Some((pane, index)) } else { None })?;
                self.select(pane, index.filter(|_| pane == Pane::Macros));
                self.act(Action::Cursor(by), state)
            }
            _ => {
                self.mouse.held = None;
                None
            }
        }
    }

    /// Returns whether it was selected already.
    fn select(&mut self, pane: Pane, index: Option<usize>) -> bool {
        let had_focus = std::mem::replace(&mut self.focus, pane) == pane;
        let cursor = match pane {
            Pane::Set => &mut self.in_set,
            Pane::Nodes => &mut self.in_tree,
            Pane::Params => &mut self.in_page,
            Pane::Macros => &mut self.in_macros,
            Pane::Snapshots => &mut self.in_snapshots,
            Pane::Stage => &mut self.in_stage,
            Pane::Bindings => &mut self.patchbay.in_bindings,
            Pane::Settings => &mut self.patchbay.in_settings,
            Pane::Senders => &mut self.patchbay.in_senders,
        };
        let Some(index) = index else { return false };
        let is_same = std::mem::replace(&mut cursor.at, index) == index;
        if pane == Pane::Nodes && !is_same {
            self.in_page = Cursor::default();
        }
        is_same && had_focus
    }

    fn click(&mut self, area: Rect, hit: Hit, state: &State) -> Option<Command> {
        match hit {
            Hit::Pane(pane, index) => {
                let is_again = self.select(pane, index);
                // A click in the set only ever cues, so that a slip of the hand cannot reach the audience.
                return match pane {
                    Pane::Set if is_again => self.act(Action::Press, state),
                    Pane::Snapshots if index.is_some() => fire(Control::Recall(index?), state),
                    _ => None,
                };
            }
            Hit::Slider(row, is_across) => self.mouse.held = Some((area, row, is_across, state.address(row.control()))),
            Hit::Part(action) | Hit::Act(action) => return self.act(action, state),
            Hit::Elsewhere(control) => self.reveal(control, state),
            Hit::Tab(view) if view == self.view() => {}
            Hit::Tab(View::Controllers) => self.toggle_patchbay(state),
            Hit::Tab(view) => self.go_to(view),
            Hit::Dialog(_) | Hit::MenuItem(_) => {}
        }
        None
    }

    fn click_dialog(&mut self, hit: Option<Hit>, state: &State) -> Option<Command> {
        match (hit, &mut self.dialog) {
            (Some(Hit::MenuItem(index)), Some(Dialog::Menu(menu))) => {
                menu.picker.cursor.at = index;
                self.choose(state)
            }
            (Some(Hit::Dialog(key)), _) => self.dialog_key(key?.into(), None, state),
            (Some(Hit::Act(action)), _) if action.is_urgent() => self.act(action, state),
            _ => self.dialog_key(KeyCode::Esc.into(), None, state),
        }
    }

    fn drag(&mut self, at: Position, state: &State) -> Option<Command> {
        let (area, row, is_across, address) = self.mouse.held.clone()?;
        // Another preset may have come in meanwhile.
        state.lookup(&address).filter(|&control| control == row.control())?;
        let share =
            |at: u16, start: u16, length: u16| (f32::from(at) - f32::from(start)) / f32::from(length.max(2) - 1);
        let position = if is_across { share(at.x, area.x, area.width) } else { 1.0 - share(at.y, area.y, area.height) };
        self.slide(row, (position.clamp(0.0, 1.0) * 200.0).round() / 200.0, state)
    }
}
