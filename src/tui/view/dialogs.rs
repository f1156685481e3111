//! What is laid over the panes: menus, prompts and questions.

use crossterm::event::{KeyCode, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::{Color, Style};
use ratatui::text::{Line, Text};
use ratatui::widgets::{Clear, Paragraph};

use super::style::{self, ACCENT, BAD, FAINT, KNOB, PLAIN, QUIET, STRONG, badge, clip, ends, fit, span, wrap};
use super::{Moment, help};
use crate::engine::Control;
use crate::preset::{MACRO_COUNT, SNAPSHOT_COUNT};
use crate::tui::app::App;
use crate::tui::commands::View;
use crate::tui::dialog::{Dialog, Question};
use crate::tui::key::Key;
use crate::tui::menus::Choice;
use crate::tui::mouse::Hit;
use crate::tui::picker::Picker;
use crate::tui::prompt::Assignment;

const QUESTION_WIDTH: u16 = 64;
const MENU_WIDTH: u16 = 72;

/// Returns whether there is one.
pub fn draw(frame: &mut Frame, area: Rect, app: &mut App, moment: &Moment) -> bool {
    let (state, view) = (moment.state, app.view());
    match (app.question(state), &mut app.dialog) {
        (Some(question), _) => ask(frame, area, &question, moment),
        (_, Some(Dialog::Help(top))) => help::draw(frame, area, top, moment),
        (_, Some(Dialog::Prompt(prompt))) => {
            let style = if prompt.is_fresh { STRONG.reversed() } else { STRONG };
            let field = open_prompt(frame, area, &prompt.title(), &prompt.help(), &prompt.refusal, moment);
            draw_field(frame, field, &prompt.field, style);
        }
        // The edit page has a place for it, under the rows.
        (_, Some(Dialog::Typing { address, field, refusal })) if view != View::Edit => {
            let help = state.lookup(address).map_or("", |control| state.param(control).help);
            let area = open_prompt(frame, area, address, help, refusal, moment);
            draw_field(frame, area, field, STRONG);
        }
        (_, Some(Dialog::Assign(assignment))) => pick_macro(frame, area, assignment, moment),
        (_, Some(Dialog::Menu(menu))) => draw_menu(frame, area, &mut menu.picker, moment),
        (_, &mut Some(Dialog::Snapshot { is_storing })) => pick_snapshot(frame, area, is_storing, moment),
        _ => return false,
    }
    true
}

/// Clears and frames the middle of `area`, and returns the room for `lines` lines.
pub fn open(frame: &mut Frame, area: Rect, title: &str, width: u16, lines: usize, moment: &Moment) -> Rect {
    // The title bar stays bright, since it says what the audience is seeing. So do the previews.
    for position in area.positions().skip(area.width.into()) {
        let cell = &mut frame.buffer_mut()[position];
        if cell.bg == Color::Reset {
            cell.set_style(FAINT.not_bold().not_dim().not_reversed());
        }
    }
    let below_title = Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area }.intersection(area);
    let area = below_title.centered(Length(width), Length(lines as u16 + 2));
    frame.render_widget(Clear, area);
    moment.mark(area, Hit::Dialog(None));
    style::pane(frame, area, title, "", true).inner(Margin::new(1, 0))
}

fn ask(frame: &mut Frame, area: Rect, question: &Question, moment: &Moment) {
    let text = wrap(&question.text, PLAIN, QUESTION_WIDTH.min(area.width).saturating_sub(4).into(), 8);
    let inside = open(frame, area, question.title, QUESTION_WIDTH, text.len() + 4, moment).inner(Margin::new(0, 1));
    let [above, mut below] = Layout::vertical([Fill(1), Length(1)]).areas(inside);
    frame.render_widget(Text::from(text), above);
    let answers = question.answers.iter().map(|&(key, label, _)| (KeyCode::Char(key), label));
    for (key, label) in answers.chain([(KeyCode::Esc, "cancel")]) {
        let area;
        let answer = Line::from(vec![
            badge(&Key(key, KeyModifiers::NONE).to_string(), ACCENT),
            span(format!(" {label}   "), PLAIN),
        ]);
        [area, below] = Layout::horizontal([Length(answer.width() as u16), Fill(1)]).areas(below);
        frame.render_widget(answer, area);
        moment.mark(area, Hit::Dialog(Some(key)));
    }
}

/// Returns the line for the text.
fn open_prompt(
    frame: &mut Frame,
    area: Rect,
    title: &str,
    help: &str,
    refusal: &Option<String>,
    moment: &Moment,
) -> Rect {
    let inside = open(frame, area, title, QUESTION_WIDTH, 6, moment);
    let [_, field, _, below] = Layout::vertical([Length(1), Length(1), Length(1), Fill(1)]).areas(inside);
    let (text, style) = refusal.as_ref().map_or((help, QUIET), |why| (why, BAD));
    frame.render_widget(Text::from(wrap(text, style, inside.width.into(), 3)), below);
    field
}

