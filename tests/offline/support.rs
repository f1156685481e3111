use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec3, Vec4};
use stairwell::plan::{self, Assets};
use stairwell::preset::{Knobs, Preset};
use stairwell::render::field::Dialect;
use stairwell::render::kernel::{Kernel, Slot, groups_for};
use stairwell::render::{Gpu, Method, Policy, Recorder, Renderer};
use wgpu::BufferUsages;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::without_window().expect("the tests need an adapter"));

/// Writes a file for a node to name.
pub fn scratch_file(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    stairwell::files::write(&path, contents.as_ref()).unwrap();
    path
}

/// Writes a picture of the light at each place, given from (0, 0) at the top left to (1, 1).
pub fn panorama(name: &str, light: impl Fn(Vec2) -> Vec3) -> PathBuf {
    let pixel = |x, y| image::Rgb(light((UVec2::new(x, y).as_vec2() + 0.5) / Vec2::new(128.0, 64.0)).into());
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::Rgb32FImage::from_fn(128, 64, pixel)
        .write_to(&mut bytes, image::ImageFormat::from_path(name).unwrap())
        .unwrap();
    scratch_file(name, bytes.get_ref())
}

/// Writes a picture of the sRGB colour at each UV, with (0, 0) at the lower left.
pub fn picture(name: &str, color: impl Fn(Vec2) -> [u8; 4]) -> PathBuf {
    let pixel = |x, y| image::Rgba(color((UVec2::new(x, 63 - y).as_vec2() + 0.5) / 64.0));
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_fn(64, 64, pixel).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    scratch_file(name, bytes.get_ref())
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn knobs(text: &str) -> Knobs {
    Knobs::new(Preset::parse(Path::new("test.toml"), text.into()).unwrap_or_else(|problem| panic!("{problem}\n{text}")))
}

pub fn open(path: &Path) -> (Knobs, Assets) {
    with_assets(Knobs::new(Preset::open(path).unwrap()))
}

pub fn with_assets(knobs: Knobs) -> (Knobs, Assets) {
    let assets = plan::read_assets(knobs.preset()).unwrap();
    (knobs, assets)
}

pub fn set(knobs: &mut Knobs, address: &str, text: &str) {
    knobs.set_text(knobs.preset().find(address).unwrap(), text).unwrap();
}

pub fn get(knobs: &Knobs, address: &str) -> f32 {
    knobs.number(knobs.preset().find(address).unwrap())
}

/// Runs the real binary in `folder`: its output if it succeeds, else its complaint.
pub fn stairwell(folder: &Path, arguments: &[&str]) -> Result<String, String> {
    let output = Command::new(env!("CARGO_BIN_EXE_stairwell")).current_dir(folder).args(arguments).output().unwrap();
    let [out, complaint] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!complaint.contains("panicked") && output.status.code().is_some(), "{arguments:?} crashed: {complaint}");
    if output.status.success() { Ok(out) } else { Err(complaint) }
}

pub fn read_depths(path: &Path) -> Vec<f32> {
    let image = exr::prelude::read_first_flat_layer_from_file(path).unwrap();
    let [channel] = &image.layer_data.channel_data.list[..] else { panic!("a depth file has one channel") };
    assert_eq!(channel.name.to_string(), "Z");
    channel.sample_data.values_as_f32().collect()
}

/// A row of a table, by column name.
pub struct Row(HashMap<String, String>);

impl Row {
    pub fn all(path: &Path, delimiter: u8) -> Vec<Self> {
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_path(path).unwrap();
        reader.deserialize().map(|row| Self(row.unwrap())).collect()
    }

    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    pub fn optional(&self, column: &str) -> Option<f32> {
        self.0[column].parse().ok()
    }

    pub fn number(&self, column: &str) -> f32 {
        self.optional(column).unwrap()
    }

