//! What keys do on the edit page.

use super::app::{App, Awaited, say};
use super::commands::{Action, Pane, View};
use super::cursor::Cursor;
use super::dialog::Dialog;
use super::pages::{Page, Row};
use super::prompt::{Prompt, Subject};
use crate::engine::{Command, Control, State};
use crate::ops::Family;
use crate::preset::{Edit, NodeId, Target};

impl App {
    pub(super) fn node(&self) -> Option<NodeId> {
        self.page().node()
    }

    pub(super) fn act_in_editor(&mut self, action: Action, state: &State) -> Option<Command> {
        let (preset, selected) = (state.preset(), self.selected(state));
        let is_on_row = self.focus == Pane::Params;
        match (action, is_on_row) {
            (Action::Cursor(by), true) => self.in_page.shift(by, self.rows(state).len()),
            (Action::Cursor(by), false) | (Action::Node(by), _) => {
                self.in_tree.shift(by, self.tree.len());
                self.in_page = Cursor::default();
            }
            (Action::Step(_, sign), false) => self.shift_focus(sign as isize),
            (Action::Enter | Action::Press | Action::Back, false) => self.focus = Pane::Params,
            (Action::Back, true) => self.focus = Pane::Nodes,
            (Action::Add, _) => self.choose_operator(false, state),
            (Action::Modulate, _) => return self.choose_signal(state),
            (Action::Randomise, _) => return Some(Command::Randomise(preset.nodes[self.node()?].name.clone())),
            (Action::Lock, true) => {
                let Control::Knob(Target { knob, .. }) = selected? else { return None };
                return Some(Command::Edit(Edit::Lock(preset.address(knob.into()))));
            }
            (Action::Lock, false) => return Some(Command::Edit(Edit::Lock(preset.nodes[self.node()?].name.clone()))),
            (Action::Remove, true)
                if matches!(selected, Some(Control::Macro(_) | Control::Depth(_) | Control::Recall(_))) =>
            {
                return self.act_on_row(action, state);
            }
            (Action::Rename, _) if matches!(selected, Some(Control::Macro(_))) => return self.assign(state),
            (Action::Wrap | Action::Wire | Action::Duplicate | Action::Rename | Action::Remove, _)
            | (Action::Reorder(_) | Action::Bypass | Action::Solo, _) => return self.act_on_node(action, state),
            _ => return self.act_on_row(action, state),
        }
        None
    }

    fn act_on_node(&mut self, action: Action, state: &State) -> Option<Command> {
        let preset = state.preset();
        let Some(id) = self.node().filter(|&node| preset.nodes[node].family != Family::Settings) else {
            return say(format!(
                "Select one of the preset's own nodes first, or add one with {}",
                self.keymap.name(Action::Add)
            ));
        };
        let (node, name) = (&preset.nodes[id], preset.nodes[id].name.clone());
        let edit = match action {
            Action::Duplicate => {
                self.awaited = Some(Awaited::Node);
                Edit::Duplicate(name)
            }
            Action::Remove => Edit::Delete(name),
            Action::Bypass => Edit::Bypass(name),
            Action::Solo if node.family.can_be_drawn() => Edit::Solo(name),
            Action::Solo => return say(format!("{name} makes {}, which cannot be drawn", node.family)),
            Action::Reorder(by) => return self.reorder(id, by, state),
            Action::Wrap => {
                self.choose_operator(true, state);
                return None;
            }
            Action::Wire => return self.choose_inputs(id, state),
            _ => {
                self.dialog = Some(Dialog::Prompt(Prompt::new(Subject::NodeName(name.clone()), name)));
                return None;
            }
        };
        Some(Command::Edit(edit))
    }

    /// Within the list that the cursor's line is in.
    fn reorder(&mut self, node: NodeId, by: isize, state: &State) -> Option<Command> {
        let (preset, branch) = (state.preset(), self.tree[self.in_tree.at]);
        let above = self.tree[..self.in_tree.at].iter().rfind(|other| other.depth < branch.depth);
        let parent = above.and_then(|above| above.page.node()).map(|parent| &preset.nodes[parent]);
        let list = parent.map_or(&preset.listed, |parent| &parent.wires);
        let is_list = parent.is_none_or(|parent| parent.op.joins(preset.nodes[node].family));
        let Some(from) = list.iter().position(|&other| other == node).filter(|_| is_list) else {
            return say(format!("{} is not in a list of inputs", preset.nodes[node].name));
        };
        let mut names = preset.names(list);
        names.swap(from, from.checked_add_signed(by).filter(|&to| to < list.len())?);
        Some(Command::Edit(parent.map_or(Edit::Draw(names.clone()), |parent| Edit::Wire(parent.name.clone(), names))))
    }

    /// Puts the cursor on a control's row.
    pub(super) fn reveal(&mut self, control: Control, state: &State) {
        if matches!(control, Control::Knob(Target { component: Some(_), .. })) {
            self.unfolded.insert(state.param(control).name);
        }
        if let Some(line) = Page::of(control, state).and_then(|page| self.line_of(page)) {
            self.in_tree.at = line;
            self.in_page.at = self.rows(state).iter().position(|&row| row == Row::Control(control)).unwrap_or(0);
            self.go_to(View::Edit);
        }
    }
}
