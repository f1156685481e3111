//! Whether two renders show the same picture.

/// The peak signal-to-noise ratio of the colours, in decibels; 99 if they are equal.
pub fn psnr(a: &[[u8; 4]], b: &[[u8; 4]]) -> f64 {
    let error = |(a, b): (&[u8; 4], &[u8; 4])| {
        (0..3).map(|channel| f64::from(a[channel].abs_diff(b[channel])).powi(2)).sum::<f64>()
    };
    let mean = a.iter().zip(b).map(error).sum::<f64>() / (3 * a.len()) as f64;
    (10.0 * (255.0 * 255.0 / mean).log10()).min(99.0)
}

/// The share of pixels where one hits and the other misses, or depths differ by over 0.02 + 0.2%.
pub fn share_off(depths: &[f32], reference: &[f32]) -> f64 {
    let agree = |depth: f32, wanted: f32| {
        depth == wanted || wanted.is_finite() && (depth - wanted).abs() <= 0.02 + 0.002 * wanted
    };
    depths.iter().zip(reference).filter(|&(&depth, &wanted)| !agree(depth, wanted)).count() as f64
        / reference.len() as f64
}
