//! The selected page: what its node is and how it is wired, its rows, and help for the selected one.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Span, Text};

use super::Moment;
use super::slider::{self, Columns};
use super::style::{self, ACCENT, BAD, BINDING, FAINT, KNOB, PLAIN, QUIET, SIGNAL, STRONG, clip, span, wrap};
use crate::engine::Control;
use crate::ops::Family;
use crate::param::{Kind, shortest};
use crate::preset::{MACRO_COUNT, NodeId, Preset};
use crate::tui::app::App;
use crate::tui::commands::{Action, Pane};
use crate::tui::dialog::Dialog;
use crate::tui::mouse::Hit;
use crate::tui::pages::{Page, Row};

pub fn page(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) {
    let (page, preset, has_focus) = (app.page(), moment.state.preset(), app.focus == Pane::Params);
    let (title, note, about) = match page {
        Page::Macros => ("Macros", "", "Bind these once, and they play every preset."),
        Page::Master => ("Master", "", "The instrument's own controls, whichever preset is playing."),
        Page::Node(node) => (&*preset.nodes[node].name, preset.nodes[node].op.name, preset.nodes[node].op.help),
    };
    let inside = moment.pane(frame, area, Pane::Params, title, if note == title { "" } else { note });
    let width = usize::from(inside.width.saturating_sub(2));
    let rows = app.rows(moment.state);
    let signal = page.node().filter(|&node| preset.nodes[node].family == Family::Signal);
    let scope_height = signal.map_or(0, |_| (inside.height / 8).clamp(1, 6));

    // Where rows are scarce, they go to the sliders.
    let spare = usize::from(inside.height.saturating_sub(scope_height)).saturating_sub(rows.len() + 5);
    let mut head = page.node().map_or(Vec::new(), |node| wiring(preset, node, width));
    head.splice(..0, wrap(about, QUIET, width, spare.saturating_sub(head.len() + 1).min(2)));
    head.extend((!head.is_empty() && spare > head.len()).then(Line::default));
    let help_height = (5 + spare.saturating_sub(head.len())).min(7).min(usize::from(inside.height / 2));
    let heights = [Length(head.len() as u16), Length(scope_height), Fill(1), Length(help_height as u16)];
    let [head_area, scope, list, help] = Layout::vertical(heights).areas(inside);
    frame.render_widget(Text::from(head), head_area.inner(Margin::new(1, 0)));
    signal.into_iter().for_each(|node| app.scope.draw(frame, scope.inner(Margin::new(1, 0)), node, moment));

    let (columns, at, tint) = (Columns::new(&rows, list.width.into(), moment), app.in_page.at, app.tint);
    let line = |index: usize| slider::row(rows[index], columns, index == at, has_focus, tint, moment);
    let shown = moment.list(frame, list, Pane::Params, &mut app.in_page, rows.len(), line);
    rows[shown].iter().zip(list.rows()).for_each(|(&row, area)| columns.mark(row, area, moment));
    let [_, below] = Layout::vertical([Length(rows.len() as u16), Fill(1)]).areas(list);
    draw_following(frame, below, app, columns, moment);
    if let Some(control) = app.selected(moment.state) {
        draw_help(frame, help.inner(Margin::new(1, 0)), control, app, moment);
    }
}

/// Room that is left shows the next nodes in the tree, as many as fit whole, with just their own knobs.
fn draw_following(frame: &mut Frame, area: Rect, app: &App, columns: Columns, moment: &Moment) {
    let (preset, mut lines) = (moment.state.preset(), Vec::new());
    for branch in app.tree[app.in_tree.at + 1..].iter().filter(|branch| !branch.is_repeat) {
        let mut rows = branch.page.rows(moment.state, &Default::default());
        rows.retain(|row| matches!(row.control(), Control::Knob(_)));
        if rows.is_empty() || lines.len() + rows.len() + 2 > area.height.into() {
            break;
        }
        let name = span(format!(" {} ", branch.page.name(preset)), STRONG.dim());
        let rule = "┄".repeat(usize::from(area.width).saturating_sub(name.width() + 1));
        lines.extend([Line::default(), vec![name, span(rule, FAINT)].into()]);
        for row in rows {
            moment.mark(Rect { y: area.y + lines.len() as u16, height: 1, ..area }, Hit::Elsewhere(row.control()));
            lines.push(slider::row(row, columns, false, false, app.tint, moment).patch_style(QUIET));
        }
    }
    frame.render_widget(Text::from(lines), area);
}

