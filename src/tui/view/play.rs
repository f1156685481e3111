//! The play page: the set, the previews, the stage's controls, the macros, the snapshots and the meters.

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::{Line, Text};

use super::slider::{self, Columns};
use super::style::{ACCENT, FAINT, GOOD, KNOB, PLAIN, QUIET, SIGNAL, STRONG, clip, span};
use super::{Moment, TALL, WIDE, lists, meters, monitors};
use crate::engine::{Control, Master};
use crate::preset::{MACRO_COUNT, SNAPSHOT_COUNT};
use crate::tui::app::App;
use crate::tui::commands::{Action, Pane};
use crate::tui::mouse::Hit;
use crate::tui::pages::{Row, STAGE};

pub fn page(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) {
    let wants_preview = app.wants_preview.unwrap_or(true);
    let (set, stage, macros, snapshots, sound);
    if area.width >= WIDE && area.height >= TALL {
        let [main, side] = Layout::horizontal([Fill(1), Length(48)]).areas(area);
        let wanted = (moment.state.set.len() as u16).saturating_add(2).clamp(6, side.height / 3);
        let log = Length(side.height.saturating_sub(wanted + STAGE.len() as u16 + 13));
        let log_area;
        [set, stage, log_area, sound] = Layout::vertical([Length(wanted), Fill(1), log, Length(11)]).areas(side);
        if log_area.height > 2 {
            lists::log(frame, log_area, moment);
        }
        let height = if wants_preview { monitors::height(main.width / 2, moment).min(main.height / 2) } else { 0 };
        let (previews, below, frames);
        [previews, macros, below] = Layout::vertical([Length(height), Fill(1), Length(5)]).areas(main);
        [snapshots, frames] = Layout::horizontal([Fill(2), Fill(1)]).areas(below);
        meters::frames(frame, frames, moment);
        for (area, is_ahead) in
            Layout::horizontal([Fill(1); 2]).split(previews).iter().zip([false, true]).filter(|_| wants_preview)
        {
            monitors::draw(frame, *area, is_ahead, app, moment);
        }
    } else {
        let (top, bottom, preview);
        [top, macros, bottom] = Layout::vertical([Fill(9), Fill(8), Length(3)]).areas(area);
        [set, preview, stage] =
            Layout::horizontal([Fill(20), Fill(26 * u16::from(wants_preview)), Fill(34)]).areas(top);
        [snapshots, sound] = Layout::horizontal([Fill(46), Fill(34)]).areas(bottom);
        if wants_preview {
            let is_browsing = app.focus == Pane::Set && app.in_set.at != moment.state.playing;
            monitors::draw(frame, preview, is_browsing || moment.state.cued().is_some(), app, moment);
        }
    }
    lists::set(frame, set, app, moment);
    draw_stage(frame, stage, app, moment);
    faders(frame, macros, app, moment);
    draw_snapshots(frame, snapshots, app, moment);
    meters::tempo_and_sound(frame, sound, moment);
}

fn draw_stage(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) {
    let inside = moment.pane(frame, area, Pane::Stage, "Stage", "");
    let rows = STAGE.map(|master| Row::Control(Control::Master(master)));
    let (columns, at, has_focus) =
        (Columns::new(&rows, inside.width.into(), moment), app.in_stage.at, app.focus == Pane::Stage);
    let line = |index: usize| slider::row(rows[index], columns, index == at && has_focus, has_focus, app.tint, moment);
    let shown = moment.list(frame, inside, Pane::Stage, &mut app.in_stage, rows.len(), line);
    rows[shown].iter().zip(inside.rows()).for_each(|(&row, area)| columns.mark(row, area, moment));
}

