//! Where everything goes, on a tablet held sideways.

use super::widget::{Align, Color, Frame, TAB_HEIGHT, WHITE, Widget};
use crate::control::osc::Argument;
use crate::engine::{Control, Form, Master, PRESET_NAME, SYNC, State};
use crate::param::Kind;
use crate::preset::{MACRO_COUNT, NodeId};

const SIZE: [u32; 2] = [1024, 768];
const GAP: u32 = 12;
const ROW: u32 = 44;
const NAME_WIDTH: u32 = 128;
const COLUMNS: u32 = 2;
/// Room is left for a second row of tabs.
const ROWS: usize = ((SIZE[1] - 2 * TAB_HEIGHT - GAP) / ROW) as usize;
const MOST_TABS: usize = 7;
const PRESET_BUTTONS: usize = 16;

const AMBER: Color = [1.0, 0.69, 0.16, 1.0];
const BLUE: Color = [0.29, 0.53, 0.92, 1.0];
const GREEN: Color = [0.25, 0.75, 0.45, 1.0];
const RED: Color = [0.95, 0.25, 0.2, 1.0];
const GREY: Color = [0.6, 0.6, 0.66, 1.0];

pub fn layout(state: &State, nodes: &[NodeId]) -> Widget {
    let preset = state.preset();
    let card = |&node: &NodeId| {
        (preset.nodes[node].name.as_str(), preset.knobs_of(node).map(|knob| Control::Knob(knob.into())).collect())
    };
    let others = state.own_controls().filter(|control| !matches!(control, Control::Macro(_) | Control::Load(_)));
    let mut pages = pack(state, nodes.iter().map(card).chain([("master", others.collect())]));
    if pages.len() > MOST_TABS {
        let each = pages.len().div_ceil(pages.len().div_ceil(MOST_TABS).max(pages.len().isqrt()).min(MOST_TABS));
        let mut rest = pages.into_iter().peekable();
        let book = || {
            let name = format!("{} …", rest.peek()?.0.trim_end_matches(" …"));
            Some((
                name,
                vec![Widget::pager([SIZE[0], SIZE[1] - TAB_HEIGHT], rest.by_ref().take(each).collect(), "/ping")],
            ))
        };
        pages = std::iter::from_fn(book).collect();
    }
    pages.insert(0, ("Play".into(), play_page(state)));
    Widget::group("Stairwell", [0, 0, SIZE[0], SIZE[1]], vec![Widget::pager(SIZE, pages, "/ping")])
}

/// The `index`th of `count` equal cells, side by side within `frame`.
fn cell([left, top, width, height]: Frame, index: usize, count: usize) -> Frame {
    let pitch = (width + GAP) / count as u32;
    [left + index as u32 * pitch, top, pitch - GAP, height]
}

fn readout(state: &State, control: Control, form: Form, frame: Frame, size: u32, align: Align) -> Widget {
    let start =
        if let [Argument::Text(text)] = &state.reading(control, form)[..] { text.clone() } else { String::new() };
    Widget::label(&start, Some(&form.address(&state.address(control))), frame, size, align, WHITE)
}

/// A button or a fader, as suits the control.
fn handle(state: &State, control: Control, frame: Frame, color: Color) -> Widget {
    let (address, position) =
        (state.address(control), state.reading(control, Form::Position)[0].number().unwrap_or(0.0));
    let by_position = Form::Position.address(&address);
    match state.param(control).kind {
        _ if control.is_trigger() => Widget::button(&address, frame, color, None),
        Kind::Switch => Widget::button(&by_position, frame, color, Some(position > 0.5)),
        _ => Widget::fader(&by_position, frame, color, position),
    }
}

