//! The set, the node tree, the rig and the log.

use ratatui::Frame;
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span, Text};

use super::style::{self, ACCENT, BAD, BINDING, FAINT, GOOD, KNOB, PLAIN, QUIET, SIGNAL, clip, ends, fit, span, wrap};
use super::{Moment, patchbay, slider};
use crate::engine::{Control, Origin, Tone};
use crate::ops::Family;
use crate::plan::BEATS_PER_BAR;
use crate::tui::app::App;
use crate::tui::commands::{Action, Pane};
use crate::tui::pages::{Branch, Page};

pub fn set(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) {
    let (state, has_focus, at) = (moment.state, app.focus == Pane::Set, app.in_set.at);
    let inside = moment.pane(frame, area, Pane::Set, "Presets", &format!("{}/{}", at + 1, state.set.len()));
    let width = usize::from(inside.width.saturating_sub(1));
    moment.list(frame, inside, Pane::Set, &mut app.in_set, state.set.len(), |index| {
        let slot = &state.set[index];
        let (mark, name_style) = style::cursor_mark(index == at && has_focus, has_focus);
        let (is_playing, is_cued) = (index == state.playing, Some(index) == state.cued());
        let sign =
            if is_cued { span("▷ ", ACCENT.bold()) } else { span(if is_playing { "▶ " } else { "  " }, GOOD) };
        let beats_to = |due: f64| ((due - state.picture_position(moment.now)) * BEATS_PER_BAR).ceil().max(1.0);
        let due = state.show.due.or(state.advance_due()).filter(|_| Some(index) == state.upcoming());
        let name_style = if slot.scene.is_none() { name_style.dim() } else { name_style };
        let bound = slider::sources(Control::Load(index), width / 3, moment);
        let note = match (slot.problems().next(), &slot.origin) {
            (Some(_), _) => span("error", BAD),
            _ if let Some(due) = due => span(format!("in {}", beats_to(due)), ACCENT.bold()),
            _ if is_cued => span("cued", ACCENT),
            _ if let Some(share) = state.transition(moment.now).filter(|_| is_playing) => {
                span(format!("{:.0}%", share * 100.0), GOOD)
            }
            _ if bound.width() > 0 => bound,
            _ if slot.scene.is_none() => span("reading", QUIET),
            (_, Origin::Factory) if width > 22 => span("factory", FAINT),
            _ => Span::default(),
        };
        let name = span(clip(&slot.name, width.saturating_sub(6 + note.width())), name_style);
        ends(vec![mark, sign, name, span(if slot.is_edited() { " •" } else { "" }, ACCENT)], vec![note], width)
    });
}

pub fn nodes(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) {
    let (has_focus, at, count) = (app.focus == Pane::Nodes, app.in_tree.at, app.tree.len());
    let inside = moment.pane(frame, area, Pane::Nodes, "Nodes", &format!("{}/{count}", at + 1));
    let width = usize::from(inside.width.saturating_sub(1));
    moment.list(frame, inside, Pane::Nodes, &mut app.in_tree, count, |index| {
        let branch = app.tree[index];
        let (mark, name_style) = style::cursor_mark(index == at, has_focus);
        let (sign, name, op) = describe(branch, moment);
        let mut line = vec![mark, span(rails(branch, width.saturating_sub(12) / 3), FAINT), sign];
        let used: usize = line.iter().map(Span::width).sum();
        let name_style = if branch.is_repeat && index != at { QUIET } else { name_style };
        let node = branch.page.node().map(|node| (node, moment.state.preset()));
        let (name_style, op) = match node {
            Some((node, preset)) if preset.solo == Some(node) => (name_style, span("solo", ACCENT.bold())),
            Some((node, preset)) if preset.nodes[node].is_bypassed => {
                (name_style.dim().crossed_out(), span("off", BAD))
            }
            _ if branch.is_loose => (name_style.dim(), span("unused", ACCENT.dim())),
            _ => (name_style, span(if op == name { "" } else { op }, FAINT)),
        };
        line.push(span(clip(name, width.saturating_sub(used + 2)), name_style));
        if let Page::Node(node) = branch.page {
            let knobs = moment.state.knobs();
            let is_edited = knobs.preset().knobs_of(node).any(|knob| knobs.get(knob) != knobs.stored(knob));
            line.extend((!knobs.preset().modulations_of(node).is_empty()).then(|| span(" ◆", SIGNAL)));
            line.extend(is_edited.then(|| span(" •", ACCENT)));
        }
        ends(line, vec![op], width)
    });
}

