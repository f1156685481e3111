//! Medians of GPU timestamps, taken while the GPU is at its full clock.

use std::time::{Duration, Instant};

use anyhow::Result;
use glam::UVec3;
use wgpu::BufferUsages;

use crate::render::kernel::{Kernel, Slot, shaders};
use crate::render::{Gpu, Recorder, Stopwatch};

const WARM_FRAMES: usize = 3;
const FRAMES: usize = 15;
const HEAT_GROUPS: u32 = 8192;

pub struct Timing {
    /// From the start of a frame's first pass to the end of its last.
    pub ms: f64,
    /// Working out the frame's values and recording it.
    pub cpu_ms: f64,
    pub passes: Vec<(&'static str, f64)>,
}

/// Records one frame, given its number.
pub type Frame<'a> = dyn FnMut(&mut Recorder, usize) -> Result<()> + 'a;

pub struct Timer {
    gpu: Gpu,
    heat: Kernel,
    heat_results: wgpu::Buffer,
    best_heat_ms: f64,
}

impl Timer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            heat: Kernel::new(gpu, shaders!("bench/heat"), &[&[Slot::Write]], "heat"),
            heat_results: gpu.buffer("heat", u64::from(HEAT_GROUPS) * 256 * 4, BufferUsages::STORAGE),
            best_heat_ms: f64::INFINITY,
        }
    }

    /// A GPU slows down while it waits for the CPU. This heats it first, checks that it was still
    /// at speed afterwards, and tries again if not.
    pub fn time(&mut self, frame: &mut Frame) -> Result<Timing> {
        // The first frame compiles and allocates.
        let mut recorder = Recorder::new(&self.gpu, None);
        frame(&mut recorder, FRAMES + WARM_FRAMES)?;
        recorder.submit();
        self.gpu.wait();
        if self.gpu.is_software() {
            return self.measure(frame);
        }
        let mut tries_left = 4;
        loop {
            let start = Instant::now();
            let least = Duration::from_millis(if self.best_heat_ms.is_finite() { 150 } else { 1500 });
            while (self.slowdown()? > 1.02 || start.elapsed() < least) && start.elapsed() < Duration::from_secs(3) {}
            let timing = self.measure(frame)?;
            tries_left -= 1;
            if self.slowdown()? < 1.03 || tries_left == 0 {
                return Ok(timing);
            }
        }
    }

    fn slowdown(&mut self) -> Result<f64> {
        let timing = self.measure(&mut |recorder, _| {
            recorder.dispatch(&self.heat, &[&[self.heat_results.as_entire_binding()]], UVec3::new(HEAT_GROUPS, 1, 1));
            Ok(())
        })?;
        self.best_heat_ms = self.best_heat_ms.min(timing.ms);
        Ok(timing.ms / self.best_heat_ms)
    }

    fn measure(&self, frame: &mut Frame) -> Result<Timing> {
        let gpu = &self.gpu;
        let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) && !gpu.is_software();
        let mut stopwatch = has_timestamps.then(|| {
            let descriptor = wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: wgpu::QUERY_SET_MAX_QUERIES,
            };
            Stopwatch { queries: gpu.device.create_query_set(&descriptor), passes: Vec::new() }
        });
        let (mut cpu, mut wall, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for number in 0..WARM_FRAMES + FRAMES {
            let start = Instant::now();
            let mut recorder = Recorder::new(gpu, stopwatch.as_mut());
            frame(&mut recorder, number)?;
            cpu.push(start.elapsed().as_secs_f64() * 1e3);
            recorder.submit();
            match &stopwatch {
                Some(stopwatch) => ends.push(stopwatch.passes.len()),
                None => gpu.wait(),
            }
            wall.push(start.elapsed().as_secs_f64() * 1e3);
        }
        let cpu_ms = median(cpu.split_off(WARM_FRAMES));
        let Some(Stopwatch { queries, passes }) = stopwatch else {
            return Ok(Timing { ms: median(wall.split_off(WARM_FRAMES)), cpu_ms, passes: Vec::new() });
        };

        let resolved = gpu.buffer("timestamps", passes.len() as u64 * 16, BufferUsages::QUERY_RESOLVE);
        let mut recorder = Recorder::new(gpu, None);
        recorder.encoder().resolve_query_set(&queries, 0..2 * passes.len() as u32, &resolved, 0);
        recorder.submit();
        let ticks: Vec<[u64; 2]> = gpu.read(&resolved, passes.len())?;
        let ms =
            |from: u64, to: u64| to.saturating_sub(from) as f64 * f64::from(gpu.queue.get_timestamp_period()) / 1e6;
        let frames: Vec<_> = ends[WARM_FRAMES - 1..].windows(2).map(|pair| pair[0]..pair[1]).collect();
        let whole = frames.iter().map(|frame| ms(ticks[frame.start][0], ticks[frame.end - 1][1])).collect();
        let mut names = Vec::new();
        for name in &passes[frames[0].start..] {
            if !names.contains(name) {
                names.push(*name);
            }
        }
        let of_pass = |name| {
            let in_frame = |frame: &std::ops::Range<usize>| {
                frame.clone().filter(|&pass| passes[pass] == name).map(|pass| ms(ticks[pass][0], ticks[pass][1])).sum()
            };
            (name, median(frames.iter().map(in_frame).collect()))
        };
        Ok(Timing { ms: median(whole), cpu_ms, passes: names.into_iter().map(of_pass).collect() })
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
