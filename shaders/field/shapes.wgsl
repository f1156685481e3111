// Distances to shapes, in their own frames. `k` is what the operator's `pack` returns.

// The distance of what is not there.
const FARTHEST = 1e5;

// From how far the point is outside each pair of faces.
fn to_box(outside: vec3f) -> f32 {
    return length(max(outside, vec3f(0.0))) + min(max(outside.x, max(outside.y, outside.z)), 0.0);
}

fn to_rectangle(outside: vec2f) -> f32 {
    return length(max(outside, vec2f(0.0))) + min(max(outside.x, outside.y), 0.0);
}

// To the segment from the origin to `end`.
fn to_segment(p: vec2f, end: vec2f) -> f32 {
    return length(p - end * saturate(dot(p, end) / (dot(end, end) + 1e-20)));
}

fn median(v: vec3f) -> f32 {
    return max(min(v.x, v.y), min(max(v.x, v.y), v.z));
}

// k: centre, radius.
fn shape_sphere(p: vec3f, k: vec4f) -> f32 {
    return length(p - k.xyz) - k.w;
}

// k: half the size of the sharp core, edge radius.
fn shape_box(p: vec3f, k: vec4f) -> f32 {
    return to_box(abs(p) - k.xyz) - k.w;
}

// k: radius, thickness.
fn shape_torus(p: vec3f, k: vec4f) -> f32 {
    return length(vec2f(length(p.xy) - k.x, p.z)) - k.y;
}

// k: radius and half height of the sharp core, rounding.
fn shape_cylinder(p: vec3f, k: vec4f) -> f32 {
    return to_rectangle(vec2f(length(p.xy), abs(p.z)) - k.xy) - k.z;
}

fn shape_plane(p: vec3f, k: vec4f) -> f32 {
    return p.z;
}

// k: half the size, half the width of a bar.
fn shape_box_frame(p: vec3f, k: vec4f) -> f32 {
    let along = abs(p) - k.xyz;
    let across = abs(along + k.w) - k.w;
    let flat_bars = min(to_box(vec3f(along.x, across.yz)), to_box(vec3f(across.xy, along.z)));
    return min(flat_bars, to_box(vec3f(across.x, along.y, across.z)));
}

// k: from the middle to one end, thickness.
fn shape_capsule_line(p: vec3f, k: vec4f) -> f32 {
    return length(p - k.xyz * clamp(dot(p, k.xyz) / (dot(k.xyz, k.xyz) + 1e-20), -1.0, 1.0)) - k.w;
}

// k: radius, thickness, half the straight length.
fn shape_chain_link(p: vec3f, k: vec4f) -> f32 {
    return shape_torus(vec3f(p.x, max(abs(p.y) - k.z, 0.0), p.z), k);
}

// k: from the centre to a corner, edge radius. The nearest point is the projection on a simplex.
fn shape_octahedron(p: vec3f, k: vec4f) -> f32 {
    let q = abs(p);
    let excess = q.x + q.y + q.z - k.x;
    let past_edge = (excess - min(q.x, min(q.y, q.z))) / 2.0;
    let past_corner = max(q.x, max(q.y, q.z)) - k.x;
    return length(min(q, vec3f(max(excess / 3.0, max(past_edge, past_corner))))) * sign(excess) - k.y;
}

// k: apothem, half length, edge radius, the angle of one side. One side faces -y.
fn shape_prism(p: vec3f, k: vec4f) -> f32 {
    let q = space_repeat_polar(vec3f(-p.y, p.x, p.z), vec4f(k.w, 1.0 / k.w, 0.0, 0.0));
    let beyond = vec2f(q.x - k.x, max(abs(q.y) - k.x * tan(0.5 * k.w), 0.0));
    return to_rectangle(vec2f(select(beyond.x, length(beyond), beyond.x > 0.0), abs(p.z) - k.y)) - k.z;
}

// k: radius of the base, of the top, half height, edge radius.
fn shape_cone(p: vec3f, k: vec4f) -> f32 {
    let q = vec2f(length(p.xy), p.z);
    let from_rim = q - vec2f(k.x, -k.z);
    let side = vec2f(k.y - k.x, 2.0 * k.z);
    let to_cap = length(vec2f(max(q.x - select(k.y, k.x, q.y < 0.0), 0.0), abs(q.y) - k.z));
    let is_inside = abs(q.y) < k.z && from_rim.x * side.y < from_rim.y * side.x;
    return min(to_cap, to_segment(from_rim, side)) * select(1.0, -1.0, is_inside) - k.w;
}

