//! Shapes the solids that are made from pictures, redoing only what a knob's move calls for.

mod blur;
mod kernels;
mod model;
mod modeller;
mod outlines;
mod workers;

use glam::{UVec3, Vec4};
use wgpu::{Buffer, BufferUsages};

use blur::{Field, MOST_PASSES};
use kernels::Job;
pub(super) use kernels::Kernels;
use model::{Closed, Model, Opened, field_bytes};
pub(super) use modeller::Modeller;
pub(super) use outlines::Outlines;

use super::computed::{Computed, Surface, Vertices, hash_of, unique};
use super::scratch::Scratch;
use super::source::GROUP;
use super::stage::{Outcome, Stage, Workshop};
use crate::ops::picture::{Form, Shaping};
use crate::plan::passes::PassName;
use crate::plan::solid::Solid;
use crate::render::Gpu;
use crate::render::kernel::{Kernel, groups_for};

/// Passes of blur by which smoothing finds creases.
const CREASE_PASSES: u32 = 10;
/// A depth direction leans no further than to this z.
const STEEPEST_DIRECTION: f32 = 0.1;

#[derive(Default)]
pub struct SolidState {
    fields: Scratch,
    /// For each field, a hash of what it was blurred from.
    blurred: [u64; Field::NAMES.len()],
    creases: Scratch,
    spare_positions: Scratch,
}

/// The buffers of one mesh's dispatches.
struct Bound<'a> {
    job: Job,
    links: &'a Buffer,
    fields: &'a Buffer,
    spots: &'a Buffer,
    layers: &'a Buffer,
    extras: &'a Buffer,
}

impl Bound<'_> {
    fn run(&self, shop: &mut Workshop, kernel: &Kernel, [before, after]: [&Buffer; 2], groups: UVec3) {
        let job = shop.gpu.buffer_of("job", &[self.job], BufferUsages::UNIFORM);
        let buffers = [&job, self.links, self.fields, self.spots, self.layers, before, after, self.extras];
        shop.recorder.dispatch(kernel, &[&buffers.map(Buffer::as_entire_binding)], groups);
    }

    fn blur(&self, shop: &mut Workshop, blurs: &[(Field, u32)]) {
        let kernel = &Kernels::of(shop.gpu).blur;
        blur::record((shop.gpu, shop.recorder), kernel, blurs, (self.job.linked, self.links, self.fields));
    }
}

/// The fields that a form reads with their passes, in two rounds: the second starts from the first.
fn blurs_for(shaping: &Shaping) -> [Vec<(Field, u32)>; 2] {
    let passes = shaping.normal_smooth;
    let (normals, broad) = ((Field::Normals, passes), (Field::BroadNormals, (5.12 * passes as f32).round() as u32));
    match shaping.form {
        _ if shaping.thickness == 0.0 => Default::default(),
        Form::Camera => [vec![normals], vec![]],
        Form::DeepSlab => [vec![normals], vec![broad]],
        Form::DeepBalloon => [
            vec![(Field::Pinned, MOST_PASSES), normals],
            vec![(Field::Structure, MOST_PASSES), broad, (Field::CentralNormals, passes)],
        ],
        _ => Default::default(),
    }
}

fn job_for(Solid { shaping, color, .. }: &Solid, model: &Model, (opened, closed): (&Opened, &Closed)) -> Job {
    let base = &model.meshed.base;
    let reference = if shaping.reference_depth > 0.0 { shaping.reference_depth } else { base.reference };
    let direction = shaping.depth_direction.normalize_or(base.slope.extend(1.0).normalize());
    Job {
        linked: opened.count,
        color: *color,
        vertices: closed.count,
        slope: direction.truncate() / direction.z.max(STEEPEST_DIRECTION),
        form: shaping.form as u32,
        thickness: shaping.thickness,
        depth_scale: shaping.depth_scale,
        calibrated: base.reference,
        shift: shaping.depth_scale * (reference - base.reference + shaping.reference_shift),
        peak: opened.peak,
        edge_round: shaping.edge_round,
        front_inflation: shaping.front_inflation,
        smooth_weight: shaping.smooth_weight,
        layer_scale: shaping.layer_scale,
        background_depth: shaping.background_depth,
        has_vertex_colors: shaping.has_vertex_colors.into(),
        keeps_creases: (shaping.smooth == 0).into(),
        ..Job::default()
    }
}