/// What comes into a node and where it goes.
fn wiring(preset: &Preset, id: NodeId, width: usize) -> Vec<Line<'static>> {
    let name = |node: &NodeId| preset.nodes[*node].name.clone();
    let node = &preset.nodes[id];
    let files = node.named_files().map(|(_, file)| file.file_name().unwrap_or_default().to_string_lossy().into());
    let from: Vec<String> = node.wires.iter().take(width).map(name).chain(files).collect();
    let users = preset.nodes.iter().filter(|other| other.wires.contains(&id)).map(|other| other.name.clone());
    let modulated = preset.modulations.iter().filter(|modulation| modulation.by == id);
    let to: Vec<String> = (preset.listed.contains(&id).then(|| "the picture".into()).into_iter())
        .chain(users)
        .chain(modulated.map(|modulation| preset.address(modulation.target)))
        .take(width)
        .collect();

    let mut line = Vec::new();
    let sides = [("from ", from), ("to ", to)];
    let share = width / sides.iter().filter(|(_, names)| !names.is_empty()).count().max(1);
    for (word, names) in sides.iter().filter(|(_, names)| !names.is_empty()) {
        let names = clip(&names.join(", "), share.saturating_sub(word.len() + 2));
        line.extend([span(word, QUIET), span(names + "  ", PLAIN)]);
    }
    if line.is_empty() { Vec::new() } else { vec![line.into()] }
}

fn draw_help(frame: &mut Frame, area: Rect, control: Control, app: &App, moment: &Moment) {
    let (state, width) = (moment.state, usize::from(area.width));
    let mut lines = vec![Line::from(span("─".repeat(width), FAINT))];
    let mut refusal = None;
    let control = match &app.dialog {
        Some(Dialog::Typing { address, field, refusal: why }) => {
            let prompt = span(format!("{} = ", clip(address, width / 2)), ACCENT.bold());
            let start = (prompt.width() as u16).min(area.width);
            let line = Rect { x: area.x + start, y: area.y + 1, width: area.width - start, height: 1 };
            super::dialogs::draw_field(frame, line.intersection(area), field, STRONG);
            lines.push(prompt.into());
            refusal = why.as_ref();
            state.lookup(address).unwrap_or(control)
        }
        _ => {
            lines.push(style::ends(vec![span(state.address(control), STRONG)], vec![facts(control, moment)], width));
            control
        }
    };
    let room = usize::from(area.height).saturating_sub(lines.len());
    let extra = connections(control, moment);
    let help = wrap(&about(control, moment), PLAIN, width, room.saturating_sub(usize::from(!extra.is_empty())));
    match refusal {
        Some(why) => lines.extend(wrap(why, BAD, width, room)),
        None => lines.extend(help.into_iter().chain([extra.into()])),
    }
    frame.render_widget(Text::from(lines), area);
}

fn facts(control: Control, moment: &Moment) -> Span<'static> {
    let param = moment.state.param(control);
    let range = format!("{} to {}", shortest(param.range.min), shortest(param.range.max));
    let text = match (param.kind, control) {
        (Kind::Choice(options), _) => format!("{} of {}", moment.state.value(control).x + 1.0, options.len()),
        (Kind::Numbers(_), Control::Knob(target)) => {
            let stored = moment.state.knobs().stored_in_form(target.knob);
            format!("{range}, saved {}", target.component.map_or(param.show(stored), |part| shortest(stored[part])))
        }
        (Kind::Numbers(_), _) => range,
        (Kind::Color | Kind::Switch, _) => String::new(),
    };
    span(text, QUIET)
}