// k: half the base's width, height, slant height, edge radius. By symmetry, half of one face will do.
fn shape_pyramid(p: vec3f, k: vec4f) -> f32 {
    let outward = max(abs(p.x), abs(p.y));
    let sideways = min(abs(p.x), abs(p.y));
    let from_tip = vec2f(outward, p.z - 0.5 * k.y);
    let above_face = dot(from_tip, k.yx) / k.z;
    let in_face = vec2f(dot(from_tip, vec2f(k.x, -k.y)) / k.z, sideways);
    let to_edges = min(to_segment(in_face, k.zx), to_segment(in_face - vec2f(k.z, 0.0), vec2f(0.0, k.x)));
    let is_over_face = in_face.x < k.z && in_face.y * k.z < in_face.x * k.x;
    let to_face = length(vec2f(above_face, select(to_edges, 0.0, is_over_face)));
    let above_base = p.z + 0.5 * k.y;
    let to_base = length(vec3f(max(vec2f(outward, sideways) - k.x, vec2f(0.0)), above_base));
    return min(to_face, to_base) * select(1.0, -1.0, above_face < 0.0 && above_base > 0.0) - k.w;
}

// k: radius, thickness, sine and cosine of half the angle filled, which is centred on +y.
fn shape_capped_torus(p: vec3f, k: vec4f) -> f32 {
    let is_past_end = abs(p.x) * k.w > p.y * k.z;
    return select(shape_torus(p, k), length(vec3f(vec2f(abs(p.x), p.y) - k.x * k.zw, p.z)) - k.y, is_past_end);
}

// k: radians for each unit, thickness, the ball's radius, phase. The wave is at most √3 steep.
fn shape_gyroid(p: vec3f, k: vec4f) -> f32 {
    let q = p * k.x + k.w;
    return max(abs(dot(sin(q), cos(q.yzx))) / (1.7321 * k.x) - k.y, length(p) - k.z);
}

// k: half the side, iterations, a shaft's share, twist.
fn shape_menger(p: vec3f, k: vec4f) -> f32 {
    var distance = to_box(abs(p) - k.x);
    var q = p / k.x;
    var size = k.x;
    for (var level = 0.0; level < k.y; level += 1.0) {
        let from_middle = abs(q - 2.0 * floor(0.5 * q + 0.5));
        distance = max(distance, (k.z - median(from_middle)) * size);
        q = 3.0 * spin(q, k.w).yzx;
        size /= 3.0;
    }
    return distance;
}

// k: the bound's radius, the unit of length, step factor, the file's number.
fn shape_custom(p: vec3f, k: vec4f, slot: u32) -> f32 {
    let given = users_shape(u32(k.w), p / k.y, details[slot].more[0], details[slot].more[1]) * k.y * k.z;
    return max(clamp(finite_or(given, FARTHEST), -FARTHEST, FARTHEST), length(p) - k.x);
}

fn color_custom(p: vec3f, k: vec4f, slot: u32) -> vec3f {
    let given = users_color(u32(k.w), p / k.y, details[slot].more[0], details[slot].more[1]);
    return saturate(vec3f(finite_or(given.r, 0.0), finite_or(given.g, 0.0), finite_or(given.b, 0.0)));
}

// By the bits, since a compiler may assume that no float is NaN.
fn finite_or(number: f32, otherwise: f32) -> f32 {
    return select(number, otherwise, (bitcast<u32>(number) & 0x7f800000u) == 0x7f800000u);
}

// k.w: the distance.
fn shape_nothing(p: vec3f, k: vec4f) -> f32 {
    return k.w;
}

// k: offset, frequency. The noise is less than ten times as steep as its frequency.
fn shape_noise(p: vec3f, k: vec4f) -> f32 {
    return noise(p * k.w - k.xyz).x * 0.1 / k.w;
}

// These two are read only for their materials.

fn shape_swatch(p: vec3f, k: vec4f) -> f32 {
    return 0.0;
}

fn shape_gradient(p: vec3f, k: vec4f, slot: u32) -> f32 {
    return 0.0;
}

// k: what picks the colour, frequency, phase. `more` has three colours, and their sharpness in `w`.
fn color_gradient(p: vec3f, k: vec4f, slot: u32) -> vec3f {
    var along: f32;
    switch u32(k.x) {
        case 3u: { along = length(p) * k.y; }
        // A whole number of periods goes around, so there is no seam.
        case 4u: { along = atan2(p.x, p.z + 1e-20) / TAU * max(round(2.0 * k.y), 1.0); }
        case 5u: { along = 0.6 * noise(p * k.y).x; }
        default: { along = p[u32(k.x)] * k.y; }
    }
    let thirds = 3.0 * fract(along + k.z);
    let stop = u32(thirds);
    let blur = 0.5 - 0.49 * details[slot].more[0].w;
    let share = smoothstep(0.5 - blur, 0.5 + blur, fract(thirds));
    // Mixing the roots keeps the middle of a gradient from looking washed out.
    let mixed = mix(sqrt(details[slot].more[stop % 3u].rgb), sqrt(details[slot].more[(stop + 1u) % 3u].rgb), share);
    return mixed * mixed;
}