fn play_page(state: &State) -> Vec<Widget> {
    let across = |top, height| [GAP, top, SIZE[0] - 2 * GAP, height];
    let caption = |words: &str, frame| Widget::label(words, None, frame, 18, Align::Centre, WHITE);
    let mut page =
        vec![Widget::label(&state.slot().name, Some(PRESET_NAME), [GAP, GAP, 860, 44], 28, Align::Left, AMBER)];
    let sync = cell(across(GAP, 44), 7, 8);
    page.extend([Widget::button(SYNC, sync, GREY, None), caption("Sync", sync)]);

    for index in 0..MACRO_COUNT {
        let (control, at) = (Control::Macro(index), |top, height| cell(across(top, height), index, MACRO_COUNT));
        page.push(handle(state, control, at(68, 340), AMBER));
        page.push(readout(state, control, Form::Label, at(412, 32), 16, Align::Centre));
    }
    for index in 0..PRESET_BUTTONS {
        let (address, frame) =
            (Control::place_address(index), cell(across(456 + index as u32 / 8 * 76, 64), index % 8, 8));
        let name = state.set.get(index).map_or("", |slot| &slot.name);
        page.push(Widget::button(&address, frame, GREEN, None));
        page.push(Widget::label(name, Some(&Form::Label.address(&address)), frame, 16, Align::Centre, WHITE));
    }

    let bottom = |first, count: u32| {
        let [left, top, width, height] = cell(across(616, 96), first, 8);
        [left, top, count * (width + GAP) - GAP, height]
    };
    for (master, words, frame, color) in [
        (Master::Previous, "Previous", bottom(0, 1), GREEN),
        (Master::Next, "Next", bottom(1, 1), GREEN),
        (Master::Tap, "Tap", bottom(5, 1), BLUE),
        (Master::Blackout, "Blackout", bottom(6, 2), RED),
    ] {
        page.extend([handle(state, Control::Master(master), frame, color), caption(words, frame)]);
    }
    let (tempo, frame) = (Control::Master(Master::Bpm), bottom(2, 3));
    page.push(handle(state, tempo, frame, BLUE));
    page.push(Widget::label("BPM", None, inset(frame), 18, Align::Left, WHITE));
    page.push(readout(state, tempo, Form::Text, inset(frame), 28, Align::Right));
    page
}

fn inset([left, top, width, height]: Frame) -> Frame {
    [left + GAP / 2, top, width - GAP, height]
}

/// Fills columns with cards, each a heading and its rows. A card is split only if no column could hold it.
fn pack<'a>(state: &State, cards: impl Iterator<Item = (&'a str, Vec<Control>)>) -> Vec<(String, Vec<Widget>)> {
    let (mut pages, mut column, mut row): (Vec<(String, Vec<Widget>)>, u32, usize) = (Vec::new(), COLUMNS, ROWS);
    for (name, controls) in cards {
        for controls in controls.chunks(ROWS - 1) {
            if row + 1 + controls.len() > ROWS {
                (column, row) = (column + 1, 0);
            }
            match pages.last_mut() {
                Some((tab, _)) if column < COLUMNS => tab.extend((!tab.ends_with('…')).then_some(" …")),
                _ => {
                    pages.push((name.chars().take(12).collect(), Vec::new()));
                    column = 0;
                }
            }
            let line = |row: usize| {
                cell([GAP, GAP + row as u32 * ROW, SIZE[0] - 2 * GAP, ROW - GAP / 2], column as usize, COLUMNS as usize)
            };
            let (_, page) = pages.last_mut().expect("a page was begun");
            page.push(Widget::label(name, None, line(row), 20, Align::Left, AMBER));
            page.extend(
                controls.iter().zip(row + 1..).flat_map(|(&control, row)| control_row(state, control, line(row))),
            );
            row += 1 + controls.len();
        }
    }
    pages
}

/// A vector or a colour has a fader for each component.
fn control_row(state: &State, control: Control, [left, top, width, height]: Frame) -> Vec<Widget> {
    let mut row =
        vec![Widget::label(&state.label(control), None, [left, top, NAME_WIDTH, height], 14, Align::Left, GREY)];
    let all = state.with_parts(control);
    let parts = &all[usize::from(all.len() > 1)..];
    for (index, &part) in parts.iter().enumerate() {
        let frame = cell([left + NAME_WIDTH, top, width - NAME_WIDTH, height], index, parts.len());
        row.push(handle(state, part, frame, if parts.len() > 1 { [RED, GREEN, BLUE][index] } else { BLUE }));
        row.extend((!part.is_trigger()).then(|| readout(state, part, Form::Text, inset(frame), 14, Align::Right)));
    }
    row
}
