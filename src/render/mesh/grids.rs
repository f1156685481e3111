//! The faces of the meshes that patterns make.

use glam::UVec3;
use wgpu::{Buffer, BufferUsages};

use super::computed::Surface;
use crate::ops::element::Rows;
use crate::plan::layout::{Unread, gpu_struct};
use crate::render::targets::squares;
use crate::render::{Gpu, Recorder};

gpu_struct! {
    pub struct FaceGrid {
        unread: Unread,
        counts: UVec3,
        rising: u32,
    }
}

/// The last surface that was asked for.
#[derive(Default)]
pub struct Grid(Option<(FaceGrid, Surface)>);

impl Grid {
    pub fn surface(&mut self, gpu: &Gpu, recorder: &mut Recorder, counts: UVec3, rows: Rows) -> Surface {
        let grid = FaceGrid { counts, rising: (rows == Rows::Rising).into(), ..FaceGrid::default() };
        self.0.take_if(|(old, _)| *old != grid);
        let make = || {
            let faces = 2 * (counts - UVec3::new(1, 1, 0)).element_product();
            let surface = Surface::with_room_for(gpu, counts.element_product(), faces);
            let uniform = gpu.buffer_of("face grid", &[grid], BufferUsages::UNIFORM);
            let resources = [&uniform, &surface.faces, &surface.uvs].map(Buffer::as_entire_binding);
            let groups = squares(counts.truncate(), 8).extend(counts.z);
            recorder.dispatch(gpu.mesh_shelf.write_faces(gpu), &[&resources], groups);
            (grid, surface)
        };
        self.0.get_or_insert_with(make).1.clone()
    }
}
