//! Text as a picture.

use ab_glyph::{Font as _, FontVec, OutlinedGlyph, ScaleFont, point};
use glam::{UVec2, Vec2};

use super::pixels::Pixels;

const LONGEST_SIDE: f32 = 3000.0;
const TALLEST_LETTER: f32 = 800.0;
/// Laying out at this size loses nothing to the rounding of bounds.
const TRIAL_SIZE: f32 = 1000.0;

#[derive(Debug)]
pub struct Font(pub FontVec);

/// In heights of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spacing {
    pub letters: f32,
    pub lines: f32,
}

impl Font {
    /// How much of each pixel the letters cover. Lines are centred, and the picture is no larger than they are.
    pub(super) fn drawn(&self, text: &str, spacing: Spacing) -> Result<Pixels<u8>, String> {
        if let Some(lacking) = text.chars().find(|&letter| !letter.is_whitespace() && self.0.glyph_id(letter).0 == 0) {
            return Err(format!("the font has no {lacking:?}; name another in `font`"));
        }
        let [low, high] = bounds_of(&self.laid_out(text, spacing, TRIAL_SIZE)).ok_or("the text has nothing to draw")?;
        let size = (TRIAL_SIZE * LONGEST_SIDE / (high - low).max_element()).min(TALLEST_LETTER);
        let glyphs = self.laid_out(text, spacing, size);
        let [low, high] = bounds_of(&glyphs).ok_or("the text has nothing to draw")?;
        let mut pixels = Pixels::from_fn((high - low).as_uvec2().max(UVec2::ONE), |_| 0_u8);
        let width = pixels.width();
        for glyph in glyphs {
            let corner = (corners_of(&glyph)[0] - low).as_uvec2();
            glyph.draw(|x, y, cover| {
                let pixel = &mut pixels.values[(corner.y + y) as usize * width + (corner.x + x) as usize];
                *pixel = pixel.saturating_add((cover * 255.0).round() as u8);
            });
        }
        Ok(pixels)
    }

    fn laid_out(&self, text: &str, spacing: Spacing, size: f32) -> Vec<OutlinedGlyph> {
        let (font, mut glyphs) = (self.0.as_scaled(size), Vec::new());
        for (number, line) in text.lines().enumerate() {
            let (mut x, mut last, mut placed) = (0.0, None, Vec::new());
            for id in line.chars().map(|letter| font.glyph_id(if letter.is_whitespace() { ' ' } else { letter })) {
                x += last.replace(id).map_or(0.0, |last| font.kern(last, id) + spacing.letters * size);
                placed.push((id, x));
                x += font.h_advance(id);
            }
            let y = number as f32 * spacing.lines * size;
            let glyph =
                |(id, start): (ab_glyph::GlyphId, f32)| id.with_scale_and_position(size, point(start - x / 2.0, y));
            glyphs.extend(placed.into_iter().map(glyph).filter_map(|glyph| font.outline_glyph(glyph)));
        }
        glyphs
    }
}

fn corners_of(glyph: &OutlinedGlyph) -> [Vec2; 2] {
    [glyph.px_bounds().min, glyph.px_bounds().max].map(|corner| Vec2::new(corner.x, corner.y))
}

fn bounds_of(glyphs: &[OutlinedGlyph]) -> Option<[Vec2; 2]> {
    glyphs.iter().map(corners_of).reduce(|[low, high], [min, max]| [low.min(min), high.max(max)])
}
