//! Blurs over a mesh's edges.
//!
//! n passes apply the n-th power of a matrix whose eigenvalues, on a mesh of triangles, lie between
//! −½ and 1. There that power is a Chebyshev series whose terms die out after about 4√n, and a term
//! costs as much as a pass. So 256 passes take 68 dispatches, to within a millionth.

use std::sync::LazyLock;

use glam::{UVec3, Vec3, Vec4};
use wgpu::{BindingResource, Buffer, BufferBinding, BufferUsages};

use crate::plan::layout::{Unread, gpu_struct};
use crate::render::kernel::{Kernel, SERIES_STRIDE, groups_for};
use crate::render::mesh::source::GROUP;
use crate::render::{Gpu, Recorder};

pub const MOST_PASSES: u32 = 256;
/// Half the width of the interval that holds the eigenvalues.
pub const HALF_SPECTRUM: f64 = 0.75;
const NEGLIGIBLE: f64 = 1e-6;
/// How many values a field keeps for each vertex.
pub const PLANES: u64 = 4;

/// What is blurred, in the order that forms come to need it. Each has a constant in `shaders/solid/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Normals,
    BroadNormals,
    CentralNormals,
    /// Held on the outline and on cuts.
    Pinned,
    Structure,
}

impl Field {
    pub const NAMES: [&str; 5] = ["NORMALS", "BROAD_NORMALS", "CENTRAL_NORMALS", "PINNED", "STRUCTURE"];
}

gpu_struct! {
    pub struct Term {
        unread: Unread,
        fields: UVec3,
        count: u32,
        weights: Vec3,
        /// From 1.
        number: u32,
        /// To a size that divides [`SERIES_STRIDE`].
        padding: Vec4,
    }
}

/// For each number of passes, the weights of the changes from one term to the next: the sums of the
/// series' coefficients from there on.
static WEIGHTS: LazyLock<Vec<Vec<f32>>> = LazyLock::new(|| {
    let one_more_pass = |series: &Vec<f64>| {
        let mut next = vec![0.0; series.len() + 1];
        for (order, coefficient) in series.iter().enumerate() {
            next[order] += (1.0 - HALF_SPECTRUM) * coefficient;
            next[order + 1] += HALF_SPECTRUM / 2.0 * coefficient;
            next[order.abs_diff(1)] += HALF_SPECTRUM / 2.0 * coefficient;
        }
        Some(next)
    };
    let tails = |series: Vec<f64>| {
        let tails = series.into_iter().scan(1.0, |rest, coefficient| {
            *rest -= coefficient;
            (*rest > NEGLIGIBLE).then_some(*rest as f32)
        });
        tails.collect()
    };
    std::iter::successors(Some(vec![1.0]), one_more_pass).take(MOST_PASSES as usize + 1).map(tails).collect()
});

/// Blurs up to three fields, each by its own number of passes.
pub fn record(
    (gpu, recorder): (&Gpu, &mut Recorder),
    kernel: &Kernel,
    blurs: &[(Field, u32)],
    (count, links, fields): (u32, &Buffer, &Buffer),
) {
    const SPACING: usize = SERIES_STRIDE as usize / size_of::<Term>();
    let (mut terms, mut groups) = (Vec::new(), Vec::new());
    for number in 1..=blurs.iter().map(|&(_, passes)| WEIGHTS[passes as usize].len()).max().unwrap_or(0) {
        let (mut term, mut lanes) = (Term { count, number: number as u32, ..Term::default() }, 0);
        for &(field, passes) in blurs {
            if let Some(&weight) = WEIGHTS[passes as usize].get(number - 1) {
                (term.fields[lanes], term.weights[lanes]) = (field as u32, weight);
                lanes += 1;
            }
        }
        terms.extend([term; SPACING]);
        groups.push(groups_for(count, GROUP).with_z(lanes as u32));
    }
    if !terms.is_empty() {
        let buffer = &gpu.buffer_of("terms", &terms, BufferUsages::UNIFORM);
        let term = BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(size_of::<Term>() as u64) };
        let resources = [BindingResource::Buffer(term), links.as_entire_binding(), fields.as_entire_binding()];
        recorder.dispatch_series(kernel, &resources, &groups);
    }
}