fn pick_macro(frame: &mut Frame, area: Rect, assignment: &Assignment, moment: &Moment) {
    let state = moment.state;
    let width = usize::from(QUESTION_WIDTH.min(area.width).saturating_sub(4));
    let line = |index| {
        let control = Control::Macro(index);
        let swept: Vec<String> = state.moved_by(control).into_iter().map(|knob| state.address(knob)).collect();
        let style = if swept.contains(&assignment.address) { KNOB } else { QUIET };
        let swept = if swept.is_empty() { "free".into() } else { clip(&swept.join(", "), width.saturating_sub(22)) };
        let label = span(format!(" {} ", fit(&state.label(control), 17)), PLAIN);
        Line::from(vec![badge(&(index + 1).to_string(), ACCENT), label, span(swept, style)])
    };
    let way = |word, is_chosen| if is_chosen { badge(word, ACCENT) } else { span(format!(" {word} "), QUIET) };
    let ways = vec![way("beside its other knobs", !assignment.is_alone), way("in their place", assignment.is_alone)];
    let lines: Vec<Line> = (0..MACRO_COUNT).map(line).chain([Line::default(), ways.into()]).collect();
    let inside =
        open(frame, area, &format!("Put {} on a macro", assignment.address), QUESTION_WIDTH, lines.len(), moment);
    ('1'..='8').zip(inside.rows()).for_each(|(digit, row)| moment.mark(row, Hit::Dialog(Some(KeyCode::Char(digit)))));
    frame.render_widget(Text::from(lines), inside);
}

fn draw_menu(frame: &mut Frame, area: Rect, picker: &mut Picker<Choice>, moment: &Moment) {
    let lines = picker.total().clamp(3, usize::from(area.height * 2 / 3).max(13)) + 5;
    let inside = open(frame, area, &clip_start(&picker.title, MENU_WIDTH.into()), MENU_WIDTH, lines, moment);
    let [query, _, list, help] = Layout::vertical([Length(1), Length(1), Fill(1), Length(3)]).areas(inside);
    let (width, count) = (usize::from(inside.width), picker.count());
    let [prompt, field, tally] = Layout::horizontal([Length(2), Fill(1), Length(12)]).areas(query);
    frame.render_widget(span("› ", ACCENT.bold()), prompt);
    frame.render_widget(Line::from(span(format!("{count} of {}", picker.total()), FAINT)).right_aligned(), tally);
    if picker.query.value().is_empty() {
        frame.render_widget(span("type to search", FAINT), field);
    }
    draw_field(frame, field, &picker.query, STRONG);

    let mut cursor = picker.cursor;
    let line = |index| {
        let ((mark, style), Some(item)) = (style::cursor_mark(index == picker.cursor.at, true), picker.item(index))
        else {
            return Line::default();
        };
        let note = span(clip(&item.note, width / 2), if item.note.starts_with('●') { KNOB } else { QUIET });
        ends(vec![mark, span(clip(&item.label, width.saturating_sub(note.width() + 2)), style)], vec![note], width + 1)
    };
    let list = list.outer(Margin::new(1, 0));
    let shown = style::list(frame, list, &mut cursor, count, line);
    shown.zip(list.rows()).for_each(|(index, row)| moment.mark(row, Hit::MenuItem(index)));
    picker.cursor = cursor;
    let about = picker.selected().map_or("Nothing matches.", |item| item.help);
    frame.render_widget(
        Text::from([vec![span("─".repeat(width), FAINT).into()], wrap(about, PLAIN, width, 2)].concat()),
        help,
    );
}

/// The end of a title says the most: the name of a folder, or of a parameter.
fn clip_start(text: &str, width: usize) -> String {
    let extra = (text.chars().count() + 7).saturating_sub(width);
    if extra == 0 { text.into() } else { format!("…{}", text.chars().skip(extra).collect::<String>()) }
}

fn pick_snapshot(frame: &mut Frame, area: Rect, is_storing: bool, moment: &Moment) {
    let title = if is_storing { "Store the knobs as snapshot" } else { "Recall snapshot" };
    let inside = open(frame, area, title, QUESTION_WIDTH, 4, moment).inner(Margin::new(0, 1));
    for (index, &cell) in Layout::horizontal([Fill(1); SNAPSHOT_COUNT]).split(inside).iter().enumerate() {
        let (number, is_stored) = ((index + 1).to_string(), moment.state.is_lit(Control::Recall(index)));
        let lines = [
            badge(&number, if is_stored || is_storing { ACCENT } else { FAINT }),
            if is_stored { span("stored", PLAIN) } else { span("empty", FAINT) },
        ];
        frame.render_widget(Text::from_iter(lines).centered(), cell);
        moment.mark(cell, Hit::Dialog(number.chars().next().map(KeyCode::Char)));
    }
}

/// A line of text that is being typed, scrolled to keep the cursor in view.
pub fn draw_field(frame: &mut Frame, area: Rect, field: &tui_input::Input, style: Style) {
    let scroll = field.visual_scroll(usize::from(area.width).saturating_sub(1));
    let text = Paragraph::new(span(field.value(), style)).scroll((0, scroll as u16));
    frame.render_widget(text, area);
    frame.set_cursor_position((area.x.saturating_add(field.visual_cursor().saturating_sub(scroll) as u16), area.y));
}
