//! The kernels that shape a solid, and the numbers that they take.

use std::fmt::Write;

use glam::{UVec3, Vec2, Vec3};

use super::blur::{Field, HALF_SPECTRUM, PLANES, Term};
use crate::geometry::solid::links::MARK;
use crate::ops::picture::Form;
use crate::plan::layout::{Unread, gpu_struct};
use crate::render::Gpu;
use crate::render::kernel::Slot::{Read, Series, Uniform, Write as Written};
use crate::render::kernel::{Kernel, shaders};
use crate::render::mesh::source;

gpu_struct! {
    /// The GPU's form of a [`Spot`](crate::geometry::solid::Spot).
    pub struct Spot {
        point: Vec3,
        balloon: f32,
        color: Vec3,
        unused: u32,
        place: Vec2,
        /// 0 where the picture is clear.
        nearness: f32,
        padding: u32,
    }
}

gpu_struct! {
    pub struct Job {
        unread: Unread,
        /// Those that are to be started.
        fields: UVec3,
        /// The vertices that the links and the fields are of: the sheet's or the closed mesh's.
        linked: u32,
        color: Vec3,
        vertices: u32,
        slope: Vec2,
        form: u32,
        thickness: f32,
        depth_scale: f32,
        calibrated: f32,
        /// How far the reference depth moves the surface from where the calibrated one has it.
        shift: f32,
        /// The greatest balloon height.
        peak: f32,
        edge_round: f32,
        front_inflation: f32,
        smooth_weight: f32,
        layer_scale: f32,
        background_depth: f32,
        has_vertex_colors: u32,
        keeps_creases: u32,
        unused: u32,
    }
}

pub struct Kernels {
    pub blur: Kernel,
    pub start_fields: Kernel,
    pub place: Kernel,
    pub find_creases: Kernel,
    pub smooth: Kernel,
    pub raise: Kernel,
    pub frame: Kernel,
}

impl Kernels {
    pub fn of(gpu: &Gpu) -> &Self {
        gpu.mesh_shelf.solids.get_or_init(|| Self::new(gpu))
    }

    fn new(gpu: &Gpu) -> Self {
        let mut shared = source::operators() + shaders!("solid/links");
        let forms = Form::ALL.map(|form| format!("{form:?}").to_uppercase());
        for (number, name) in Field::NAMES.into_iter().enumerate().chain(forms.iter().map(String::as_str).enumerate()) {
            writeln!(shared, "const {name} = {number}u;").expect("strings grow");
        }
        shared +=
            &format!("const MARK = {MARK}u;\nconst PLANES = {PLANES}u;\nconst HALF_SPECTRUM = {HALF_SPECTRUM};\n");
        let blurring = [&shared, &Term::wgsl(), shaders!("solid/blur")].concat();
        let own = shaders!("solid/curves", "solid/surface", "solid/forms", "solid/finish");
        let shaping = shared + &Spot::wgsl() + &Job::wgsl() + own;
        let names = ["start_fields", "place_solid", "find_creases", "smooth_solid", "raise_layer", "frame_solid"];
        let slots = [Uniform, Read, Written, Read, Read, Read, Written, Written];
        let Ok([start_fields, place, find_creases, smooth, raise, frame]) =
            <[Kernel; 6]>::try_from(Kernel::each(gpu, &shaping, &[&slots], &names))
        else {
            unreachable!("there is one for each name")
        };
        let blur = Kernel::new(gpu, &blurring, &[&[Series, Read, Written]], "blur");
        Self { blur, start_fields, place, find_creases, smooth, raise, frame }
    }
}
