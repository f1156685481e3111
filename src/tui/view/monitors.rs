//! The preview panes.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Text;

use super::Moment;
use super::style::{self, BAD, QUIET, wrap};
use crate::tui::app::App;
use crate::tui::commands::Pane;

fn aspect(moment: &Moment) -> f32 {
    moment.state.devices.aspect.unwrap_or(16.0 / 9.0)
}

/// The height that suits a pane of this width, for cells twice as tall as wide.
pub fn height(width: u16, moment: &Moment) -> u16 {
    (f32::from(width.saturating_sub(2)) / aspect(moment) / 2.0).round().min(200.0) as u16 + 2
}

/// Shows the playing preset, or else the one under the cursor in the set, the cued one or the next.
pub fn draw(frame: &mut Frame, area: Rect, is_ahead: bool, app: &mut App, moment: &Moment) {
    let state = moment.state;
    let browsed = Some(app.in_set.at).filter(|&at| app.focus == Pane::Set && at != state.playing);
    let index = if is_ahead { browsed.or(state.upcoming()) } else { Some(state.playing) };
    let title = match index {
        _ if !is_ahead => "Playing",
        Some(_) if index == state.cued() => "Cued",
        Some(_) if index == browsed => "Preview",
        _ => "Next",
    };
    let inside = style::pane(frame, area, title, index.map_or("", |index| &state.set[index].name), false);
    app.shows_preview = true;
    let Some(monitor) = app.monitors.get_mut(usize::from(is_ahead)) else { return };
    let picture = monitor.fit(inside, aspect(moment));
    let (excuse, style) = match index.map(|index| (index, &state.set[index])) {
        None => ("There is no other preset.", QUIET),
        Some((_, slot)) if slot.scene.is_none() => {
            (if slot.problem.is_some() { "It cannot be read." } else { "Reading…" }, QUIET)
        }
        Some((index, _)) => match monitor.order(picture, || state.shot_of(index, moment.now)) {
            Some(fault) => (fault, BAD),
            None => {
                let mut areas = moment.monitors.get();
                areas[usize::from(is_ahead)] = Some(picture);
                moment.monitors.set(areas);
                return monitor.draw_cells(picture, frame.buffer_mut());
            }
        },
    };
    frame.render_widget(Text::from(wrap(excuse, style, inside.width.into(), inside.height.into())), inside);
}
