//! What one frame is drawn from.

use std::sync::Arc;

use super::Assets;
use crate::preset::Knobs;

/// A preset at one moment.
#[derive(Clone, Debug)]
pub struct Shot {
    /// With their modulation added.
    pub live: Knobs,
    pub assets: Arc<Assets>,
}

impl Shot {
    pub fn is_same(&self, other: &Self) -> bool {
        self.live.is_same(&other.live) && Arc::ptr_eq(&self.assets, &other.assets)
    }
}

/// A transition from another preset, at one moment.
#[derive(Clone, Debug)]
pub struct Change {
    pub leaving: Shot,
    /// How far it has come, from 0 to 1.
    pub share: f32,
    pub is_morph: bool,
}