/// All eight side by side and upright, like the faders that play them.
fn faders(frame: &mut Frame, area: Rect, app: &App, moment: &Moment) {
    let (state, has_focus) = (moment.state, app.focus == Pane::Macros);
    let inside = moment.pane(frame, area, Pane::Macros, "Macros", "");
    for (index, &cell) in Layout::horizontal([Fill(1); MACRO_COUNT]).split(inside).iter().enumerate() {
        let (control, width) = (Control::Macro(index), usize::from(cell.width).saturating_sub(1));
        let (position, is_selected) = (state.knobs().macro_position(index), has_focus && index == app.in_macros.at);
        let is_roomy = cell.height > 9;
        let rows = [Length(is_roomy.into()), Fill(1), Length(1), Length(1), Length(is_roomy.into())];
        let [_, track, label, reading, bound] = Layout::vertical(rows).areas(cell);
        moment.mark(cell, Hit::Pane(Pane::Macros, Some(index)));

        let (thickness, height) = (usize::from(inside.width / MACRO_COUNT as u16 / 2) | 1, usize::from(track.height));
        let line = |row| match position.map(|position| meters::rising(position, row, height)) {
            Some(" ") => span("│", FAINT),
            Some(block) => span(block.repeat(thickness), if is_selected { ACCENT } else { KNOB }),
            None => span("┊", FAINT),
        };
        frame.render_widget((0..height).rev().map(line).collect::<Text>().centered(), track);
        let name = position.map_or((index + 1).to_string(), |_| state.label(control));
        // A macro that is named after its knob is better known by the parameter than by the node.
        let name = clip(name.split_once('/').filter(|_| name.len() > width).map_or(&name, |(_, param)| param), width);
        let name = if span(&name, PLAIN).width() + 2 <= width { format!(" {name} ") } else { name };
        let style = if is_selected { ACCENT.bold().reversed() } else { position.map_or(FAINT, |_| STRONG) };
        frame.render_widget(Line::from(span(name, style)).centered(), label);
        let Some(position) = position else { continue };
        moment.mark(track, Hit::Slider(Row::Control(control), false));
        // Where there is one line, a fader that has yet to pick the value up matters more than the value.
        let sources = slider::sources(control, width, moment);
        let is_urgent = !is_roomy && (moment.is_learning(control) || sources.content.contains(['↑', '↓']));
        let value = if is_urgent { sources.clone() } else { span(format!("{:.0}%", position * 100.0), QUIET) };
        frame.render_widget(Line::from(value).centered(), reading);
        frame.render_widget(Line::from(sources).centered(), bound);
    }
}

fn draw_snapshots(frame: &mut Frame, area: Rect, app: &App, moment: &Moment) {
    let (state, has_focus) = (moment.state, app.focus == Pane::Snapshots);
    let is_empty = state.preset().snapshots.iter().all(Option::is_none);
    let store = moment.key(Action::Snapshot { is_storing: true });
    let note = if is_empty { format!("{store} stores one") } else { "1-8 recall".into() };
    let inside = moment.pane(frame, area, Pane::Snapshots, "Snapshots", &note).inner(Margin::new(1, 0));
    let [slots, _, below] = Layout::vertical([Length(1), Fill(1), Length((inside.height > 1).into())]).areas(inside);
    let goal =
        state.snapshots.flight.as_ref().and_then(|flight| flight.goal).or(state.snapshots.due.map(|(index, _)| index));
    for (index, &cell) in Layout::horizontal([Length(slots.width / SNAPSHOT_COUNT as u16); SNAPSHOT_COUNT])
        .split(slots)
        .iter()
        .enumerate()
    {
        let (sign, style) = match state.is_lit(Control::Recall(index)) {
            _ if goal == Some(index) => ("◐", SIGNAL.bold()),
            true if state.knobs().is_at_snapshot(index) => ("●", GOOD.bold()),
            true => ("○", PLAIN),
            false => ("·", FAINT),
        };
        let style = if has_focus && index == app.in_snapshots.at { ACCENT.bold().reversed() } else { style };
        let bound = slider::sources(Control::Recall(index), usize::from(cell.width).saturating_sub(6), moment);
        frame.render_widget(Line::from(vec![span(format!(" {} {sign} ", index + 1), style), bound]).centered(), cell);
        moment.mark(cell, Hit::Pane(Pane::Snapshots, Some(index)));
    }

    let [left, track, right] = Layout::horizontal([Length(3), Fill(1), Length(3)]).areas(below);
    for (end, area) in [(Master::FaderA, left), (Master::FaderB, right)] {
        frame.render_widget(span(format!(" {} ", state.masters.get(end)), STRONG), area);
    }
    let fader = slider::bar(0.0, state.masters.get(Master::Fader), None, track.width.into(), KNOB);
    frame.render_widget(Line::from(fader), track);
    moment.mark(track, Hit::Slider(Row::Control(Control::Master(Master::Fader)), true));
}