    pub fn vector(&self, prefix: &str) -> Vec3 {
        ["x", "y", "z"].map(|axis| self.number(&format!("{prefix}{axis}"))).into()
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Reading {
    /// From the tape of the cell around the point: colour in `xyz`, distance in `w`.
    pub pruned: Vec4,
    pub whole: Vec4,
    /// Roughness, metal and emission, from the same two.
    pub finishes: [Vec4; 2],
    /// What the cell says the field never goes below.
    pub clearance: f32,
    pub words: f32,
    padding: [f32; 2],
}

/// Prepares a field with the product's renderer, then reads it at any points through the same WGSL.
pub struct Probe {
    renderer: Renderer,
    method: Method,
    kernels: HashMap<String, Kernel>,
    pub size: UVec2,
    pub assets: Assets,
}

impl Probe {
    pub fn new(method: Method) -> Self {
        // One interpreter for all the tests, since compiling takes longer than any of them.
        let everyday_sizes = Dialect { registers: 5, depth: 7, words: 1024, ..Dialect::EVERYTHING };
        let policy = if method == Method::Tapes { Policy::Shared(everyday_sizes) } else { Policy::Fixed(method) };
        Self {
            assets: Assets::new(),
            renderer: Renderer::with_policy(&GPU, policy),
            method,
            kernels: HashMap::new(),
            size: UVec2::ONE,
        }
    }

    pub fn read(&mut self, live: &Knobs, points: &[Vec3]) -> Vec<Reading> {
        self.read_parts(live, &points.iter().map(|&point| (point, 0..0)).collect::<Vec<_>>())
    }

    /// Runs a kernel of the tests' own on the field that was last read, as [`compute`] does.
    pub fn run<In: Pod, Out: Pod>(&mut self, source: &str, entry: &'static str, inputs: &[In]) -> Vec<Out> {
        let (field, slots) = self.renderer.design().unwrap().field();
        let kernel = (self.kernels.entry(field + source))
            .or_insert_with_key(|source| Kernel::new(&GPU, source, &[slots, &[Slot::Read, Slot::Write]], entry));
        compute(kernel, &self.renderer.field_resources(), inputs)
    }

    /// Reads `whole` from up to three words of the tape, or from all if the range is `0..0`.
    pub fn read_parts(&mut self, live: &Knobs, points: &[(Vec3, Range<usize>)]) -> Vec<Reading> {
        let mut recorder = Recorder::new(&GPU, None);
        self.renderer.record_field(&mut recorder, live, &self.assets, self.size);
        recorder.submit();
        let regions = match self.method {
            Method::Tapes => {
                "fn whole_region(part: f32) -> Region { return select(Cell(u32(part) / 4u, u32(part) % 4u), whole_tape(), part == 0); }
                 fn region_facts(cell: Region) -> vec4f { return vec4f(clearance_of(cell), f32(length_of(cell)), 0, 0); }"
            }
            Method::Masks => {
                "fn whole_region(part: f32) -> Region { return whole_field(); }
                 fn region_facts(cell: Region) -> vec4f { return vec4f(clearance_of(cell), f32(countOneBits(cell.x)), 0, 0); }"
            }
            _ => "fn whole_region(part: f32) -> Region { return 0u; } fn region_facts(all: Region) -> vec4f { return vec4f(); }",
        };
        let points: Vec<Vec4> =
            points.iter().map(|(point, part)| point.extend((4 * part.start + part.len()) as f32)).collect();
        self.run(&[regions, include_str!("probe.wgsl")].concat(), "probe", &points)
    }
}

/// Runs a kernel of 64 threads a group, whose last bind group is a list of inputs and one of as many outputs.
pub fn compute<In: Pod, Out: Pod>(kernel: &Kernel, first_group: &[wgpu::BindingResource], inputs: &[In]) -> Vec<Out> {
    let input = GPU.buffer_of("inputs", inputs, BufferUsages::STORAGE);
    let output = GPU.buffer("outputs", (inputs.len() * size_of::<Out>()) as u64, BufferUsages::STORAGE);
    let mut recorder = Recorder::new(&GPU, None);
    let lists = [input.as_entire_binding(), output.as_entire_binding()];
    recorder.dispatch(kernel, &[first_group, &lists], groups_for(inputs.len() as u32, 64));
    recorder.submit();
    GPU.read(&output, inputs.len()).unwrap()
}
