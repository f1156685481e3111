//! Draws distance fields, and lights the whole picture.

mod chooser;
mod code;
mod dialect;
mod grid;
mod interpolation;
mod program;
mod source;

use std::num::NonZeroU64;

use wgpu::{BindingResource, Buffer, BufferUsages, TextureView};

pub(super) use chooser::Chooser;
pub use chooser::Policy;
pub use dialect::Dialect;
use grid::{Grid, GridBuffers};
pub(super) use interpolation::Interpolation;
pub use program::{Design, Form, Library, MAX_COMPILED_WORDS, Method, Program};

use super::targets::{TILE, Targets, squares};
use super::view::View;
use super::{Gpu, Recorder};
use crate::plan::tape::{Detail, Record};
use crate::plan::word::Word;
use crate::preset::MAX_FIELD_SIZE;

/// A tape on the GPU.
pub(super) struct Fields {
    gpu: Gpu,
    view: Buffer,
    pub records: Buffer,
    pub details: Buffer,
    interpolation: Interpolation,
    /// The last is the one in use.
    grids: Vec<GridBuffers>,
}

impl Fields {
    pub fn new(gpu: &Gpu, view: &Buffer) -> Self {
        let per_word = |label, size: usize, usage| gpu.buffer(label, (size * MAX_FIELD_SIZE) as u64, usage);
        Self {
            gpu: gpu.clone(),
            view: view.clone(),
            records: per_word("records", size_of::<Record>(), BufferUsages::STORAGE | BufferUsages::UNIFORM),
            details: per_word("details", size_of::<Detail>(), BufferUsages::STORAGE),
            interpolation: Interpolation::new(gpu, view),
            grids: Vec::new(),
        }
    }

    /// Prunes the tape whose numbers are in the buffers, if the program reads a grid.
    pub fn prune(&mut self, recorder: &mut Recorder, program: &Program, words: &[Word], view: &View) {
        if let Some(pruner) = &program.pruner {
            let scene = [&self.view, &self.details, &self.records].map(Buffer::as_entire_binding);
            let grid = Grid::fitted(view, words.len(), program.design.method);
            GridBuffers::rebuild(&mut self.grids, (&self.gpu, recorder), pruner, (grid, words), &scene);
        }
    }

    /// Frees the grids that the program has no use for.
    pub fn keep_only_for(&mut self, program: &Program) {
        self.grids.drain(..self.grids.len().saturating_sub(program.pruner.is_some().into()));
    }

    /// Returns the picture.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        program: &Program,
        view: &View,
        targets: &Targets,
        surroundings: &TextureView,
    ) -> TextureView {
        let (design, group) = (&program.design, program.design.group());
        if design.interpolates {
            self.interpolation.make_room(&self.gpu, view.size);
        }
        let (field, on_targets) = (self.resources(design.method), targets.resources(surroundings, None));
        let [first_round, second_round] = self.interpolation.rounds();
        let run = |recorder: &mut Recorder, kernel, targets: &[BindingResource], side| {
            recorder.dispatch(kernel, &[&field, targets, &first_round], squares(view.size, side).extend(1));
        };
        if let Some(head_starts) = &program.head_starts {
            run(recorder, head_starts, &on_targets, 8 * TILE);
        }
        // The last stage paints, which every pixel needs.
        let (marching, rest) = program.stages.split_at(if design.interpolates { program.stages.len() - 1 } else { 0 });
        if design.interpolates {
            marching.iter().for_each(|kernel| run(recorder, kernel, &on_targets, 2 * group));
            self.interpolation.record(&self.gpu, recorder, (view.size, group), &on_targets);
            let resources = [&field[..], &on_targets, &second_round];
            marching.iter().for_each(|kernel| recorder.dispatch_by(kernel, &resources, &self.interpolation.dispatch));
        }
        rest.iter().for_each(|kernel| run(recorder, kernel, &on_targets, group));
        if view.has_extras == 0 {
            return targets.picture.clone();
        }
        let picture = targets.with_extras(&self.gpu);
        let (extras, on_targets) = (program.extras(&self.gpu), targets.resources(surroundings, Some(picture)));
        if design.interpolates {
            run(recorder, extras, &on_targets, 16);
        }
        recorder.dispatch(extras, &[&field, &on_targets, &second_round], squares(view.size, 8).extend(1));
        picture.clone()
    }

    /// What the WGSL of [`Design::field`] binds.
    pub fn resources(&self, method: Method) -> Vec<BindingResource<'_>> {
        let mut resources = vec![self.view.as_entire_binding(), self.details.as_entire_binding()];
        if method.interprets() {
            resources.push(self.records.as_entire_binding());
        } else {
            let size = NonZeroU64::new((MAX_COMPILED_WORDS * size_of::<Record>()) as u64);
            resources.push(BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.records, offset: 0, size }));
        }
        resources.extend(self.grids.last().filter(|_| method.prunes()).into_iter().flat_map(GridBuffers::resources));
        resources
    }
}
