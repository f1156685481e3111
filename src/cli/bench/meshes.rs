//! Times the fused mesh pass: against a pass for each operator, and against a plain copy.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use glam::{Quat, Vec2, Vec3, Vec4};
use serde_json::json;
use wgpu::{Buffer, BufferUsages};

use super::timer::{Timer, Timing};
use super::{Outcome, object};
use crate::cli::scene::Scene;
use crate::files::Asset;
use crate::geometry::{Frame, Mesh};
use crate::ops::element::Packed;
use crate::plan::passes::{Passes, Step, Work};
use crate::preset::{Knobs, NodeId, Preset};
use crate::render::Gpu;
use crate::render::kernel::{Kernel, Slot, groups_for, shaders};
use crate::render::mesh::{MeshComputer, source};

const WIDE_VERTEX: u64 = 80;
const WIDE_POINT: u64 = 64;
/// A blend reads a vertex and a point and writes a vertex, of 32 bytes each.
const BLEND_BYTES: u64 = 96;

pub fn time(gpu: &Gpu, timer: &mut Timer, count: u32) -> Result<Vec<Outcome>> {
    let preset = Preset::parse(Path::new("meshes.toml"), include_str!("meshes.toml").into())?;
    let (chain, blend_alone) = (preset.draw[0], preset.draw[1]);
    let meshes =
        [("model", 0.0), ("other", 1.0)].map(|(name, turn)| (name.into(), Arc::new(Asset::Mesh(spiral(count, turn)))));
    let scene = Scene { knobs: Knobs::new(preset), assets: meshes.into() };

    let mut computer = MeshComputer::new(gpu, true);
    let mut fused = |node| {
        timer.time(&mut |recorder, frame| {
            computer
                .record(recorder, &moment(&scene, frame), &scene.assets, &[node])
                .map_err(|trouble| anyhow!(trouble))
        })
    };
    let (chain_timing, blend_timing) = (fused(chain)?, fused(blend_alone)?);
    drop(computer);

    let fits = u64::from(count) * WIDE_VERTEX <= gpu.largest_binding();
    let passes_ms = fits.then(|| separate_passes(gpu, timer, &scene, chain)).transpose()?.map(|timing| timing.ms);
    let copy_ms = copy(gpu, timer, u64::from(count) * BLEND_BYTES)?;
    let share = copy_ms / blend_timing.ms;
    let name = |what| format!("{what}, {}M vertices", f64::from(count) / 1e6);
    Ok(vec![
        Outcome {
            case: name("mesh chain"),
            timing: chain_timing,
            baseline_ms: passes_ms,
            remark: "vertices to points, noise, blend".into(),
            facts: object(json!({ "vertices": count })),
        },
        Outcome {
            case: name("blend alone"),
            timing: blend_timing,
            baseline_ms: Some(copy_ms),
            remark: format!("{:.0}% of a copy's bandwidth", 100.0 * share),
            facts: object(json!({ "vertices": count, "share_of_copy": share })),
        },
    ])
}

fn moment(scene: &Scene, frame: usize) -> Knobs {
    scene.at(frame as f64 / 60.0)
}

/// Vertices all over a sphere, each with a frame of its own.
fn spiral(count: u32, turn: f32) -> Mesh {
    let rotation = |index: u32| {
        let (around, down) = ((f64::from(index) * 0.002).fract() as f32, index as f32 / count as f32);
        Quat::from_rotation_y(around * std::f32::consts::TAU + turn) * Quat::from_rotation_x((down - 0.5) * 3.0)
    };
    let frame = |q: Quat| Frame::new(q * Vec3::X, q * Vec3::Y, q * Vec3::Z);
    let (positions, frames) = (0..count).map(rotation).map(|q| ((q * Vec3::Z).extend(1.0), frame(q))).unzip();
    Mesh::new(positions, frames, vec![Vec2::ZERO; count as usize], vec![[0, 1, 2]])
}

fn separate_passes(gpu: &Gpu, timer: &mut Timer, scene: &Scene, node: NodeId) -> Result<Timing> {
    let mesh = scene.assets[Path::new("model")].mesh().expect("it was made as one");
    let widened = |(&position, frame): (&Vec4, &Frame)| {
        let axes = frame.axes();
        [position, axes.z_axis.extend(1.0), axes.x_axis.extend(1.0), axes.y_axis.extend(1.0), Vec4::ZERO]
    };
    let vertices: Vec<[Vec4; 5]> = mesh.positions.iter().zip(&mesh.frames).map(widened).collect();
    let count = vertices.len() as u32;
    let storage = |size: u64| gpu.buffer("baseline", size * u64::from(count), BufferUsages::STORAGE);
    let buffers = [
        gpu.buffer("numbers", 3 * size_of::<Packed>() as u64, BufferUsages::UNIFORM),
        gpu.buffer_of("wide vertices", &vertices, BufferUsages::STORAGE),
        storage(WIDE_POINT),
        storage(WIDE_POINT),
        storage(WIDE_VERTEX),
    ];
    let source = source::operators() + shaders!("bench/mesh_baseline");
    let slots = [Slot::Uniform, Slot::Read, Slot::Write, Slot::Write, Slot::Write];
    let kernels = Kernel::each(gpu, &source, &[&slots], &["points_pass", "noise_pass", "blend_pass"]);
    timer.time(&mut |recorder, frame| {
        let plan = Passes::new(&moment(scene, frame), &scene.assets, &[node]);
        let Work::Chain(chain) = &plan.passes[0].work else { unreachable!("it has only per-vertex operators") };
        let operators = chain.steps.iter().filter(|&step| *step != Step::default());
        gpu.write(&buffers[0], &operators.map(|step| step.numbers).collect::<Vec<_>>());
        for kernel in &kernels {
            recorder.dispatch(
                kernel,
                &[&buffers.each_ref().map(Buffer::as_entire_binding)],
                groups_for(count, source::GROUP),
            );
        }
        Ok(())
    })
}

/// The time that a copy takes to move `traffic` bytes, counting those read and those written.
fn copy(gpu: &Gpu, timer: &mut Timer, traffic: u64) -> Result<f64> {
    let count = (traffic / 2).min(gpu.largest_binding()) / 16;
    let filling: Vec<Vec4> = (0..count).map(|index| Vec4::splat(index as f32).sqrt()).collect();
    let buffers = [
        gpu.buffer_of("original", &filling, BufferUsages::STORAGE),
        gpu.buffer("copy", count * 16, BufferUsages::STORAGE),
    ];
    let kernel = Kernel::new(gpu, shaders!("bench/copy"), &[&[Slot::Read, Slot::Write]], "copy");
    let timing = timer.time(&mut |recorder, _| {
        recorder.dispatch(
            &kernel,
            &[&buffers.each_ref().map(Buffer::as_entire_binding)],
            groups_for(count as u32, 256),
        );
        Ok(())
    })?;
    Ok(timing.ms * traffic as f64 / (count * 32) as f64)
}
