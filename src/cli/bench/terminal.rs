//! Times the terminal's own loop, from a key to the last byte of the screen that shows what it did,
//! with the real engine and threads. The bytes go nowhere, and no preview is drawn.

use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use cpu_time::ProcessTime;
use crossbeam_channel::{Receiver, Sender, bounded, never};
use crossterm::event::KeyCode;
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Rect;
use ratatui::{Terminal, TerminalOptions, Viewport};
use serde_json::json;

use super::spread;
use crate::engine::{Command, Edits, Engine, Running};
use crate::tui::{self, App, Input, Inputs};

const SCREEN: Rect = Rect::new(0, 0, 200, 60);
const PRESSES: usize = 200;
/// After a key the terminal waits a frame for the next one, and draws for nothing else. A key within
/// that time is so the only cause of the next screen.
const PAUSE: Duration = Duration::from_millis(10);
const WATCHED: Duration = Duration::from_secs(5);

/// Each case's keys that are timed, and those that then go back to where they began.
const CASES: [(&str, &str, &str); 4] = [
    ("move a value", "lh", ""),
    ("change node", "][", ""),
    ("find a parameter", "/cen\x1b", ""),
    ("edit the graph", "o", "u"),
];

struct Player {
    keys: Sender<Input>,
    drawn: Receiver<Instant>,
}

impl Player {
    fn press(&self, key: char) -> Result<Duration> {
        thread::sleep(PAUSE);
        self.drawn.try_iter().for_each(drop);
        let pressed = Instant::now();
        self.keys.send(Input::Key(if key == '\x1b' { KeyCode::Esc } else { KeyCode::Char(key) }.into()))?;
        Ok(self.drawn.recv()? - pressed)
    }

    /// The share of a core that the whole process takes while it is left alone.
    fn load(&self) -> f64 {
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        thread::sleep(WATCHED);
        (cpu.elapsed().as_secs_f64() / wall.elapsed().as_secs_f64() * 1e4).round() / 100.0
    }
}

pub fn run(presets: &[PathBuf], as_json: bool) -> Result<()> {
    spread::print_heading(as_json)?;
    presets.iter().try_for_each(|preset| time(preset, as_json))
}

fn time(preset: &Path, as_json: bool) -> Result<()> {
    let config = tempfile::tempdir()?;
    let (engine, disk) = Engine::start(Some(preset), config.path())?;
    let running = Running::start_with(engine, disk, 0, false)?;
    let (link, changes) = (running.link.clone(), running.changes.clone());
    let ((keys, receiver), (has_drawn, drawn)) = (bounded(1), bounded(1));
    let inputs = Inputs { sender: keys.clone(), receiver };
    let terminal = thread::spawn(move || {
        let options = TerminalOptions { viewport: Viewport::Fixed(SCREEN) };
        let mut screen = Terminal::with_options(CrosstermBackend::new(BufWriter::new(io::sink())), options)?;
        tui::attend(&link, [&changes, &never()], &inputs, App::new(&link.state()), |paint| {
            screen.draw(paint)?;
            has_drawn.try_send(Instant::now()).ok();
            Ok(())
        })
    });

    let (player, name) = (Player { keys, drawn }, preset.file_stem().unwrap_or_default().display());
    player.drawn.recv().context("the terminal did not start")?;
    for (case, keys, back) in CASES {
        let mut times = Vec::new();
        while times.len() < PRESSES {
            times.extend(keys.chars().map(|key| player.press(key)).collect::<Result<Vec<_>>>()?);
            back.chars().try_for_each(|key| player.press(key).map(drop))?;
        }
        spread::print(&format!("{name}: {case}"), times, json!({}), as_json)?;
    }
    let on_edit_page = player.load();
    let times = vec![player.press('P')?];
    let facts = json!({ "percent_of_a_core_at_rest": player.load(), "on_the_edit_page": on_edit_page });
    spread::print(&format!("{name}: open the play page"), times, facts, as_json)?;

    running.link.send(Command::Quit(Edits::Discard));
    running.join().map_err(|_| anyhow!("the engine failed"))?;
    Ok(terminal.join().map_err(|_| anyhow!("the terminal failed"))??)
}
