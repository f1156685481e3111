//! Times a depth cutout's knobs, and how soon a picture can be played.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use glam::{UVec2, Vec2};
use serde_json::json;

use super::timer::{Timer, Timing};
use super::{Outcome, object};
use crate::cli::scene::Scene;
use crate::files::{self, frames};
use crate::preset::Knobs;
use crate::render::mesh::MeshComputer;
use crate::render::{Gpu, Recorder};

const SIDE: u32 = 2000;
const DEPTH_SIDE: u32 = 1000;
/// That of the subject below.
const AREA: f32 = 2.07;

type Setting = (&'static str, &'static str);

/// Each knob swings between two values, while the others stand as the preset has them or as given here.
const MOVES: &[(&str, [&str; 2], &[Setting])] = &[
    ("thickness", ["0.8", "1.2"], &[]),
    ("uniform_thickness", ["0.1", "0.2"], &[("mode", "uniform")]),
    ("edge_round", ["0.1", "0.4"], &[]),
    ("front_inflation", ["0.5", "1.5"], &[]),
    ("reference_shift", ["0", "0.2"], &[]),
    ("smooth_weight", ["0.5", "1"], &[("smooth", "20")]),
    ("depth_scale", ["0.8", "1.2"], &[]),
    ("normal_smooth", ["49", "50"], &[]),
    ("mode", ["balloon", "uniform"], &[]),
    ("cleanup_threshold", ["0.1", "10"], &[]),
    ("split_threshold", ["0.4", "0.6"], &[]),
    ("split_threshold", ["0.4", "0.6"], &[("smooth", "20")]),
];

/// A flower and a dot, from -1 to 1.
fn is_subject(place: Vec2) -> bool {
    place.length() < 0.8 + 0.15 * (5.0 * place.to_angle()).sin() || place.distance(Vec2::splat(-0.85)) < 0.1
}

/// Hills, in terraces of all heights.
fn distance_at(place: Vec2) -> f32 {
    let hills = (4.0 * place.x).sin() * (3.0 * place.y).cos();
    3.0 + 0.2 * hills + 0.05 * (1.0 + place.x) * (3.0 * hills).floor()
}

fn write_files(folder: &Path) -> Result<()> {
    let places = |side: u32| {
        (0..side * side).map(move |at| UVec2::new(at % side, at / side).as_vec2() / side as f32 * 2.0 - 1.0)
    };
    let mut grain = fastrand::Rng::with_seed(1);
    let color = |place: Vec2| {
        let [red, green] = (place * 100.0 + 120.0).as_u8vec2().to_array();
        [red + grain.u8(..8), green + grain.u8(..8), 90, u8::MAX * u8::from(is_subject(place))]
    };
    frames::write_png(&folder.join("flower.png"), UVec2::splat(SIDE), &Vec::from_iter(places(SIDE).flat_map(color)))?;
    let distances = Vec::from_iter(places(DEPTH_SIDE).map(distance_at));
    frames::write_depth(&folder.join("flower.exr"), UVec2::splat(DEPTH_SIDE), &distances)?;
    for op in ["cutout", "depth_cutout"] {
        let depth = if op == "cutout" { "" } else { ", depth = 'flower.exr', split_threshold = 0.5" };
        let text = format!("draw = ['it']\nnodes.it = {{ op = '{op}', image = 'flower.png'{depth} }}");
        files::write(&folder.join(op), text.as_bytes())?;
    }
    Ok(())
}