pub fn about(control: Control, moment: &Moment) -> String {
    let (preset, param) = (moment.state.preset(), moment.state.param(control));
    match (control, param.kind) {
        _ if !moment.state.is_playable(control) => {
            format!(
                "Sweeps nothing. Select a node's parameter and press {} to put it here.",
                moment.key(Action::Assign)
            )
        }
        (Control::Macro(index), _) => {
            let sweeps = moment.state.knobs().macros()[index].sweeps.iter().map(|sweep| {
                let range = sweep.range.map(|[from, to]| format!(" from {} to {}", shortest(from), shortest(to)));
                preset.address(sweep.target) + &range.unwrap_or_default()
            });
            format!("Sweeps {}.", sweeps.collect::<Vec<_>>().join(", "))
        }
        _ if let Some(other) = slider::ignored_because_of(control, moment) => {
            format!("No effect with {} as it is. {}", other.replace('_', " "), param.help)
        }
        (Control::Depth(index), _) => {
            let modulation = &preset.modulations[index];
            let (amount, by) = (shortest(moment.state.knobs().amount(modulation)), &preset.nodes[modulation.by].name);
            format!(
                "Adds {amount} × {by} to {}. {} takes it off.",
                preset.address(modulation.target),
                moment.key(Action::Remove)
            )
        }
        (Control::Load(index), _) => match &moment.state.set[index].origin.path() {
            Some(path) => format!("{} From {}", param.help, path.display()),
            None => format!("{} It is built in; saving makes a copy of your own.", param.help),
        },
        (_, Kind::Choice(options)) => format!("{} One of {}.", param.help, options.join(", ")),
        _ => param.help.into(),
    }
}

/// The signals, macros and controllers that move a control.
fn connections(control: Control, moment: &Moment) -> Vec<Span<'static>> {
    let mut line = Vec::new();
    if let (Control::Knob(target), Some(live)) = (control, moment.live(control)) {
        let now: Vec<String> = moment.state.components(control).map(|part| slider::steady(live[part])).collect();
        let by = moment.modulations(target).map(|modulation| &*moment.state.preset().nodes[modulation.by].name);
        line.push(span(format!("◆ {} by {}  ", now.join(" "), by.collect::<Vec<_>>().join(", ")), SIGNAL));
    }
    for (index, found) in moment.state.knobs().macros().iter().enumerate() {
        let is_swept = found.sweeps.iter().any(|sweep| Control::Knob(sweep.target) == control);
        line.extend(is_swept.then(|| span(format!("macro {}  ", index + 1), KNOB)));
    }
    line.extend(moment.state.bindings_of(control).map(|binding| span(format!("{:#}  ", binding.source), BINDING)));
    line
}

/// All eight macros side by side, like the knobs that play them.
pub fn macro_strip(frame: &mut Frame, area: Rect, moment: &Moment) {
    let inside = style::pane(frame, area, "Macros", "", false).inner(Margin::new(1, 0));
    let cells = Layout::horizontal([Fill(1); MACRO_COUNT]).spacing(3).split(inside);
    for (index, &cell) in cells.iter().enumerate() {
        let (control, width) = (Control::Macro(index), usize::from(cell.width));
        let lines: Vec<Line> = match moment.state.knobs().macro_position(index) {
            Some(position) => vec![
                span(clip(&slider::label(Row::Control(control), moment), width), STRONG).into(),
                slider::bar(0.0, position, None, width, KNOB).into(),
                style::ends(
                    vec![span(format!("{:.0}%", position * 100.0), QUIET)],
                    vec![slider::sources(control, width.saturating_sub(5), moment)],
                    width,
                ),
            ],
            None => vec![span((index + 1).to_string(), FAINT).into(), span("┄".repeat(width), FAINT).into()],
        };
        frame.render_widget(Text::from(lines), cell);
        moment.mark(
            Rect { y: cell.y + 1, height: 1, ..cell }.intersection(cell),
            Hit::Slider(Row::Control(control), true),
        );
    }
}
