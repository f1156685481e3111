// Three unrelated simplex noises, each from about -1 to 1. They share one lattice and one hash for
// each corner, which costs little more than a single noise.

fn stirred(seed: u32) -> u32 {
    let once = (seed ^ (seed >> 15u)) * 0x2f6b53a5u;
    return once ^ (once >> 14u);
}

// Makes a float of either sign, between a half and one in size, from the bits alone.
fn slope_from(bits: vec3u) -> vec3f {
    return bitcast<vec3f>((bits & vec3u(0x807fffffu)) | vec3u(0x3f000000u));
}

fn corner_noise(seed: u32, offset: vec3f) -> vec3f {
    let hash = stirred(seed);
    let along = slope_from(hash * vec3u(0x9e3779b1u, 0x6c8e9cf5u, 0xb5297a4du)) * offset.x
        + slope_from(hash * vec3u(0x7feb352du, 0xc2b2ae3du, 0x58f1aaadu)) * offset.y
        + slope_from(hash * vec3u(0xa136aaadu, 0x3c6ef373u, 0xd35a2d97u)) * offset.z;
    let falloff = max(0.5 - dot(offset, offset), 0.0);
    return along * (falloff * falloff) * (falloff * falloff);
}

fn noise(p: vec3f) -> vec3f {
    const STRIDES = vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    let cell = floor(p + (p.x + p.y + p.z) / 3.0);
    let offset = p - cell + (cell.x + cell.y + cell.z) / 6.0;
    // The simplex's corners are reached by stepping along the axes, the largest offset first.
    let beats = vec3(offset.x >= offset.y, offset.y >= offset.z, offset.z > offset.x);
    let second = beats & !beats.zxy;
    let third = beats | !beats.zxy;
    let seed = dot(bitcast<vec3u>(vec3i(cell)), STRIDES);
    let all_ones = vec3u(1u);
    return 64.0 * (corner_noise(seed, offset)
        + corner_noise(seed + dot(select(vec3u(), STRIDES, second), all_ones), offset - vec3f(second) + 1.0 / 6.0)
        + corner_noise(seed + dot(select(vec3u(), STRIDES, third), all_ones), offset - vec3f(third) + 1.0 / 3.0)
        + corner_noise(seed + STRIDES.x + STRIDES.y + STRIDES.z, offset - 0.5));
}

// A vector from -1 to 1 that depends on the index alone.
fn random_vector(index: u32) -> vec3f {
    let hash = stirred(stirred(index + 1u) * 0x9e3779b1u);
    return vec3f(bitcast<vec3i>(hash * vec3u(0x7feb352du, 0xc2b2ae3du, 0xa136aaadu))) / 2147483648.0;
}
