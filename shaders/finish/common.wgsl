// What every finishing pass has: its numbers, a picture to read and a way to filter it.

@group(0) @binding(0) var<uniform> finish: Finish;
@group(0) @binding(1) var blended: sampler;
@group(0) @binding(2) var picture: texture_2d<f32>;
// What the pass combines with the picture.
@group(0) @binding(3) var other: texture_2d<f32>;

// Just within a half float.
const BRIGHTEST = 6e4f;

// Piled sprites can add up to infinity, which filtering turns to NaN. Only the bits are sure to tell.
fn bounded(light: vec3f) -> vec3f {
    return select(light, vec3f(BRIGHTEST), (bitcast<vec3u>(light) & vec3u(0x7fffffffu)) >= vec3u(0x7f800000u));
}

fn light_at(uv: vec2f) -> vec3f {
    return bounded(textureSampleLevel(picture, blended, uv, 0.0).rgb);
}

fn light_in(pixel: vec2i) -> vec3f {
    return bounded(textureLoad(picture, pixel, 0).rgb);
}

fn other_at(uv: vec2f) -> vec3f {
    return textureSampleLevel(other, blended, uv, 0.0).rgb;
}

fn luminance(light: vec3f) -> f32 {
    return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

fn aspect() -> vec2f {
    let size = vec2f(textureDimensions(picture));
    return vec2f(size.x / size.y, 1.0);
}

fn is_inside(uv: vec2f) -> bool {
    return all(uv == saturate(uv));
}
