//! A colour as hue, saturation and brightness, each from 0 to 1.

use glam::Vec3;

pub const NAMES: [&str; 3] = ["hue", "saturation", "brightness"];

pub fn to_rgb(tint: Vec3) -> Vec3 {
    let pure = Vec3::new(0.0, 4.0, 2.0).map(|turn| (((6.0 * tint.x + turn) % 6.0 - 3.0).abs() - 1.0).clamp(0.0, 1.0));
    // A file holds 255 steps.
    (Vec3::ONE.lerp(pure, tint.y) * tint.z * 255.0).round() / 255.0
}

/// `last` stands for as long as it still gives this colour, so that the hue outlives a pass through grey or black.
pub fn from_rgb(rgb: Vec3, last: Vec3) -> Vec3 {
    let (top, spread) = (rgb.max_element(), rgb.max_element() - rgb.min_element());
    if to_rgb(last).abs_diff_eq(rgb, 1e-4) {
        return last;
    }
    if spread == 0.0 {
        return Vec3::new(0.0, 0.0, top);
    }
    let channel = rgb.max_position();
    let sixths = 2.0 * channel as f32 + (rgb[(channel + 1) % 3] - rgb[(channel + 2) % 3]) / spread;
    Vec3::new((sixths / 6.0).rem_euclid(1.0), spread / top, top)
}
