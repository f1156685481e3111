//! `stairwell doctor`: a soundcheck. Each finding is a line, and what is wrong comes with its remedy.

mod devices;
mod timing;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::UVec2;

use super::play::{Logbook, config_folder};
use crate::engine::{Command, Engine, Habits, State};
use crate::files::{self, Problem};
use crate::tui::Preferences;

#[derive(clap::Args)]
pub struct Options {
    /// The set to check, as you would play it [default: the factory set and your own presets]
    path: Option<PathBuf>,
    /// The port for OSC
    #[arg(long, value_name = "PORT", default_value_t = 8000)]
    osc: u16,
    /// The size to time presets at [default: the display's; 320x180 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = super::parse_size)]
    size: Option<UVec2>,
    /// The folder of your rig and your own presets [default: the platform's]
    #[arg(long, value_name = "DIR")]
    config: Option<PathBuf>,
}

#[derive(Default)]
struct Findings {
    faults: usize,
}

impl Findings {
    fn say(verdict: &str, topic: &str, text: impl Display) {
        writeln!(io::stdout(), "{verdict:<5}{topic:<9}{}", files::printable(&text.to_string())).ok();
    }

    fn good(&self, topic: &str, text: impl Display) {
        Self::say("ok", topic, text);
    }

    /// The show can go on, though perhaps not as it was meant to.
    fn note(&self, topic: &str, text: impl Display, remedy: impl Display) {
        Self::say("note", topic, text);
        Self::say("", "", format_args!("→ {remedy}"));
    }

    fn fault(&mut self, topic: &str, text: impl Display, remedy: impl Display) {
        self.faults += 1;
        Self::say("FIX", topic, text);
        Self::say("", "", format_args!("→ {remedy}"));
    }
}

pub fn run(options: Options) -> Result<()> {
    let (config, mut findings) = (config_folder(options.config)?, Findings::default());
    let _noise_goes_to_the_log = Logbook::open(&config);
    let habits = Habits::read(&config).unwrap_or_else(|problem| {
        findings.fault("files", problem, "Delete it, or run the Stairwell that wrote it");
        Habits::default()
    });
    let state = read_set(options.path.as_deref(), &config, &mut findings);
    let gpu = devices::gpu(&mut findings);
    let display = devices::displays(&habits, &mut findings);
    devices::midi(state.as_ref(), &mut findings);
    devices::audio(&habits, state.as_ref(), &mut findings);
    devices::ports(options.osc, &mut findings);
    devices::ffmpeg(&findings);
    if let (Some(gpu), Some(state)) = (gpu, state) {
        let usual = if gpu.is_software() { UVec2::new(320, 180) } else { display.unwrap_or(UVec2::new(1920, 1080)) };
        timing::presets(&gpu, &state, options.size.unwrap_or(usual), &mut findings);
    }
    ensure!(findings.faults == 0, "{} to fix", findings.faults);
    Ok(())
}

/// Reads everything just as playing would.
fn read_set(path: Option<&Path>, config: &Path, findings: &mut Findings) -> Option<State> {
    match tempfile::tempfile_in(config)
        .and_then(|mut file| file.write_all(&[0; 1 << 16]).and_then(|()| file.sync_all()))
    {
        Ok(()) => findings.good("files", format_args!("{} can be written", config.display())),
        Err(error) => findings.fault(
            "files",
            format_args!("{} cannot be written: {error}", config.display()),
            "Free some room, or choose another folder with --config",
        ),
    }
    let mut broken = |problem: &Problem| findings.fault("files", problem, "Mend it, or put it back");
    Preferences::in_config(config).inspect_err(&mut broken).ok();
    let (mut engine, mut disk) = Engine::start(path, config).inspect_err(&mut broken).ok()?;
    while disk.is_behind() {
        disk.look().into_iter().for_each(|news| engine.handle(Command::Disk(news), 0.0));
    }
    let state = engine.state();
    let of_presets =
        state.set.iter().flat_map(|slot| slot.problem.iter().chain(slot.unread().map(|(_, problem)| problem)));
    [&state.set_problem, &state.rig_problem, &state.profile_problem]
        .into_iter()
        .flatten()
        .chain(of_presets)
        .for_each(broken);
    let sound = state.set.iter().filter(|slot| slot.problems().next().is_none()).count();
    findings.good(
        "files",
        format_args!(
            "{sound} of {} presets read with all their files, and {} bindings",
            state.set.len(),
            state.rig.bindings.len()
        ),
    );
    Some(state.clone())
}
