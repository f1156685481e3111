//! The terminal's modes, and what it can show. ratatui's own set-up would drop the modes at a panic
//! on any thread, with the instrument still playing; here they last exactly as long as the [`Screen`].

use std::io;
use std::time::Duration;

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};
use ratatui_image::picker::cap_parser::QueryStdioOptions;
use ratatui_image::picker::{Capability, Picker, ProtocolType};

use super::outlet::{Outlet, Page};
use super::{Depth, Preferences, Theme};

/// Terminals answer at once. This is for those that never do, and is long enough for a slow link.
const PATIENCE_MS: i32 = 700;
/// How long keys wait for the terminal to take a frame, and quitting for it to take the last.
const FRAME_PATIENCE: Duration = Duration::from_millis(10);
const LAST_PATIENCE: Duration = Duration::from_secs(2);

pub struct Screen {
    terminal: Terminal<CrosstermBackend<Page>>,
    outlet: Outlet,
    pub picker: Picker,
    pub theme: Theme,
}

impl Screen {
    /// Nothing else may be reading keys yet, as the terminal's answers come among them.
    pub fn enter(preferences: &Preferences) -> io::Result<Self> {
        let outlet = Outlet::new()?;
        let terminal = Terminal::new(CrosstermBackend::new(outlet.page.clone()))?;
        let mut screen = Self { terminal, outlet, picker: Picker::halfblocks(), theme: Theme::default() };
        terminal::enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen)?;

        let query =
            QueryStdioOptions { timeout_ms: PATIENCE_MS, terminal_background_color_osc: true, ..Default::default() };
        if let Ok(picker) = Picker::from_query_stdio_with_options(query) {
            screen.picker = picker;
        }
        let depth = Depth::of_this_terminal();
        if !preferences.has_graphics || depth == Depth::None {
            screen.picker.set_protocol_type(ProtocolType::Halfblocks);
        }
        let is_pale = |found: &Capability| matches!(*found, Capability::Background(_, green, _) if green > 127);
        let is_light = preferences.is_light.unwrap_or_else(|| screen.picker.capabilities().iter().any(is_pale));
        screen.theme = Theme { depth, is_light };

        // A terminal may have printed a question that it did not understand.
        execute!(io::stdout(), terminal::Clear(terminal::ClearType::All))?;
        // Older Windows consoles lack it.
        execute!(io::stdout(), EnableBracketedPaste).ok();
        if preferences.has_mouse {
            execute!(io::stdout(), EnableMouseCapture)?;
        }
        Ok(screen)
    }

    /// Does nothing while the terminal has not taken the last frame.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if self.outlet.is_clear_within(Duration::ZERO)? {
            self.terminal.draw(paint)?;
            self.outlet.send();
            self.outlet.is_clear_within(FRAME_PATIENCE)?;
        }
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let page = &mut self.outlet.page;
        execute!(page, DisableMouseCapture).ok();
        execute!(page, DisableBracketedPaste).ok();
        execute!(page, LeaveAlternateScreen, cursor::Show).ok();
        self.outlet.send();
        self.outlet.is_clear_within(LAST_PATIENCE).ok();
        terminal::disable_raw_mode().ok();
    }
}
