//! Times the way from a controller to the snapshot that the next frame is drawn from, with the real
//! sockets, threads and terminal code. It uses no GPU, and nothing leaves loopback.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, Result, anyhow};
use crossbeam_channel::Receiver;
use crossterm::event::KeyCode;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use serde_json::{Value, json};

use super::spread;
use crate::control::midi;
use crate::control::osc::{Argument, Message};
use crate::engine::{Command, Edits, Engine, Link, Running, State};
use crate::tui::{self, App, Input};

const NODE_COUNTS: [usize; 2] = [5, 700];
const FLOOD_PER_SECOND: u64 = 100_000;
/// Long enough for every thread to fall asleep, as they do between a hand's messages.
const PAUSE: Duration = Duration::from_millis(1);
const SAMPLES_PER_SECOND: u64 = 300;
const KEY_PERIOD: Duration = Duration::from_millis(33);
const PATIENCE: Duration = Duration::from_secs(20);

struct Stage {
    link: Link,
    changes: Receiver<()>,
    /// It also takes the feedback, which it never reads.
    socket: UdpSocket,
    spheres: usize,
    seconds: u64,
}

/// Prints a line for each case. Fails if a value came out wrong.
pub fn run(seconds: u64, as_json: bool) -> Result<()> {
    spread::print_heading(as_json)?;
    for nodes in NODE_COUNTS {
        let (folder, socket) = (tempfile::tempdir()?, UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?);
        let binding = "{ target = '/s0/radius', cc = 1, range = [0, 1], takeover = 'jump' }";
        let rig = format!("bind = [{binding}]\nnetwork.feedback = {}", socket.local_addr()?.port());
        fs::write(folder.path().join("rig.toml"), rig)?;
        fs::write(folder.path().join("spheres.toml"), preset(nodes - 1))?;
        let (engine, disk) = Engine::start(Some(&folder.path().join("spheres.toml")), folder.path())?;
        let running = Running::start_with(engine, disk, 0, false)?;
        let stage =
            Stage { link: running.link.clone(), changes: running.changes.clone(), socket, spheres: nodes - 1, seconds };
        stage.until("the OSC port to open", |state| state.devices.osc_port.is_some())?;
        stage.socket.connect((Ipv4Addr::LOCALHOST, stage.link.state().devices.osc_port.unwrap_or_default()))?;

        let print = |case: &str, times, facts| spread::print(&format!("{case}, {nodes} nodes"), times, facts, as_json);
        print(
            "OSC to snapshot",
            stage.latency(|number| Ok(stage.socket.send(&radius(0, number.into())).map(drop)?))?,
            json!({}),
        )?;
        let knob = |number| {
            stage.link.send_midi(midi::Message::new(&"bench".into(), &[0xb0, 1, number]).context("three bytes fit")?);
            Ok(())
        };
        print("MIDI to snapshot", stage.latency(knob)?, json!({}))?;
        let (times, facts) = stage.flood()?;
        print("key in a flood", times, facts)?;
        stage.link.send(Command::Quit(Edits::Discard));
        running.join().map_err(|_| anyhow!("the engine failed"))?;
    }
    Ok(())
}

fn preset(spheres: usize) -> String {
    let inputs: Vec<String> = (0..spheres).map(|index| format!("'s{index}'")).collect();
    let nodes: String = (0..spheres).map(|index| format!("[nodes.s{index}]\nop = 'sphere'\n")).collect();
    format!("draw = ['all']\n[nodes.all]\nop = 'stair_combine'\ninputs = [{}]\n{nodes}", inputs.join(", "))
}

fn radius(sphere: usize, number: f32) -> Vec<u8> {
    Message { address: format!("/s{sphere}/radius"), arguments: vec![Argument::Number(number)] }.encode()
}

fn radius_in(state: &State, sphere: usize) -> Option<f32> {
    state.lookup(&format!("/s{sphere}/radius")).map(|control| state.number(control))
}

impl Stage {
    /// It sleeps until the engine says that something has changed, so times include one more wake-up than a frame needs.
    fn until(&self, what: &str, is_so: impl Fn(&State) -> bool) -> Result<()> {
        let start = Instant::now();
        while !is_so(&self.link.state()) {
            self.changes.recv_deadline(start + PATIENCE).with_context(|| format!("gave up waiting for {what}"))?;
        }
        Ok(())
    }

    fn latency(&self, send: impl Fn(u8) -> Result<()>) -> Result<Vec<Duration>> {
        let sample = |index: u64| {
            thread::sleep(PAUSE);
            let (before, start) = (radius_in(&self.link.state(), 0), Instant::now());
            send(2 + (index % 97) as u8)?;
            self.until("a value", |state| radius_in(state, 0) != before)?;
            Ok(start.elapsed())
        };
        (0..self.seconds * SAMPLES_PER_SECOND).map(sample).collect()
    }

    /// Floods every sphere's radius in turn, while a key is pressed and the screen drawn thirty times a second.
    fn flood(&self) -> Result<(Vec<Duration>, Value)> {
        let (total, heard_before) = (self.seconds * FLOOD_PER_SECOND, self.link.state().messages_heard);
        let sent = |count: u64| ((count % self.spheres as u64) as usize, (count % 9973) as f32 / 1000.0);
        let (mut app, mut screen) = (App::new(&self.link.state()), Terminal::new(TestBackend::new(200, 60))?);
        let (start, mut times, mut memory) = (Instant::now(), Vec::new(), Vec::new());
        let took = thread::scope(|scope| {
            let sender = scope.spawn(|| {
                for count in 0..total {
                    if count % 100 == 0 {
                        thread::sleep(
                            Duration::from_micros(count * 1_000_000 / FLOOD_PER_SECOND).saturating_sub(start.elapsed()),
                        );
                    }
                    let (sphere, number) = sent(count);
                    self.socket.send(&radius(sphere, number))?;
                }
                io::Result::Ok(start.elapsed())
            });
            for key in ['l', 'h'].into_iter().cycle().take_while(|_| !sender.is_finished()) {
                let pressed = Instant::now();
                tui::act(&mut app, &self.link, Input::Key(KeyCode::Char(key).into()));
                screen.draw(|frame| _ = tui::draw(frame, &mut app, &self.link.state(), self.link.now()))?;
                times.push(pressed.elapsed());
                memory.extend(crate::cli::memory::resident());
                thread::sleep(KEY_PERIOD);
            }
            anyhow::Ok(sender.join().map_err(|_| anyhow!("the sender failed"))??)
        })?;
        let last_values = (total - self.spheres as u64..total).map(sent);
        self.until("the right final values", |state| {
            last_values.clone().all(|(sphere, number)| radius_in(state, sphere) == Some(number))
        })?;
        let facts = json!({
            "messages_per_second": (total as f64 / took.as_secs_f64()).round(),
            "lost": total - (self.link.state().messages_heard - heard_before),
            "early_memory_kb": memory.get(memory.len() / 10),
            "final_memory_kb": memory.last(),
        });
        Ok((times, facts))
    }
}
