//! Times what a performer waits for, beyond the kernels: starting, loading, editing and cutting.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use glam::UVec2;
use serde_json::{Value, json};

use super::{spread, standard};
use crate::cli::memory;
use crate::cli::scene::Scene;
use crate::ops::OPS;
use crate::plan::{Assets, Motion, Shot};
use crate::preset::{Edit, Knobs, ParsedAhead, Preset, factory};
use crate::render::{Gpu, Manner, Mixer, Recorder, Renderer};

const RUNS: usize = 9;
const CPU_FRAMES: usize = 200;
/// Long enough for the next preset to be made ready, on a GPU that has never compiled it.
const REHEARSAL: Duration = Duration::from_secs(4);
const FRAME_BARS: f64 = 1.0 / 120.0;

type Timed = (Vec<Duration>, Value);

/// Prints a line for each case. Call it before anything else has used the GPU, for the memory's sake.
pub fn run(gpu: &Gpu, size: UVec2, as_json: bool) -> Result<()> {
    spread::print_heading(as_json)?;
    let print = |case: &str, (times, facts): Timed| spread::print(case, times, facts, as_json);
    let (first, second) = (Scene::open(factory::SET[0].0.as_ref())?, Scene::open(factory::SET[1].0.as_ref())?);
    let large = standard::scene("large")?;
    print("play a factory preset", play(gpu, &first, &second, size)?)?;
    print("start to first frame", start(size)?)?;
    for samples in [1, 16] {
        print(&format!("render a frame of {samples} samples"), film(gpu, &first, size, samples)?)?;
    }
    for copies in [1, 10] {
        let (text, nodes) = (multiplied(standard::LARGE, copies), copies * large.knobs.preset().nodes.len());
        let load = || Ok(Preset::parse(Path::new("large.toml"), text.clone()).map(drop)?);
        print(&format!("load and check {nodes} nodes"), (timed(RUNS, load)?, json!({})))?;
    }
    let mut renderer = Renderer::new(gpu);
    while !renderer.is_settled() {
        draw(&mut renderer, &large.at(0.0), size)?;
    }
    print("CPU for a frame of large", cpu_per_frame(gpu, &mut renderer, &large.knobs, size)?)?;
    print("edit large, to its first frame", edit(&mut renderer, &large.knobs, size)?)?;
    print("cut to large, to its first frame", cut(gpu, &first, &large, size)?)?;
    Ok(())
}

fn timed(runs: usize, mut job: impl FnMut() -> Result<()>) -> Result<Vec<Duration>> {
    let once = |_| {
        let start = Instant::now();
        job().map(|()| start.elapsed())
    };
    (0..runs).map(once).collect()
}

fn draw(renderer: &mut Renderer, live: &Knobs, size: UVec2) -> Result<()> {
    renderer.draw(live, &Assets::new(), size).map_err(|trouble| anyhow!(trouble))
}

/// A mixer, as the window drives it.
struct Show<'a> {
    mixer: Mixer,
    playing: &'a Scene,
    take: u64,
    frames: u32,
    size: UVec2,
}

impl<'a> Show<'a> {
    fn new(gpu: &Gpu, playing: &'a Scene, size: UVec2) -> Self {
        Self { mixer: Mixer::new(gpu), playing, take: 0, frames: 0, size }
    }

    fn frame(&mut self) -> Result<()> {
        self.frames += 1;
        let shot = Shot {
            live: self.playing.at(f64::from(self.frames) / 60.0),
            assets: Arc::new(self.playing.assets.clone()),
        };
        self.mixer.draw(self.take, &shot, None, self.size).map_err(|trouble| anyhow!(trouble))
    }

