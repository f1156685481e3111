//! Pictures as solids: all that the CPU does for them, in three steps from slow to quick.
//!
//! A [`Base`] is the flat mesh with what the pictures say at each vertex. A [`Sheet`] is the base
//! without its small islands and with its cuts open. A [`Shell`] gives the sheet a back and walls.
//! Where the vertices then lie is the GPU's work.
//!
//! The picture is centred in the xy plane with its long side 2. UV (0, 0) is its lower left corner.

mod balloon;
mod base;
mod depth;
pub mod distances;
mod flat;
mod groups;
mod lettering;
pub mod links;
mod mask;
mod matte;
mod normal_maps;
mod outline;
mod pixels;
mod sheet;
mod shell;

use std::sync::Arc;

pub use base::{Base, Layout, Settings, Sources, Spot, Subject};
pub use depth::{Lens, Polarity, Reading, Readings, Scale};
pub use lettering::{Font, Spacing};
pub use matte::{Key, Keying, Traits};
pub use pixels::Pixels;
pub use sheet::{Cuts, Sheet};
pub use shell::{Closing, Shell};

use super::Picture;

/// A picture file, with all that it holds for use as a depth map.
#[derive(Debug)]
pub struct Photo {
    pub picture: Arc<Picture>,
    /// Only if they are finer than the picture's eight bits.
    pub readings: Option<Readings>,
    /// From the file beside it. What is wrong with that matters only if this is a depth map.
    pub lens: Result<Option<Lens>, String>,
}

impl From<Picture> for Photo {
    fn from(picture: Picture) -> Self {
        Self { picture: Arc::new(picture), readings: None, lens: Ok(None) }
    }
}

/// The value that this share of them lie below.
fn percentile(values: &mut [f32], share: f32) -> Option<f32> {
    let index = (values.len().checked_sub(1)? as f64 * f64::from(share)).round() as usize;
    Some(*values.select_nth_unstable_by(index, f32::total_cmp).1)
}