pub fn time(gpu: &Gpu, timer: &mut Timer, print: &dyn Fn(Outcome) -> std::io::Result<()>) -> Result<()> {
    let folder = tempfile::tempdir()?;
    write_files(folder.path())?;
    for (case, file) in [("cutout", "cutout"), ("depth cutout", "depth_cutout"), ("bare picture", "flower.png")] {
        print(until_playable(gpu, case, &folder.path().join(file))?)?;
    }
    let mut scene = Scene::open(&folder.path().join("depth_cutout"))?;
    // A software adapter would take many minutes over the real sizes.
    for vertices in if gpu.is_software() { &[2_000.0][..] } else { &[20_000.0, 200_000.0] } {
        set(&mut scene.knobs, "edge_length", &(AREA / vertices / 0.75_f32.sqrt()).sqrt().to_string())?;
        let (mut computer, mut playing) = (MeshComputer::new(gpu, true), MeshComputer::new(gpu, false));
        let mut flat = scene.knobs.clone();
        ["thickness", "split_threshold"].iter().try_for_each(|knob| set(&mut flat, knob, "0"))?;
        let meshing_ms = timed(|| compute(&mut computer, &flat, &scene))?;
        let sheet = computer.read()?.positions.len();
        for &(knob, ends, others) in MOVES {
            let mut moments = [scene.knobs.clone(), scene.knobs.clone()];
            for (live, end) in moments.iter_mut().zip(ends) {
                others.iter().chain(&[(knob, end)]).try_for_each(|(knob, value)| set(live, knob, value))?;
            }
            let timing =
                timer.time(&mut |recorder, frame| record(&mut computer, recorder, &moments[frame % 2], &scene))?;
            let (closed, frame_ms) =
                (computer.read()?.positions.len(), longest_frame(gpu, &mut playing, &moments, &scene)?);
            print(Outcome {
                case: format!(
                    "{knob}{}, {}k",
                    if others.contains(&("smooth", "20")) { " smoothed" } else { "" },
                    vertices / 1e3
                ),
                remark: format!(
                    "{sheet} vertices, {closed} closed; CPU {:.2} ms, at most {frame_ms:.2} in a frame",
                    timing.cpu_ms
                ),
                facts: object(json!({ "vertices": sheet, "closed_vertices": closed, "frame_cpu_ms": frame_ms })),
                timing,
                baseline_ms: None,
            })?;
        }
        print(on_the_clock(format!("edge_length, {}k", vertices / 1e3), meshing_ms, "meshing anew, aside".into()))?;
    }
    Ok(())
}

fn set(knobs: &mut Knobs, knob: &str, value: &str) -> Result<()> {
    let target = knobs.preset().find(&format!("it/{knob}"));
    target.and_then(|target| knobs.set_text(target, value)).map_err(|cause| anyhow!(cause))
}

fn record(computer: &mut MeshComputer, recorder: &mut Recorder, live: &Knobs, scene: &Scene) -> Result<()> {
    computer.record(recorder, live, &scene.assets, &live.preset().draw).map_err(|trouble| anyhow!(trouble))
}

fn compute(computer: &mut MeshComputer, live: &Knobs, scene: &Scene) -> Result<()> {
    computer.compute(live, &scene.assets, &live.preset().draw).map_err(|trouble| anyhow!(trouble))
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn on_the_clock(case: String, ms: f64, remark: String) -> Outcome {
    let timing = Timing { ms, cpu_ms: ms, passes: Vec::new() };
    Outcome { case, timing, baseline_ms: None, remark, facts: Default::default() }
}

/// From opening the file until the GPU holds the solid. The first time, kernels are compiled too.
fn until_playable(gpu: &Gpu, case: &str, file: &Path) -> Result<Outcome> {
    let once = |_| {
        timed(|| {
            let scene = Scene::open(file)?;
            compute(&mut MeshComputer::new(gpu, true), &scene.knobs, &scene)
        })
    };
    let mut times: Vec<f64> = (0..5).map(once).collect::<Result<_>>()?;
    let first = times[0];
    times.sort_by(f64::total_cmp);
    let outcome =
        on_the_clock(format!("{case}, {SIDE} px"), times[2], format!("until playable; {first:.0} ms at first"));
    Ok(Outcome { facts: object(json!({ "first_ms": first })), ..outcome })
}

/// The longest that the render thread spends recording a frame while the knob is played, with
/// models made aside.
fn longest_frame(gpu: &Gpu, playing: &mut MeshComputer, moments: &[Knobs; 2], scene: &Scene) -> Result<f64> {
    let mut times = Vec::new();
    for (swing, live) in moments.iter().cycle().take(6).enumerate() {
        loop {
            let mut recorder = Recorder::new(gpu, None);
            let ms = timed(|| record(playing, &mut recorder, live, scene))?;
            times.extend((swing >= 2).then_some(ms));
            recorder.submit();
            gpu.wait();
            if playing.is_settled() {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(4));
        }
    }
    times.into_iter().reduce(f64::max).context("no frame was timed")
}
