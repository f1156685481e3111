//! Times a preset as it would play, and checks that the baseline draws the same picture.

use anyhow::{Result, anyhow};
use glam::UVec2;
use serde_json::json;

use super::timer::{Timer, Timing};
use super::{Outcome, object};
use crate::cli::scene::{FRAME_SECONDS, Scene};
use crate::plan::tape::Tape;
use crate::render::field::{Design, MAX_COMPILED_WORDS};
use crate::render::{Gpu, Method, Renderer, compare};

/// One renderer on one scene.
struct Side<'a> {
    renderer: Renderer,
    scene: &'a Scene,
    size: UVec2,
}

impl<'a> Side<'a> {
    fn settled(renderer: Renderer, scene: &'a Scene, size: UVec2) -> Result<Self> {
        let mut side = Self { renderer, scene, size };
        while !side.renderer.is_settled() {
            side.draw_afresh()?;
        }
        Ok(side)
    }

    /// With no earlier frame to draw on, as after a jump.
    fn draw_afresh(&mut self) -> Result<()> {
        self.renderer.forget();
        self.renderer.draw(&self.scene.at(0.0), &self.scene.assets, self.size).map_err(|trouble| anyhow!(trouble))
    }

    fn time(&mut self, timer: &mut Timer, with_finish: bool) -> Result<Timing> {
        let Self { renderer, scene, size } = self;
        timer.time(&mut |recorder, frame| {
            let record = if with_finish { Renderer::record } else { Renderer::record_scene };
            let outcome = record(renderer, recorder, &scene.at(frame as f64 * FRAME_SECONDS), &scene.assets, *size);
            outcome.map_err(|trouble| anyhow!(trouble))
        })
    }
}

pub fn time(gpu: &Gpu, timer: &mut Timer, case: String, scene: &Scene, size: UVec2) -> Result<Outcome> {
    let mut ours = Side::settled(Renderer::new(gpu), scene, size)?;
    let (ms, finished) = (ours.time(timer, false)?.ms, ours.time(timer, true)?);
    let method = format!("{:?}", ours.renderer.method()).to_lowercase();

    let mut every_pixel = Scene { knobs: scene.knobs.clone(), assets: scene.assets.clone() };
    every_pixel.knobs.set_number(scene.knobs.preset().find("look/interpolate").map_err(|cause| anyhow!(cause))?, 0.0);
    let every_pixel_ms = Side::settled(Renderer::new(gpu), &every_pixel, size)?.time(timer, false)?.ms;

    let mut outcome = Outcome {
        case,
        remark: format!(
            "{method}, {every_pixel_ms:.3} ms without interpolation, {:.3} ms with the finish",
            finished.ms
        ),
        facts: object(json!({
            "method": method,
            "frame_ms": finished.ms,
            "every_pixel_ms": every_pixel_ms,
            "width": size.x,
            "height": size.y,
        })),
        timing: Timing { ms, ..finished },
        baseline_ms: None,
    };
    if Tape::new(&scene.knobs).records.len() <= MAX_COMPILED_WORDS {
        let mut baseline = Side::settled(Renderer::with_method(gpu, Method::Baseline), scene, size)?;
        let mut baseline_ms = baseline.time(timer, false)?.ms;
        // Which is faster depends on how the driver inlines, so the baseline gets the better of both.
        if !baseline.renderer.design().is_some_and(Design::has_a_kernel_for_each_stage) {
            let mut in_stages = Side::settled(Renderer::with_method(gpu, Method::BaselineInStages), scene, size)?;
            baseline_ms = baseline_ms.min(in_stages.time(timer, false)?.ms);
        }
        outcome.baseline_ms = Some(baseline_ms);
        ours.draw_afresh()?;
        baseline.draw_afresh()?;
        let psnr = compare::psnr(&ours.renderer.read_picture()?, &baseline.renderer.read_picture()?);
        let off = 100.0 * compare::share_off(&ours.renderer.read_depths()?, &baseline.renderer.read_depths()?);
        outcome.remark += &format!(", {psnr:.1} dB, {off:.2}% of depths off");
        outcome.facts.extend(object(json!({ "psnr_db": psnr, "depths_off_percent": off })));
    }
    Ok(outcome)
}
