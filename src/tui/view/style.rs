//! The look: the terminal's own sixteen colours, so that its theme holds; frames; and text cut to fit.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::files;
use crate::tui::cursor::Cursor;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().fg(Color::DarkGray);
pub const QUIET: Style = Style::new().dim();
pub const ACCENT: Style = Style::new().fg(Color::Yellow);
pub const KNOB: Style = Style::new().fg(Color::LightBlue);
pub const SIGNAL: Style = Style::new().fg(Color::Magenta);
pub const BINDING: Style = Style::new().fg(Color::Cyan);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);

/// Every piece of text from outside comes through here or through [`wrap`], which disarm control codes.
pub fn span(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(files::printable(text.as_ref()), style)
}

pub fn badge(text: &str, style: Style) -> Span<'static> {
    span(format!(" {text} "), style.reversed().bold())
}

/// The longest start of `text` that fits, and the rest.
fn split_at_width(text: &str, width: usize) -> (&str, &str) {
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(1);
        used > width
    });
    text.split_at(end.map_or(text.len(), |(at, _)| at))
}

/// At most `width` columns, with an ellipsis if that is not all.
pub fn clip(text: &str, width: usize) -> String {
    match (split_at_width(text, width), width) {
        ((all, ""), _) => all.into(),
        (_, 0) => String::new(),
        _ => format!("{}…", split_at_width(text, width - 1).0),
    }
}

/// Exactly `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    let clipped = files::printable(&clip(text, width));
    let padding = width.saturating_sub(clipped.width());
    clipped + &" ".repeat(padding)
}

/// Breaks between words where it can. The last of `most` lines is clipped.
pub fn wrap(text: &str, style: Style, width: usize, most: usize) -> Vec<Line<'static>> {
    let (mut lines, mut rest) = (Vec::new(), text);
    while !rest.is_empty() && lines.len() < most {
        let (head, tail) = split_at_width(rest, width);
        if tail.is_empty() || lines.len() + 1 == most {
            lines.push(span(clip(rest, width), style).into());
            break;
        }
        let end = if tail.starts_with(' ') { head.len() } else { head.rfind(' ').unwrap_or(head.len()) };
        lines.push(span(&rest[..end], style).into());
        rest = rest[end..].trim_start();
    }
    lines
}

/// `left` and `right` at the two ends of `width` columns. `right` gives way if there is no room for both.
pub fn ends(mut left: Vec<Span<'static>>, right: Vec<Span<'static>>, width: usize) -> Line<'static> {
    let used: usize = left.iter().chain(&right).map(Span::width).sum();
    if used < width {
        left.push(Span::raw(" ".repeat(width - used)));
        left.extend(right);
    }
    left.into()
}

/// Draws a frame, and returns the room inside it.
pub fn pane(frame: &mut Frame, area: Rect, title: &str, note: &str, has_focus: bool) -> Rect {
    let (edge, heading) = if has_focus { (ACCENT, ACCENT.bold()) } else { (FAINT, STRONG.fg(Color::Reset)) };
    let room = usize::from(area.width.saturating_sub(6));
    let title = clip(title, room);
    let mut block = Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(edge)
        .title(vec![span("─", edge), span(format!(" {title} "), heading)]);
    if !note.is_empty() && title.width() + note.width() + 3 <= room {
        let note = span(format!(" {note} "), QUIET.fg(Color::Reset));
        block = block.title(Line::from(vec![note, span("─", edge)]).right_aligned());
    }
    let inside = block.inner(area);
    frame.render_widget(block, area);
    inside
}

/// Draws the lines of a list that are in view around the cursor, with a thumb on the frame if some are not.
pub fn list(
    frame: &mut Frame,
    area: Rect,
    cursor: &mut Cursor,
    count: usize,
    line: impl Fn(usize) -> Line<'static>,
) -> Range<usize> {
    let height = usize::from(area.height);
    let shown = cursor.scroll(count, height);
    frame.render_widget(shown.clone().map(line).collect::<ratatui::text::Text>(), area);
    if count > height && height > 0 {
        let length = (height * height / count).max(1);
        let start = (shown.start * (height - length)).div_ceil(count - height);
        for row in start..start + length {
            if let Some(cell) = frame.buffer_mut().cell_mut((area.right(), area.y + row as u16)) {
                cell.set_symbol("┃");
            }
        }
    }
    shown
}

/// The bar at the start of a line, and the style of the name after it.
pub fn cursor_mark(is_selected: bool, has_focus: bool) -> (Span<'static>, Style) {
    match (is_selected, has_focus) {
        (true, true) => (span("▌", ACCENT), ACCENT.bold()),
        (true, false) => (span("▌", FAINT), STRONG),
        (false, _) => (span(" ", PLAIN), PLAIN),
    }
}
