//! Operators that make meshes, and that change them one vertex at a time.

mod shapes;
mod shaping;

pub use shapes::*;
pub use shaping::*;