    fn cue(&mut self, next: &Scene) -> Result<()> {
        let (start, assets) = (Instant::now(), Arc::new(next.assets.clone()));
        while start.elapsed() < REHEARSAL || !self.mixer.has_spare() {
            self.frame()?;
            self.mixer.prepare(&next.knobs, &assets, None, self.size);
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }
}

/// Frames of one preset, and the memory that it takes with the next one made ready.
fn play(gpu: &Gpu, playing: &Scene, next: &Scene, size: UVec2) -> Result<Timed> {
    let (before, mut show) = (memory::resident(), Show::new(gpu, playing, size));
    show.cue(next)?;
    let times = timed(RUNS, || show.frame())?;
    let facts = json!({
        "resident_mb": memory::resident().zip(before).map(|(now, before)| now.saturating_sub(before) >> 10),
        "gpu_mb": gpu.device.generate_allocator_report().map(|report| report.total_allocated_bytes >> 20),
    });
    Ok((times, facts))
}

/// The whole of `stairwell render` on the first factory preset, in a folder of its own.
fn render(size: UVec2, options: &[&str]) -> Result<()> {
    let (folder, size) = (tempfile::tempdir()?, format!("{}x{}", size.x, size.y));
    let mut render = Command::new(std::env::current_exe()?);
    let output =
        render.args(["render", factory::SET[0].0, "--size", &size]).args(options).current_dir(&folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// After one run that warms the driver's caches.
fn start(size: UVec2) -> Result<Timed> {
    let times = timed(4, || render(size, &["--samples", "1", "-o", "frame.png"]))?;
    Ok((times[1..].to_vec(), json!({})))
}

/// What each further frame of a long render takes, beside what drawing its samples takes by itself.
fn film(gpu: &Gpu, scene: &Scene, size: UVec2, samples: u32) -> Result<Timed> {
    let frames = if gpu.is_software() { 4 } else { 240 };
    let up_to = |last: u32| {
        let (range, samples) = (format!("0-{last}"), samples.to_string());
        let options = ["--seconds", "10", "--frames", &range, "--samples", &samples, "-o", "####.png"];
        anyhow::Ok(timed(1, || render(size, &options))?[0])
    };
    let each = up_to(frames)?.saturating_sub(up_to(0)?) / frames;

    let mut mixer = Mixer::with(gpu, Manner { samples: Some(samples), has_alpha: false });
    let assets = Arc::new(scene.assets.clone());
    let mut draw = |frame: u32| {
        let shot = Shot { live: scene.at(f64::from(frame) / 60.0), assets: assets.clone() };
        mixer.play(&shot.into(), Some(size)).map_err(|trouble| anyhow!(trouble))
    };
    draw(0)?;
    gpu.wait();
    let alone = timed(1, || (1..=frames).try_for_each(&mut draw).map(|()| gpu.wait()))?[0] / frames;
    Ok((vec![each], json!({ "drawing_alone_ms": median_ms(vec![alone]) })))
}

/// The scene so many times over, under other names.
fn multiplied(text: &str, copies: usize) -> String {
    let nodes = &text[text.find("[nodes.").unwrap_or(0)..];
    let renamed = |copy: usize| {
        let before_names = ["[nodes.", "input = \"", "inputs = [\"", "\", \"", "target = \"", "by = \""];
        before_names.iter().fold(nodes.to_string(), |nodes, before| nodes.replace(before, &format!("{before}c{copy}_")))
    };
    text.to_string() + &(1..copies).map(renamed).collect::<String>()
}

/// All that the engine and the render thread do for a frame, but for waiting.
fn cpu_per_frame(gpu: &Gpu, renderer: &mut Renderer, knobs: &Knobs, size: UVec2) -> Result<Timed> {
    let (mut motion, mut times) = (Motion::new(knobs, 0.0), Vec::new());
    for frame in 1..=if gpu.is_software() { RUNS } else { CPU_FRAMES } {
        let (start, bars) = (Instant::now(), frame as f64 * FRAME_BARS);
        motion.advance(knobs, bars);
        let mut recorder = Recorder::new(gpu, None);
        renderer
            .record(&mut recorder, &motion.live(knobs, bars), &Assets::new(), size)
            .map_err(|cause| anyhow!(cause))?;
        recorder.submit();
        times.push(start.elapsed());
        gpu.wait();
    }
    Ok((times, json!({})))
}

/// Adds nodes of kinds that the scene does not have, one after another.
fn edit(renderer: &mut Renderer, knobs: &Knobs, size: UVec2) -> Result<Timed> {
    let (mut live, mut ahead, mut times, mut frames) = (knobs.clone(), ParsedAhead::default(), Vec::new(), Vec::new());
    for op in OPS.iter().filter(|op| ["cone", "octahedron", "plane", "repeat_polar", "shell"].contains(&op.name)) {
        // As the engine does between a hand's edits.
        ahead.prepare(live.preset());
        std::thread::sleep(Duration::from_millis(50));
        let (start, add) = (Instant::now(), Edit::Add { op, at: Some("sphere1".into()), file: None });
        live = live.edit_with(&add, &mut ahead).map_err(|cause| anyhow!(cause))?.0;
        frames.extend(timed(1, || draw(renderer, &live, size))?);
        times.push(start.elapsed());
    }
    Ok((times, json!({ "of_which_the_frame_ms": median_ms(frames) })))
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_micros() as f64 / 1e3
}

fn cut(gpu: &Gpu, from: &Scene, to: &Scene, size: UVec2) -> Result<Timed> {
    let mut show = Show::new(gpu, from, size);
    show.cue(to)?;
    (show.playing, show.take) = (to, 1);
    let (first, later) = (timed(1, || show.frame())?, timed(RUNS, || show.frame())?);
    Ok((first, json!({ "later_frames_ms": median_ms(later) })))
}
