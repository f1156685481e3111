//! Times a model from its file to the GPU, in each format that can be read.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, anyhow};
use cpu_time::ProcessTime;
use glam::Vec3;
use serde_json::json;

use crate::cli::memory;
use crate::files::{self, mesh::Writer};
use crate::geometry::{Mesh, topology};
use crate::plan;
use crate::preset::{Knobs, Preset};
use crate::render::Gpu;
use crate::render::mesh::MeshComputer;

type Format = (&'static str, fn(&mut dyn Write, &Mesh) -> io::Result<()>);

/// Those that `export` does not write.
const OTHER_FORMATS: [Format; 3] = [("text.ply", text_ply), ("binary.stl", binary_stl), ("text.stl", text_stl)];

pub fn run(millions: u32, as_json: bool) -> Result<()> {
    let (gpu, folder) = (Gpu::without_window()?, tempfile::tempdir()?);
    // Subdividing makes eight triangles of each square.
    let side = (f64::from(millions) * 1e6 / 8.0).sqrt().ceil();
    let coarse = format!("op = 'torus_mesh', segments = {side}");
    let mesh = quartered(made_of(&gpu, Path::new("torus.toml"), &coarse)?.read()?);
    let time = |name: &str, write: &dyn Fn(&Path) -> Result<(), files::Problem>| {
        let file = folder.path().join(name);
        write(&file)?;
        let (start, cpu_start) = (Instant::now(), ProcessTime::now());
        let node = format!("op = 'load_mesh', path = '{name}'");
        let (computer, peak_kb) = memory::peak_during(|| made_of(&gpu, &folder.path().join("model.toml"), &node));
        let [ms, cpu_ms] = [start.elapsed(), cpu_start.elapsed()].map(|time| 1e3 * time.as_secs_f64());
        drop(computer?);
        let peak_mb = peak_kb.map(|kb| kb >> 10);
        let (triangles, mb) = (mesh.triangles.len(), file.metadata()?.len() >> 20);
        std::fs::remove_file(file)?;
        let case = format!("load {name}");
        let line = if as_json {
            json!({ "case": case, "ms": ms, "baseline_ms": null, "cpu_ms": cpu_ms, "triangles": triangles, "mb": mb, "peak_mb": peak_mb, "adapter": gpu.name() })
                .to_string()
        } else {
            let peak = peak_mb.map_or(String::new(), |mb| format!(", {mb:5} MB of memory"));
            format!("{case:16} {triangles} triangles {mb:5} MB {ms:7.0} ms, {cpu_ms:7.0} ms of CPU{peak}")
        };
        anyhow::Ok(writeln!(io::stdout(), "{line}")?)
    };
    for name in ["model.obj", "model.glb", "binary.ply"] {
        time(name, &|file| Writer::for_file(file)?.write(file, &mesh))?;
    }
    OTHER_FORMATS
        .into_iter()
        .try_for_each(|(name, write)| time(name, &|file| files::write_with(file, |to| write(to, &mesh))))
}

/// Finer than the operators would make it.
fn quartered(mut mesh: Mesh) -> Mesh {
    let edges;
    (edges, mesh.triangles) = topology::subdivided(mesh.positions.len() as u32, &mesh.triangles);
    for [a, b] in edges.into_iter().map(|ends| ends.map(|end| end as usize)) {
        mesh.positions.push(mesh.positions[a].midpoint(mesh.positions[b]));
        mesh.uvs.push(mesh.uvs[a].midpoint(mesh.uvs[b]));
        mesh.frames.push(mesh.frames[a]);
    }
    mesh
}

/// Computes a preset of one node.
fn made_of(gpu: &Gpu, file: &Path, node: &str) -> Result<MeshComputer> {
    let preset = Preset::parse(file, format!("draw = ['it']\nnodes.it = {{ {node} }}"))?;
    let (assets, live, mut computer) = (plan::read_assets(&preset)?, Knobs::new(preset), MeshComputer::new(gpu, true));
    computer.compute(&live, &assets, &live.preset().draw).map_err(|trouble| anyhow!(trouble))?;
    Ok(computer)
}

fn corners(mesh: &Mesh) -> impl ExactSizeIterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.positions[index as usize].truncate()))
}

fn text_ply(file: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    writeln!(file, "ply\nformat ascii 1.0\nelement vertex {}", mesh.positions.len())?;
    ["x", "y", "z", "s", "t"].iter().try_for_each(|name| writeln!(file, "property float {name}"))?;
    writeln!(file, "element face {}\nproperty list uchar int vertex_indices\nend_header", mesh.triangles.len())?;
    for (position, uv) in mesh.positions.iter().zip(&mesh.uvs) {
        writeln!(file, "{} {} {} {} {}", position.x, position.y, position.z, uv.x, uv.y)?;
    }
    mesh.triangles.iter().try_for_each(|[a, b, c]| writeln!(file, "3 {a} {b} {c}"))
}

fn binary_stl(mut file: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    let triangle = |corners: [Vec3; 3]| stl_io::Triangle {
        normal: stl_io::Normal::default(),
        vertices: corners.map(|corner| stl_io::Vertex::new(corner.into())),
    };
    stl_io::write_stl(&mut file, corners(mesh).map(triangle))
}

fn text_stl(file: &mut dyn Write, mesh: &Mesh) -> io::Result<()> {
    writeln!(file, "solid torus")?;
    for corners in corners(mesh) {
        writeln!(file, "  facet normal 0 0 0\n    outer loop")?;
        corners.iter().try_for_each(|Vec3 { x, y, z }| writeln!(file, "      vertex {x:e} {y:e} {z:e}"))?;
        writeln!(file, "    endloop\n  endfacet")?;
    }
    writeln!(file, "endsolid torus")
}
