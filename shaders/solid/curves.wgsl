// The curves of a balloon.

fn smootherstep(share: f32) -> f32 {
    let b = saturate(share);
    return b * b * b * (b * (6.0 * b - 15.0) + 10.0);
}

// How far a front with `k` balloons' worth of bulge swells for `a` more: volumes add, not heights.
// This is cbrt(p³ + q) - p, without the cancellation.
fn inflation(k: f32, a: f32) -> f32 {
    let p = k + 0.25;
    let q = a * (a * a + 0.75 * a + 0.1875);
    let y = pow(p * p * p + q, 1.0 / 3.0);
    return q / (y * y + y * p + p * p);
}
