//! Which pixels belong to the subject.

use std::ops::Range;

use glam::UVec2;

use super::groups::Groups;
use super::pixels::Pixels;

/// A region of fewer pixels than this is dirt.
const SPECK: u32 = 16;
/// So many pixels inside an outline still hold some of the background.
const FRINGE: usize = 2;

pub type Mask = Pixels<bool>;

/// Connected pixels of one value.
#[derive(Clone, Copy)]
struct Region {
    pixels: u32,
    low: UVec2,
    /// Just past its last column and row.
    high: UVec2,
}

impl Mask {
    pub fn is_empty(&self) -> bool {
        !self.values.contains(&true)
    }

    pub fn drop_specks(&mut self) {
        self.flip_regions(true, |region, largest| region.pixels < SPECK.min(largest));
    }

    /// Fills those that are no wider than `span` and hold no more than `area`, both in pixels.
    pub fn fill_holes(&mut self, span: f32, area: f32) {
        let size = self.size;
        self.flip_regions(false, |Region { pixels, low, high }, _| {
            let is_enclosed = low.min_element() > 0 && high.cmplt(size).all();
            is_enclosed && (high - low).max_element() as f32 <= span && pixels as f32 <= area
        });
    }

    /// The pixels that owe nothing to the background, and those of limbs too thin to have any such.
    pub fn core(&self) -> Self {
        let mut core = (0..FRINGE).fold(self.clone(), |mask, _| mask.spread(false));
        let near = (0..2 * FRINGE).fold(core.clone(), |mask, _| mask.spread(true));
        for ((is_core, is_near), is_inside) in core.values.iter_mut().zip(near.values).zip(&self.values) {
            *is_core |= is_inside & !is_near;
        }
        core
    }

    /// With `value` grown by one pixel.
    fn spread(self, value: bool) -> Self {
        let (mut grown, width) = (self.clone(), self.width());
        let merge = |into: &mut [bool], from: &[bool]| {
            for index in 0..into.len().min(from.len()) {
                into[index] = ((into[index] == value) | (from[index] == value)) == value;
            }
        };
        merge(&mut grown.values[width..], &self.values);
        merge(&mut grown.values, &self.values[width..]);
        for (into, from) in grown.values.chunks_mut(width).zip(self.values.chunks(width)) {
            merge(&mut into[1..], from);
            merge(into, &from[1..]);
        }
        grown
    }

    /// `goes` is given each region of `value`, and the pixels in the largest. Parts of the subject
    /// that touch at a corner are apart, and so the background passes between them.
    fn flip_regions(&mut self, value: bool, goes: impl Fn(Region, u32) -> bool) {
        let (width, reach) = (self.width(), u32::from(!value));
        let (mut runs, mut touching, mut above) = (Vec::<(u32, Range<u32>)>::new(), Vec::new(), 0..0);
        for (y, row) in (0..).zip(self.values.chunks(width)) {
            let (first, mut x) = (runs.len(), 0);
            for alike in row.chunk_by(|a, b| a == b) {
                let run = x..x + alike.len() as u32;
                x = run.end;
                if alike[0] == value {
                    above.start += runs[above.clone()].partition_point(|(_, other)| other.end + reach <= run.start);
                    let met = above.clone().take_while(|&other| runs[other].1.start < run.end + reach);
                    touching.extend(met.map(|other| (other as u32, runs.len() as u32)));
                    runs.push((y, run));
                }
            }
            above = first..runs.len();
        }
        let mut groups = Groups::new(runs.len());
        touching.into_iter().for_each(|(a, b)| groups.join(a, b));
        let (numbers, count) = groups.numbered();
        let mut regions = vec![Region { pixels: 0, low: UVec2::MAX, high: UVec2::ZERO }; count];
        for ((y, run), &number) in runs.iter().zip(&numbers) {
            let Region { pixels, low, high } = &mut regions[number as usize];
            *pixels += run.end - run.start;
            (*low, *high) = (low.min(UVec2::new(run.start, *y)), high.max(UVec2::new(run.end, y + 1)));
        }
        let largest = regions.iter().map(|region| region.pixels).max().unwrap_or(0);
        for ((y, run), _) in runs.into_iter().zip(numbers).filter(|(_, at)| goes(regions[*at as usize], largest)) {
            self.values[y as usize * width..][run.start as usize..run.end as usize].fill(!value);
        }
    }
}
