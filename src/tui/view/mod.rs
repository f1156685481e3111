//! Draws the screen from a snapshot. Only what is in view is worked out, so a large preset costs no more.

mod bars;
mod dialogs;
mod help;
mod lists;
mod meters;
mod monitors;
mod params;
mod patchbay;
mod play;
mod slider;
mod style;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;
use std::sync::Arc;

pub use meters::Scope;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use super::App;
use super::commands::{Action, Pane, View};
use super::cursor::Cursor;
use super::keymap::Keymap;
use super::mouse::Hit;
use crate::engine::{Control, State};
use crate::param::Value;
use crate::preset::{Knobs, Modulation, NodeId, Target};

/// From here on there is room for a third column, and for the macros and the log below.
const WIDE: u16 = 140;
const TALL: u16 = 36;

/// A snapshot at the moment of drawing.
struct Moment<'a> {
    state: &'a State,
    now: f64,
    focus: Pane,
    keymap: Arc<Keymap>,
    live: OnceCell<(Knobs, Vec<f32>)>,
    /// Whether anything was drawn that moves by itself.
    is_moving: Cell<bool>,
    hits: RefCell<Vec<(Rect, Hit)>>,
    /// Where each of the app's monitors is, if it is in view.
    monitors: Cell<[Option<Rect>; 2]>,
}

impl Moment<'_> {
    fn modulations(&self, target: Target) -> impl Iterator<Item = &Modulation> {
        let touches = move |other: Target| {
            other.knob == target.knob && other.component.zip(target.component).is_none_or(|(a, b)| a == b)
        };
        self.state.preset().modulations_of(target.knob.node).iter().filter(move |modulation| touches(modulation.target))
    }

    fn in_motion(&self) -> &(Knobs, Vec<f32>) {
        self.is_moving.set(true);
        self.live.get_or_init(|| self.state.live_with_outputs(self.now))
    }

    /// The value with its modulation, if it has any.
    fn live(&self, control: Control) -> Option<Value> {
        let Control::Knob(target) = control else { return None };
        self.modulations(target).next()?;
        Some(self.in_motion().0.get(target.knob))
    }

    fn output(&self, signal: NodeId) -> f32 {
        self.in_motion().1[signal]
    }

    /// The short names of the controls that are bound to this one, with the way that each must go to pick it up.
    fn sources(&self, control: Control) -> String {
        let name = |index| {
            let arrow = self.state.must_rise(index).map_or("", |must_rise| if must_rise { "↑" } else { "↓" });
            format!("{arrow}{}", self.state.bindings[index].source)
        };
        self.state.bound_to(control).map(name).collect::<Vec<_>>().join(", ")
    }

    fn is_learning(&self, control: Control) -> bool {
        self.state.learning.as_ref().is_some_and(|address| self.state.lookup(address) == Some(control))
    }

    fn key(&self, action: Action) -> String {
        self.keymap.name(action)
    }

    fn mark(&self, area: Rect, hit: Hit) {
        self.hits.borrow_mut().push((area, hit));
    }

    /// Draws the frame of a pane that can have the focus, and returns the room inside it.
    fn pane(&self, frame: &mut Frame, area: Rect, pane: Pane, title: &str, note: &str) -> Rect {
        self.mark(area, Hit::Pane(pane, None));
        style::pane(frame, area, title, note, self.focus == pane)
    }

    /// Draws a pane's list, whose lines can then be clicked. Returns those that are in view.
    fn list(
        &self,
        frame: &mut Frame,
        area: Rect,
        pane: Pane,
        cursor: &mut Cursor,
        count: usize,
        line: impl Fn(usize) -> Line<'static>,
    ) -> Range<usize> {
        let shown = style::list(frame, area, cursor, count, line);
        shown.clone().zip(area.rows()).for_each(|(index, row)| self.mark(row, Hit::Pane(pane, Some(index))));
        shown
    }
}

/// Returns whether something on the screen is moving, and so should be drawn again soon.
pub fn draw(frame: &mut Frame, app: &mut App, state: &State, now: f64) -> bool {
    app.follow(state);
    let moment = Moment {
        state,
        now,
        focus: app.focus,
        keymap: app.keymap.clone(),
        live: OnceCell::new(),
        is_moving: Cell::new(false),
        hits: RefCell::default(),
        monitors: Cell::default(),
    };

    let messages = bars::messages(app, &moment, frame.area().width);
    let rows = [Length(1), Fill(1), Length(messages.len() as u16), Length(1), Length(1)];
    let [title, body, message_area, hints, status] = Layout::vertical(rows).areas(frame.area());
    bars::title(frame, title, app, &moment);
    app.shows_preview = false;
    match app.view() {
        View::Edit => edit_page(frame, body, app, &moment),
        View::Play => play::page(frame, body, app, &moment),
        View::Controllers => patchbay::page(frame, body, app, &moment),
    }
    frame.render_widget(ratatui::text::Text::from(messages), message_area);
    bars::status(frame, status, &moment);
    let is_covered = dialogs::draw(frame, Rect { height: hints.y, ..frame.area() }, app, &moment);
    bars::hints(frame, hints, app, &moment);

    app.theme.apply(frame.buffer_mut());
    for (monitor, area) in app.monitors.iter().zip(moment.monitors.get()).filter(|_| !is_covered) {
        area.into_iter().for_each(|area| monitor.draw_graphics(area, frame.buffer_mut()));
    }
    app.mouse.hits = moment.hits.into_inner();
    moment.is_moving.get()
}

fn edit_page(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) {
    let (is_wide, is_tall) = (area.width >= WIDE, area.height >= TALL);
    let [main, macros] = Layout::vertical([Fill(1), Length(if is_wide && is_tall { 5 } else { 0 })]).areas(area);
    let widths = if is_wide { [Fill(9), Fill(18), Fill(13)] } else { [Fill(1), Fill(2), Length(0)] };
    let [mut side, page, mut extra] = Layout::horizontal(widths).areas(main);

    // Without a window, the preview is the only picture there is.
    let has_no_window = matches!(moment.state.devices.gpu, Some(Err(_)));
    let wants_preview = app.wants_preview.unwrap_or(is_wide || is_tall || has_no_window);
    if wants_preview {
        let column = if is_wide { &mut extra } else { &mut side };
        let preview;
        [preview, *column] =
            Layout::vertical([Length(monitors::height(column.width, moment).min(column.height / 2)), Fill(1)])
                .areas(*column);
        let is_browsing = app.focus == Pane::Set && app.in_set.at != moment.state.playing;
        monitors::draw(frame, preview, is_browsing || moment.state.cued().is_some(), app, moment);
    }
    // In a small terminal the preview takes the set's place, until that is wanted.
    let has_set = is_wide || is_tall || !wants_preview || app.focus == Pane::Set;
    let set_height = (moment.state.set.len() as u16).saturating_add(2).min((main.height / 3).max(3));
    let [set, nodes] = Layout::vertical([Length(if has_set { set_height } else { 0 }), Fill(1)]).areas(side);
    if is_wide {
        let [rig, log] = Layout::vertical([Fill(1), Fill(u16::from(is_tall))]).areas(extra);
        lists::rig(frame, rig, moment);
        lists::log(frame, log, moment);
        params::macro_strip(frame, macros, moment);
    }
    lists::set(frame, set, app, moment);
    lists::nodes(frame, nodes, app, moment);
    params::page(frame, page, app, moment);
}
