// What the passes that write 8-bit pictures share.

fn srgb_encoded(linear: vec3f) -> vec3f {
    return select(1.055 * pow(linear, vec3f(1.0 / 2.4)) - 0.055, linear * 12.92, linear < vec3f(0.0031308));
}

fn srgb_decoded(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded < vec3f(0.04045));
}

// Under half a level, so that black stays black.
fn dither(pixel: vec2f) -> f32 {
    return (fract(dot(pixel, vec2f(0.75487767, 0.56984029))) - 0.5) * 0.98 / 255.0;
}
