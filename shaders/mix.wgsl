// The last pass: fades from one finished picture to another, dims the result, and fits it to its target.

@group(0) @binding(0) var<uniform> faders: Faders;
@group(0) @binding(1) var leaving: texture_2d<f32>;
@group(0) @binding(2) var coming: texture_2d<f32>;
@group(0) @binding(3) var blended: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the target.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 1u, index >> 1u)) * 2.0;
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

// For setting a projector up: a grid and a circle, the outermost pixels, colour bars, and the darkest and brightest greys.
fn test_pattern(pixel: vec2f) -> vec3f {
    let size = faders.size;
    let cell = floor(min(size.x, size.y) / 10.0) + 1.0;
    let out = floor(pixel) - floor(size / 2.0);
    let at = out / cell;
    if any(pixel < vec2f(2.0)) || any(pixel > size - 2.0) {
        return vec3f(1.0, 0.0, 0.0);
    }
    if abs(at.x + 0.5 / cell) < 4.0 && abs(at.y + 0.5 / cell) < 1.0 {
        let bar = u32(at.x + 4.0);
        let colors = vec3f(~vec3u(bar >> 1u, bar >> 2u, bar) & vec3u(1u));
        let grey = select(4u * bar, 255u - 4u * (7u - bar), bar > 3u);
        return select(vec3f(f32(grey) / 255.0), colors, at.y < 0.0);
    }
    let ring = saturate(1.5 - abs(length(out) - 4.5 * cell));
    let line = select(0.08, select(0.5, 1.0, any(out == vec2f(0.0))), any(out - cell * round(at) == vec2f(0.0)));
    return vec3f(max(ring, line));
}

@fragment
fn fade(corner: Corner) -> @location(0) vec4f {
    let uv = (corner.uv - 0.5) * faders.crop + 0.5;
    var shown = textureSampleLevel(coming, blended, uv, 0.0);
    if faders.share < 1.0 {
        // In linear light, as two projectors would add up, so the middle of a fade does not sag.
        let before = textureSampleLevel(leaving, blended, uv, 0.0);
        let light = mix(srgb_decoded(before.rgb), srgb_decoded(shown.rgb), faders.share);
        shown = vec4f(srgb_encoded(light), mix(before.a, shown.a, faders.share));
    }
    if faders.shows_pattern != 0u {
        shown = vec4f(test_pattern(corner.position.xy), 1.0);
    }
    // The dimmer works on encoded values, so that its travel looks even.
    var encoded = shown.rgb * faders.brightness;
    // Turned on its side, so as not to add up with the dither that the pictures have.
    if min(faders.share, faders.brightness) < 1.0 {
        encoded = saturate(encoded + dither(corner.position.yx));
    }
    let alpha = select(1.0, shown.a * faders.brightness, faders.has_alpha != 0u);
    return vec4f(select(encoded, srgb_decoded(encoded), faders.target_encodes != 0u), alpha);
}
