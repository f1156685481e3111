//! Marches a quarter of the pixels, fills in between where they agree, and lists the rest to be marched too.

use glam::UVec2;
use wgpu::{BindingResource, Buffer, BufferUsages};

use crate::render::kernel::{Kernel, Slot, shaders};
use crate::render::targets::{Targets, squares};
use crate::render::view::View;
use crate::render::{Gpu, Recorder};

/// Listed pixels in one row of workgroups.
pub const LIST_ROW: u32 = 2048;
/// In place of a list's length: every second pixel, both ways.
pub const SPARSE: u32 = u32::MAX;

pub struct Interpolation {
    kernel: Kernel,
    view: Buffer,
    /// The list that stands for the first round's pixels.
    sparse: Buffer,
    /// What the first round's pixels leave for the second's.
    notes: Buffer,
    /// The second round's, and the size of its dispatch.
    unknown: Buffer,
    pub dispatch: Buffer,
}

impl Interpolation {
    pub fn new(gpu: &Gpu, view: &Buffer) -> Self {
        let source = format!("{}const LIST_ROW = {LIST_ROW}u;\n{}", View::source(), shaders!("targets", "interpolate"));
        Self {
            kernel: Kernel::new(
                gpu,
                &source,
                &[&[Slot::Uniform, Slot::Write, Slot::Write], Targets::SLOTS],
                "interpolate",
            ),
            view: view.clone(),
            sparse: gpu.buffer_of("sparse pixels", &[SPARSE, 0], BufferUsages::STORAGE),
            notes: gpu.buffer("notes", 12, BufferUsages::STORAGE),
            unknown: gpu.buffer("unknown pixels", 8, BufferUsages::STORAGE),
            dispatch: gpu.buffer("unknown pixels' dispatch", 12, BufferUsages::STORAGE | BufferUsages::INDIRECT),
        }
    }

    /// Whether this GPU can hold a list for a picture of this size.
    pub fn fits(gpu: &Gpu, size: UVec2) -> bool {
        list_bytes(size) <= gpu.largest_binding()
    }

    pub fn make_room(&mut self, gpu: &Gpu, size: UVec2) {
        if self.unknown.size() != list_bytes(size) {
            [self.unknown, self.notes] =
                ["unknown pixels", "notes"].map(|label| gpu.buffer(label, list_bytes(size), BufferUsages::STORAGE));
        }
    }

    /// What a marcher binds in each round.
    pub fn rounds(&self) -> [[BindingResource<'_>; 2]; 2] {
        [&self.sparse, &self.unknown].map(|list| [list, &self.notes].map(Buffer::as_entire_binding))
    }

    /// `group` is the side of the workgroups that will march the list.
    pub fn record(&self, gpu: &Gpu, recorder: &mut Recorder, (size, group): (UVec2, u32), targets: &[BindingResource]) {
        gpu.write(&self.unknown, &[0_u32]);
        gpu.write(&self.dispatch, &[LIST_ROW / (group * group), 0, 1]);
        let lists = [&self.view, &self.unknown, &self.dispatch].map(Buffer::as_entire_binding);
        recorder.dispatch(&self.kernel, &[&lists, targets], squares(size, 32).extend(1));
    }
}

/// Three pixels, or one note, for each square of four.
fn list_bytes(size: UVec2) -> u64 {
    4 + 12 * u64::from(squares(size, 2).element_product())
}
