//! What a solid's knobs mean to the mesher and to the GPU.

use glam::{Mat3, Vec3};

use crate::geometry::solid::{Key, Keying, Layout, Polarity, Reading, Settings, Spacing};
use crate::ops::Args;
use crate::ops::style::{Coat, Layer};

/// A thickness below this counts as none.
const THINNEST: f32 = 1e-6;

/// Where a solid's front and back lie. Each has a constant in `shaders/solid/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Board,
    Relief,
    Camera,
    Balloon,
    Slab,
    DeepBalloon,
    DeepSlab,
    Mirrored,
}

impl Form {
    pub const ALL: [Self; 8] = [
        Self::Board,
        Self::Relief,
        Self::Camera,
        Self::Balloon,
        Self::Slab,
        Self::DeepBalloon,
        Self::DeepSlab,
        Self::Mirrored,
    ];

    fn is_plane(self) -> bool {
        matches!(self, Self::Board | Self::Relief | Self::Camera)
    }
}

/// For each `mode`, its form and the parameter that gives its thickness.
#[derive(Debug)]
pub struct Modes(pub(super) &'static [(Form, &'static str)]);

/// The knobs that shape a solid. Those that its operator lacks are 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shaping {
    pub form: Form,
    pub thickness: f32,
    pub is_one_sided: bool,
    pub cleanup_threshold: f32,
    pub split_threshold: f32,
    pub depth_scale: f32,
    /// 0 for the calibrated one.
    pub reference_depth: f32,
    pub reference_shift: f32,
    /// 0 for the fitted one.
    pub depth_direction: Vec3,
    pub edge_round: f32,
    pub front_inflation: f32,
    pub normal_smooth: u32,
    pub smooth: u32,
    pub smooth_weight: f32,
    pub layer_scale: f32,
    pub background_depth: f32,
    pub has_vertex_colors: bool,
    pub has_object_normals: bool,
}

impl Modes {
    pub fn shaping(&self, args: Args) -> Shaping {
        let real = |name| args.or_zero(name).x;
        let (form, thickness) = self.0[real("mode") as usize];
        let is_displaced = Layer::ALL[real("material") as usize] == Layer::Depth && args.is_on("displace");
        Shaping {
            form,
            thickness: if real(thickness) < THINNEST { 0.0 } else { real(thickness) },
            is_one_sided: form == Form::Mirrored && !args.is_on("double_sided"),
            cleanup_threshold: real("cleanup_threshold"),
            split_threshold: real("split_threshold"),
            depth_scale: real("depth_scale"),
            reference_depth: real("reference_depth"),
            reference_shift: real("reference_shift"),
            depth_direction: args.or_zero("depth_direction"),
            edge_round: real("edge_round"),
            front_inflation: real("front_inflation"),
            normal_smooth: real("normal_smooth") as u32,
            smooth: if real("smooth_weight") > 0.0 { real("smooth") as u32 } else { 0 },
            smooth_weight: real("smooth_weight"),
            layer_scale: if is_displaced { real("layer_scale") } else { 0.0 },
            background_depth: real("background_depth"),
            has_vertex_colors: real("vertex_colors") > 0.0,
            has_object_normals: real("object_space") > 0.0,
        }
    }
}

/// Text is its own matte, whose edge is where a pixel is half covered.
pub fn keying(args: Args) -> (Keying, f32) {
    if !args.has("key") {
        return (Keying::AUTO, 0.5);
    }
    let keying = Keying {
        key: Key::ALL[args.choice("key")],
        level: args.real("key_level"),
        color: args.vector("key_color"),
        tolerance: args.real("key_tolerance"),
    };
    (keying, args.or_zero("alpha_threshold").x)
}

pub fn spacing(args: Args) -> Spacing {
    Spacing { letters: args.or_zero("letter_spacing").x, lines: args.or_zero("line_spacing").x }
}

/// The knobs whose change means meshing anew.
pub fn settings(args: Args) -> Settings {
    let ((keying, threshold), real) = (keying(args), |name| args.or_zero(name).x);
    let layout = match args.has("subdivide") {
        true => Layout::Grid { subdivide: real("subdivide") as u32 },
        false => Layout::Outline { threshold, edge: real("edge_length"), is_fine: args.is_on("fine_outline") },
    };
    let reading = Reading {
        polarity: [Polarity::Auto, Polarity::NearBright, Polarity::FarBright][real("depth_polarity") as usize],
        range: real("depth_range").max(1.0),
        stretches: real("stretch_depth") > 0.0,
        zero_is_hole: real("zero_is_hole") > 0.0,
    };
    Settings { layout, keying, reading }
}

/// From the picture's axes to the node's own.
pub fn own_axes(args: Args) -> Mat3 {
    let lies_along_x = args.or_zero("inward_axis").x > 0.0 && !args.is_on("keep_facing");
    if lies_along_x { Mat3::from_cols(Vec3::NEG_Y, Vec3::Z, Vec3::NEG_X) } else { Mat3::IDENTITY }
}

/// `None` for text, which has no picture on it.
pub fn coat(args: Args, Shaping { form, thickness, .. }: &Shaping) -> Option<Coat> {
    args.has("material").then(|| Coat {
        layer: Layer::ALL[args.choice("material")],
        is_translucent: form.is_plane(),
        alpha_fix: args.real("alpha_fix"),
        alpha: args.real("alpha"),
        strength: args.real("strength"),
        bump_scale: args.real("bump_scale"),
        normal_scale: args.real("normal_scale"),
        rim_fade: if matches!(form, Form::Balloon | Form::Mirrored) { thickness.min(1.0) } else { 0.0 },
        object_axes: args.is_on("object_space").then_some(Mat3::IDENTITY),
    })
}
