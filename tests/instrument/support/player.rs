//! Someone at the terminal, with the engine on the desk behind it.

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::{Buffer, Cell};
use stairwell::tui::{self, App, Input};

use super::desk::Desk;
use super::{BALL, TEMPLE};

pub struct Player {
    pub desk: Desk,
    pub app: App,
    /// Otherwise the disk has done its jobs before the next key.
    pub is_disk_slow: bool,
}

impl Player {
    pub fn at(desk: Desk) -> Self {
        Self { app: App::new(desk.state()), desk, is_disk_slow: false }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::at(Desk::with(files))
    }

    pub fn two_presets() -> Self {
        Self::with(&[("set/a.toml", TEMPLE), ("set/b.toml", BALL)])
    }

    pub fn input(&mut self, input: Input) {
        if let Some(command) = self.app.take(input, self.desk.state()) {
            self.desk.send(command);
            if !self.is_disk_slow {
                self.desk.settle();
            }
        }
    }

    pub fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '\x1b' => KeyCode::Esc,
                '\x08' => KeyCode::Backspace,
                letter => KeyCode::Char(letter),
            };
            self.input(Input::Key(code.into()));
        }
    }

    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) {
        self.input(Input::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }));
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) {
        let (x, y) = self.find(text);
        self.mouse(MouseEventKind::Down(MouseButton::Left), x, y);
        self.mouse(MouseEventKind::Up(MouseButton::Left), x, y);
    }

    /// The screen, and whether it asks to be drawn again.
    pub fn screen(&mut self, width: u16, height: u16) -> (Buffer, bool) {
        let (mut terminal, mut is_moving) = (Terminal::new(TestBackend::new(width, height)).unwrap(), false);
        terminal.draw(|frame| is_moving = tui::draw(frame, &mut self.app, self.desk.state(), self.desk.now)).unwrap();
        (terminal.backend().buffer().clone(), is_moving)
    }

    pub fn draw(&mut self, width: u16, height: u16) -> (String, bool) {
        let (screen, is_moving) = self.screen(width, height);
        let rows = screen.content.chunks(width.max(1).into());
        (rows.flat_map(|row| row.iter().map(Cell::symbol).chain(["\n"])).collect(), is_moving)
    }

    /// The column and the row at which a text first starts.
    #[track_caller]
    pub fn find(&mut self, text: &str) -> (u16, u16) {
        let screen = self.draw(80, 24).0;
        let at = |(y, line): (u16, &str)| Some((line[..line.find(text)?].chars().count() as u16, y));
        let Some(found) = (0..).zip(screen.lines()).find_map(at) else { panic!("no {text:?} in\n{screen}") };
        found
    }

    #[track_caller]
    pub fn cell(&mut self, text: &str) -> Cell {
        let at = self.find(text);
        self.screen(80, 24).0[at].clone()
    }

    #[track_caller]
    pub fn sees(&mut self, texts: &[&str]) {
        for text in texts {
            self.find(text);
        }
    }
}