impl Stage {
    pub(super) fn shape_solid(
        &mut self,
        shop: &mut Workshop,
        name: &PassName,
        solid: &Solid,
    ) -> Result<Outcome, String> {
        let (gpu, shaping) = (shop.gpu, &solid.shaping);
        let Some(order) = solid.order(shop.assets) else { return Ok(Outcome::Waiting) };
        let (model, failure) = shop.modeller.model(gpu, name, order, *shaping);
        shop.trouble = shop.trouble.take().or(failure.map(|cause| format!("{}: {cause}", name.0)));
        let is_usable = |model: &Model| model.will_do_for(shaping) || self.result.is_none();
        let Some(model) = model.filter(is_usable) else { return Ok(Outcome::Waiting) };
        let Some((opened, closed)) = &model.mesh else {
            return Ok(if self.is_stale(0) { Outcome::Made(nothing(gpu)) } else { Outcome::Unchanged });
        };
        shop.reserve(closed.count, 0)?;
        if !self.is_stale(closed.lineage) {
            return Ok(Outcome::Unchanged);
        }
        let vertices = Vertices::reusing(gpu, self.own_result(), closed.count, true);
        self.solid.record(shop, shaping, job_for(solid, &model, (opened, closed)), (opened, closed), &vertices)?;
        let surface = Some(model.surface((opened, closed), shaping));
        Ok(Outcome::Made(Computed {
            vertices,
            count: closed.count,
            surface,
            lineage: closed.lineage,
            version: unique(),
        }))
    }
}

impl SolidState {
    fn record(
        &mut self,
        shop: &mut Workshop,
        shaping: &Shaping,
        job: Job,
        (opened, closed): (&Opened, &Closed),
        output: &Vertices,
    ) -> Result<(), String> {
        let (gpu, blank, [spare, _]) = (shop.gpu, &shop.blanks.to_read, &shop.blanks.to_write);
        let (kernels, rounds) = (Kernels::of(gpu), blurs_for(shaping));
        let last = rounds.iter().flatten().map(|&(field, _)| field).max_by_key(|&field| field as u32);
        let (fields, is_new) = match last {
            Some(last) => self.fields.of_size(gpu, field_bytes(last, opened.count))?,
            None => (spare.clone(), false),
        };
        if is_new {
            self.blurred = Default::default();
        }
        let [positions, frames, extras] = output.buffers_or(spare);
        let sheet =
            Bound { job, links: &opened.links, fields: &fields, spots: &opened.spots, layers: &closed.layers, extras };
        for mut blurs in rounds {
            blurs.retain(|&(field, _)| self.is_stale(field, opened.version, shaping));
            if !blurs.is_empty() {
                let mut starting = Bound { ..sheet };
                blurs.iter().enumerate().for_each(|(lane, &(field, _))| starting.job.fields[lane] = field as u32);
                let groups = groups_for(opened.count, GROUP).with_z(blurs.len() as u32);
                starting.run(shop, &kernels.start_fields, [blank, positions], groups);
                sheet.blur(shop, &blurs);
            }
        }

        // Each move reads one buffer and writes the other, and the last must write the result.
        let moves = [
            vec![&kernels.smooth; shaping.smooth as usize],
            vec![&kernels.raise; usize::from(shaping.layer_scale != 0.0)],
        ]
        .concat();
        let bytes = Vertices::STRIDE * u64::from(closed.count);
        let other = if moves.is_empty() { blank.clone() } else { self.spare_positions.of_size(gpu, bytes)?.0 };
        let mut pair = if moves.len() % 2 == 0 { [&other, positions] } else { [positions, &other] };
        let groups = groups_for(closed.count, GROUP);
        sheet.run(shop, &kernels.place, pair, groups);

        let creases = match shaping.smooth {
            0 => spare.clone(),
            _ => self.creases.of_size(gpu, field_bytes(Field::Normals, closed.count))?.0,
        };
        let whole = Bound { job: Job { linked: closed.count, ..job }, links: &closed.links, fields: &creases, ..sheet };
        if shaping.smooth > 0 {
            whole.run(shop, &kernels.find_creases, [pair[1], frames], groups);
            whole.blur(shop, &[(Field::Normals, CREASE_PASSES)]);
        }
        for kernel in moves {
            pair.reverse();
            whole.run(shop, kernel, pair, groups);
        }
        whole.run(shop, &kernels.frame, [positions, frames], groups);
        Ok(())
    }

    /// Whether a field has to be blurred. From then on it counts as having been.
    fn is_stale(&mut self, field: Field, sheet: u64, shaping: &Shaping) -> bool {
        // These two are blurred at a depth scale of 1, from which any other follows.
        let is_steady = matches!(field, Field::Pinned | Field::Structure);
        let from = hash_of((sheet, (!is_steady).then_some((shaping.depth_scale.to_bits(), shaping.normal_smooth))));
        std::mem::replace(&mut self.blurred[field as usize], from) != from
    }
}

/// A mesh cannot be empty, so this has one face, which is trimmed.
fn nothing(gpu: &Gpu) -> Computed {
    let vertices = Vertices::reusing(gpu, None, 1, true);
    gpu.write(&vertices.frames, &[Vec4::W]);
    Computed { vertices, count: 1, surface: Some(Surface::with_room_for(gpu, 1, 1)), lineage: 0, version: unique() }
}
