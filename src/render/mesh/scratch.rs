//! A buffer that is kept while its size will do.

use wgpu::{Buffer, BufferUsages};

use crate::render::Gpu;

#[derive(Default)]
pub struct Scratch(Option<Buffer>);

impl Scratch {
    /// Also says whether it is a new one. That has room to spare, since cuts add vertices a few at a time.
    pub fn of_size(&mut self, gpu: &Gpu, bytes: u64) -> Result<(Buffer, bool), String> {
        check_bytes(gpu, bytes)?;
        self.0.take_if(|old| !(bytes..=8 * bytes).contains(&old.size()));
        let (is_new, size) = (self.0.is_none(), (bytes + bytes / 8).min(gpu.largest_binding()) & !15);
        Ok((self.0.get_or_insert_with(|| gpu.buffer("scratch", size, BufferUsages::STORAGE)).clone(), is_new))
    }
}

pub fn check_bytes(gpu: &Gpu, bytes: u64) -> Result<(), String> {
    let fits = bytes <= gpu.largest_binding();
    fits.then_some(()).ok_or_else(|| {
        "it is too fine for this GPU; use fewer vertices, or for a picture lower subdivide or raise edge_length".into()
    })
}