/// A line's sign, which tells the family; its name; and its operator.
fn describe<'a>(branch: Branch, moment: &Moment<'a>) -> (Span<'static>, &'a str, &'static str) {
    let node = match branch.page {
        Page::Macros => return (span("≡ ", QUIET), "macros", ""),
        Page::Master => return (span("≡ ", QUIET), "master", ""),
        Page::Node(node) => &moment.state.preset().nodes[node],
    };
    let (sign, style): (&str, Style) = match node.family {
        Family::Settings => return (span("≡ ", QUIET), &node.name, ""),
        _ if branch.is_repeat => ("↑ ", QUIET),
        Family::Field => ("■ ", KNOB),
        Family::Mesh => ("▲ ", GOOD),
        Family::Points => ("∴ ", BINDING),
        Family::Signal => ("~ ", SIGNAL),
        Family::Light => ("* ", SIGNAL),
    };
    (span(sign, style), &node.name, node.op.name)
}

/// Past `most` levels the lines are indented no further, and their depth is written out.
fn rails(Branch { depth, rails, is_last, .. }: Branch, most: usize) -> String {
    let most = most.clamp(3, u32::BITS as usize);
    let (number, levels) = if depth > most { (format!("{depth:>3} "), most - 2) } else { (String::new(), depth) };
    let outer: String = (1..levels).map(|level| if rails >> level & 1 == 1 { "│ " } else { "  " }).collect();
    match (depth, is_last) {
        (0, _) => outer,
        (_, true) => outer + &number + "└─",
        (_, false) => outer + &number + "├─",
    }
}

pub fn rig(frame: &mut Frame, area: Rect, moment: &Moment) {
    let inside = style::pane(frame, area, "Controllers", "", false).inner(Margin::new(1, 0));
    let (state, width) = (moment.state, usize::from(inside.width));
    let ports = state.devices.midi_ports.as_deref().unwrap_or_default();
    let device = |name: &str| Line::from(vec![span("● ", GOOD), span(clip(name, width.saturating_sub(2)), PLAIN)]);
    let mut lines: Vec<Line> = state.devices.osc_port.iter().map(|port| device(&format!("OSC port {port}"))).collect();
    lines.extend(ports.iter().map(|port| device(port)));
    lines.push(Line::default());
    if state.bindings.is_empty() {
        let advice = format!("To bind a knob, select a row, press {} and move it.", moment.key(Action::Learn));
        lines.extend(wrap(&advice, QUIET, width, 3));
    }
    let room = usize::from(inside.height).saturating_sub(lines.len());
    let shown = if state.bindings.len() > room { room.saturating_sub(1) } else { room };
    for (index, binding) in state.bindings.iter().enumerate().take(shown) {
        let note = patchbay::standing(index, state);
        let source = span(fit(&binding.source.to_string(), width / 3), patchbay::source_style(binding, moment));
        let target = clip(&binding.target, width.saturating_sub(width / 3 + 3 + note.width()));
        let style = if state.reach[index].is_on && !state.reach[index].controls.is_empty() { PLAIN } else { QUIET };
        lines.push(ends(vec![source, span(format!(" {target}"), style)], vec![note], width));
    }
    if state.bindings.len() > shown {
        lines.push(span(format!("and {} more", state.bindings.len() - shown), QUIET).into());
    }
    frame.render_widget(Text::from(lines), inside);
}

pub fn log(frame: &mut Frame, area: Rect, moment: &Moment) {
    let inside = style::pane(frame, area, "Log", "", false).inner(Margin::new(1, 0));
    let notices = &moment.state.notices;
    let lines = notices.iter().skip(notices.len().saturating_sub(inside.height.into())).map(|notice| {
        let seconds = notice.at as u64;
        let time = span(format!("{}:{:02}:{:02}  ", seconds / 3600, seconds / 60 % 60, seconds % 60), FAINT);
        let text = clip(&notice.text, usize::from(inside.width).saturating_sub(time.width()));
        Line::from(vec![time, span(text, if notice.tone == Tone::Warning { BAD } else { QUIET })])
    });
    frame.render_widget(lines.collect::<Text>(), inside);
}
