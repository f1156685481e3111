//! A place in a list, and the part of the list that is in view around it.

use std::ops::Range;

#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub at: usize,
    top: usize,
}

impl Cursor {
    pub fn on(at: usize) -> Self {
        Self { at, top: 0 }
    }

    pub fn shift(&mut self, by: isize, count: usize) {
        self.at = self.at.saturating_add_signed(by).min(count.saturating_sub(1));
    }

    pub fn scroll(&mut self, count: usize, height: usize) -> Range<usize> {
        let margin = (height / 4).min(3);
        let top = self.top.min(self.at.saturating_sub(margin)).max((self.at + margin + 1).saturating_sub(height));
        self.top = top.min(count.saturating_sub(height));
        self.top..count.min(self.top + height)
    }
}
