//! `stairwell bench`: times each case beside the usual method, in one run. `docs/performance.md` has the rules.

mod control;
mod loading;
mod meshes;
mod pictures;
mod product;
mod scenes;
mod spread;
mod standard;
mod terminal;
mod timer;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::UVec2;
use serde_json::{Map, Value, json};

use super::parse_size;
use super::scene::Scene;
use crate::files::printable;
use crate::preset::factory;
use crate::render::Gpu;
use timer::{Timer, Timing};

#[derive(clap::Args)]
pub struct Options {
    /// Presets to time; without any, the standard scenes, the factory set, and what --product, --meshes and --pictures add
    #[arg(value_name = "PRESET")]
    presets: Vec<PathBuf>,
    /// [default: 3840x2160, or 320x180 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<UVec2>,
    /// Print a line of JSON for each case
    #[arg(long)]
    json: bool,
    /// Time the mesh cases too
    #[arg(long)]
    meshes: bool,
    /// Time starting, loading, editing and cutting too, and measure memory, at 1920x1080 unless --size is given
    #[arg(long)]
    product: bool,
    /// Time the knobs of a solid made from a picture too, and how soon one is playable
    #[arg(long)]
    pictures: bool,
    /// Time the loading of a model in each format instead, with so many million triangles [default: 1]
    #[arg(long, value_name = "MILLIONS", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    #[arg(conflicts_with = "presets", value_parser = clap::value_parser!(u32).range(1..=10))]
    loading: Option<u32>,
    /// Time MIDI and OSC instead, with a flood that lasts this long [default: 10]
    #[arg(long, value_name = "SECONDS", num_args = 0..=1, require_equals = true, default_missing_value = "10")]
    #[arg(conflicts_with = "presets", value_parser = clap::value_parser!(u64).range(1..=600))]
    control: Option<u64>,
    /// Time the terminal instead, on each preset
    #[arg(long, requires = "presets")]
    terminal: bool,
}

struct Outcome {
    case: String,
    timing: Timing,
    /// `None` if the usual method cannot run this case.
    baseline_ms: Option<f64>,
    /// For people; `facts` says the same for programs.
    remark: String,
    facts: Map<String, Value>,
}

pub fn run(options: &Options) -> Result<()> {
    if let Some(seconds) = options.control {
        return control::run(seconds, options.json);
    }
    if options.terminal {
        return terminal::run(&options.presets, options.json);
    }
    if let Some(millions) = options.loading {
        return loading::run(millions, options.json);
    }
    let gpu = Gpu::without_window()?;
    let size_or = |usual| options.size.unwrap_or(if gpu.is_software() { UVec2::new(320, 180) } else { usual });
    let size = size_or(UVec2::new(3840, 2160));
    let times_all = options.presets.is_empty() && !options.product && !options.meshes && !options.pictures;
    let open = |path: &Path| anyhow::Ok((path.display().to_string(), Scene::open(path)?));
    let mut scenes: Vec<_> = options.presets.iter().map(|path| open(path)).collect::<Result<_>>()?;
    if times_all || options.product {
        product::run(&gpu, size_or(UVec2::new(1920, 1080)), options.json)?;
    }
    if times_all {
        for (name, _) in standard::SCENES {
            scenes.push((name.into(), standard::scene(name)?));
        }
        for (name, _) in factory::SET {
            scenes.push(open(name.as_ref())?);
        }
    }

    if !options.json && (!scenes.is_empty() || options.meshes || options.pictures) {
        writeln!(
            io::stdout(),
            "{} at {}x{}\n{:32} {:>9} {:>9} {:>8}",
            gpu.name(),
            size.x,
            size.y,
            "case",
            "ms",
            "baseline",
            "speed-up"
        )?;
    }
    let print = |outcome: Outcome| {
        writeln!(io::stdout(), "{}", if options.json { as_json(outcome, &gpu) } else { as_row(&outcome) })
    };
    let mut timer = Timer::new(&gpu);
    for (case, scene) in scenes {
        print(scenes::time(&gpu, &mut timer, case, &scene, size)?)?;
    }
    if times_all || options.meshes {
        for count in [10_000, 1_000_000, 8_000_000] {
            meshes::time(&gpu, &mut timer, count)?.into_iter().try_for_each(print)?;
        }
    }
    if times_all || options.pictures {
        pictures::time(&gpu, &mut timer, &print)?;
    }
    Ok(())
}

fn as_row(Outcome { case, timing, baseline_ms, remark, .. }: &Outcome) -> String {
    let (baseline, ratio) = match baseline_ms {
        Some(baseline) => (format!("{baseline:.3}"), format!("{:.2}x", baseline / timing.ms)),
        None => ("-".into(), "-".into()),
    };
    format!("{:32} {:9.3} {baseline:>9} {ratio:>8}  {remark}", printable(case), timing.ms)
}

fn as_json(Outcome { case, timing, baseline_ms, mut facts, .. }: Outcome, gpu: &Gpu) -> String {
    let passes: Vec<Value> = timing.passes.iter().map(|(name, ms)| json!({ "name": name, "ms": ms })).collect();
    facts.extend(object(json!({
        "case": case,
        "ms": timing.ms,
        "baseline_ms": baseline_ms,
        "adapter": gpu.name(),
        "cpu_ms": timing.cpu_ms,
        "passes": passes,
    })));
    Value::Object(facts).to_string()
}

fn object(value: Value) -> Map<String, Value> {
    if let Value::Object(map) = value { map } else { Map::new() }
}
