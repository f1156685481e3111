//! Sums the area that a trim has left, as a tree over the faces, for scattered points to find it by.

use wgpu::{Buffer, BufferUsages};

use super::rebuild::Job;
use super::scratch::Scratch;
use super::source::GROUP;
use super::stage::Workshop;
use crate::render::kernel::groups_for;

/// Node n has so many children, from `BRANCHES * n + 1` on.
pub const BRANCHES: u32 = 8;

/// The first node and the number of nodes of each level above the faces, from the root down.
fn levels(faces: u32) -> Vec<(u32, u32)> {
    let below = |&(first, count): &(u32, u32)| Some((first + count, count * BRANCHES)).filter(|next| next.1 < faces);
    std::iter::successors(Some((0, 1)), below).collect()
}

/// The node that stands for the first face. Only those before it are stored.
pub fn first_leaf(faces: u32) -> u32 {
    levels(faces).iter().map(|(_, count)| count).sum()
}

pub fn record(
    shop: &mut Workshop,
    scratch: &mut Scratch,
    job: Job,
    [areas, faces]: [&Buffer; 2],
) -> Result<Buffer, String> {
    let (gpu, blanks) = (shop.gpu, shop.blanks);
    let (tally, _) = scratch.of_size(gpu, (4 * u64::from(job.first_leaf)).next_multiple_of(16))?;
    for (first_node, count) in levels(job.faces).into_iter().rev() {
        let uniform = gpu.buffer_of("job", &[Job { first_node, ..job }], BufferUsages::UNIFORM);
        let buffers = [&uniform, areas, &blanks.to_read, faces, &blanks.to_write[0], &tally, faces];
        let resources = buffers.map(Buffer::as_entire_binding);
        shop.recorder.dispatch(gpu.mesh_shelf.tally(gpu), &[&resources], groups_for(count, GROUP));
    }
    Ok(tally)
}
