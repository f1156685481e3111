//! Frames on their way off the GPU. Whoever takes one waits for it, so the next is drawn meanwhile.

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, bounded};
use glam::UVec2;
use wgpu::{Buffer, BufferAsyncError, BufferUsages, SubmissionIndex, Texture, TextureView};

use super::Gpu;
use super::gpu::wait_for;
use super::targets::canvas;

/// A canvas, and the few buffers that its frames take turns in.
pub struct Downloads {
    gpu: Gpu,
    pub canvas: TextureView,
    rows: Rows,
    free: Receiver<Buffer>,
    freed: Sender<Buffer>,
}

pub struct Download {
    device: wgpu::Device,
    rows: Rows,
    buffer: Buffer,
    submission: Option<SubmissionIndex>,
    mapped: Receiver<Result<(), BufferAsyncError>>,
    freed: Sender<Buffer>,
}

/// How a texture lies in a buffer, where each row is padded.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    length: u32,
    stride: u32,
    count: u32,
}

impl Rows {
    pub fn of(texture: &Texture) -> Option<Self> {
        let length = texture.width() * texture.format().block_copy_size(None)?;
        Some(Self {
            length,
            stride: length.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT),
            count: texture.height(),
        })
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.stride) * u64::from(self.count)
    }

    pub fn copy(self, encoder: &mut wgpu::CommandEncoder, texture: &Texture, buffer: &Buffer) {
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(self.stride), ..Default::default() };
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
    }

    pub fn within(self, padded: &[u8]) -> impl Iterator<Item = &[u8]> {
        padded.chunks(self.stride as usize).map(move |row| &row[..self.length as usize])
    }
}

impl Downloads {
    pub fn new(gpu: &Gpu, size: UVec2, count: usize) -> Self {
        let ((freed, free), canvas) = (bounded(count), canvas(gpu, size));
        let rows = Rows::of(canvas.texture()).expect("a canvas can be copied");
        let descriptor = wgpu::BufferDescriptor {
            label: Some("frame"),
            size: rows.bytes(),
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        (0..count).for_each(|_| drop(freed.send(gpu.device.create_buffer(&descriptor))));
        Self { gpu: gpu.clone(), canvas, rows, free, freed }
    }

    /// Whether [`Self::start`] would have to wait for an earlier frame to be done with.
    pub fn is_busy(&self) -> bool {
        self.free.is_empty()
    }

    /// Takes what is on the canvas.
    pub fn start(&self) -> Download {
        let buffer = self.free.recv().expect("a sender is kept here");
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.rows.copy(&mut encoder, self.canvas.texture(), &buffer);
        let (tell, mapped) = bounded(1);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| drop(tell.send(outcome)));
        let submission = self.gpu.queue.submit([encoder.finish()]);
        Download {
            device: self.gpu.device.clone(),
            rows: self.rows,
            buffer,
            submission,
            mapped,
            freed: self.freed.clone(),
        }
    }
}

impl Download {
    /// Waits for the frame, and replaces `pixels` with its RGBA bytes, from the top row down.
    pub fn read_into(self, pixels: &mut Vec<u8>) -> Result<()> {
        wait_for(&self.device, self.submission.clone()).context("the GPU failed")?;
        self.mapped.recv().context("the GPU failed")?.context("the GPU failed")?;
        let padded = self.buffer.get_mapped_range(..).context("the GPU failed")?;
        pixels.clear();
        self.rows.within(&padded).for_each(|row| pixels.extend_from_slice(row));
        Ok(())
    }
}

impl Drop for Download {
    fn drop(&mut self) {
        self.buffer.unmap();
        self.freed.send(self.buffer.clone()).ok();
    }
}
