// Draws meshes as depth, normal and material. The marcher lights them along with the fields.

@group(1) @binding(0) var<uniform> look: Look;
@group(1) @binding(1) var<storage> positions: array<vec4f>;
@group(1) @binding(2) var<storage> frames: array<vec4f>;
@group(1) @binding(3) var<storage> extras: array<vec4u>;
@group(1) @binding(4) var<storage> uvs: array<vec2f>;
@group(1) @binding(5) var<storage> corners: array<u32>;
@group(1) @binding(6) var color_map: texture_2d<f32>;
@group(1) @binding(7) var normal_map: texture_2d<f32>;
@group(1) @binding(8) var repeating: sampler;
@group(1) @binding(9) var scene_depths: texture_2d<f32>;

struct Layers {
    // With the emission in `w`.
    @location(0) normal: vec4f,
    // With the gloss in `w`.
    @location(1) color: vec4f,
    // Roughness and metal.
    @location(2) finish: vec2f,
}

// Depth is near / distance, which is as precise far away as close by.
fn projected(p: vec3f) -> vec4f {
    let local = camera_space(p);
    let jittered = local.xy / view.pixel_slope + vec2f(-view.jitter.x, view.jitter.y) * local.z;
    return vec4f(jittered * 2.0 / vec2f(view.size), view.near, local.z);
}

fn element_at(index: u32) -> Element {
    var element = unpacked(positions[index], frames[index]);
    if look.has_extras != 0u {
        element = with_extras(element, extras[index]);
    }
    element.color *= look.color;
    return element;
}

// The side in view, as the triangle itself tells it.
fn facing_at(from_eye: vec3f) -> vec3f {
    return normalize(cross(dpdy(from_eye), dpdx(from_eye)) * 1e6 - from_eye * 1e-12);
}

// A blend can turn a surface inside out, and files disagree on winding: the side in view is the one
// that is lit. `detailed` is the smooth normal with any bumps.
fn layers_of(facing: vec3f, smooth_normal: vec3f, detailed: vec3f, color: vec3f) -> Layers {
    let agreement = dot(normalize(smooth_normal + facing * 1e-6), facing);
    // Scatter stretches triangles into walls that the vertices' normals know nothing of.
    let normal = mix(facing, normalize(detailed + facing * 1e-6) * sign(agreement), smoothstep(0.35, 0.75, abs(agreement)));
    return Layers(vec4f(normalize(normal), look.finish.z), vec4f(color, 1.0), look.finish.xy);
}

struct Plain {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) from_eye: vec3f,
}

@vertex
fn plain(@location(0) position: vec4f, @location(1) frame: vec4f) -> Plain {
    return Plain(projected(position.xyz), axes_of(frame)[2], position.xyz - view.eye);
}

@fragment
fn write_plain(fragment: Plain) -> Layers {
    return layers_of(facing_at(fragment.from_eye), fragment.normal, fragment.normal, look.color);
}

struct Painted {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) from_eye: vec3f,
    @location(2) color: vec3f,
    // For wires, two of the three barycentric coordinates.
    @location(3) uv: vec2f,
    // With the handedness in `w`.
    @location(4) tangent: vec4f,
}

fn painted_at(index: u32, uv: vec2f) -> Painted {
    let vertex = element_at(index);
    let axes = axes_of(vertex.rotation);
    let tangent = vec4f(axes[0], vertex.handedness);
    return Painted(projected(vertex.position), axes[2], vertex.position - view.eye, vertex.color, uv, tangent);
}

@vertex
fn painted(@builtin(vertex_index) index: u32) -> Painted {
    return painted_at(index, vec2f(uvs[index].x, 1.0 - uvs[index].y));
}

@fragment
fn write_colored(fragment: Painted) -> Layers {
    return layers_of(facing_at(fragment.from_eye), fragment.normal, fragment.normal, fragment.color);
}

@fragment
fn write_skinned(fragment: Painted) -> Layers {
    let texel = textureSample(color_map, repeating, fragment.uv);
    let bump = textureSample(normal_map, repeating, fragment.uv).xyz * 2.0 - 1.0;
    let facing = facing_at(fragment.from_eye);
    if texel.a < look.least_alpha {
        discard;
    }
    let bitangent = cross(fragment.normal, fragment.tangent.xyz) * fragment.tangent.w;
    let bumped = mat3x3f(fragment.tangent.xyz, bitangent, fragment.normal) * bump;
    return layers_of(facing, fragment.normal, bumped, fragment.color * texel.rgb);
}

@vertex
fn wires(@builtin(vertex_index) corner: u32) -> Painted {
    var vertex = painted_at(corners[corner], vec2f(vec2(corner % 3u) == vec2u(0u, 1u)));
    // A little nearer, so that wires show on the solid that they came from.
    vertex.clip.z *= 1.0005;
    return vertex;
}

@fragment
fn write_wires(fragment: Painted) -> Layers {
    let shares = vec3f(fragment.uv, 1.0 - fragment.uv.x - fragment.uv.y);
    let per_pixel = sqrt(dpdx(shares) * dpdx(shares) + dpdy(shares) * dpdy(shares));
    let facing = facing_at(fragment.from_eye);
    // A line thinner than a pixel would break up, so it is drawn dimmer instead.
    let width = look.size * f32(view.size.y) / 1080.0;
    if width == 0.0 || all(shares > per_pixel * 0.5 * max(width, 1.0)) {
        discard;
    }
    return layers_of(facing, fragment.normal, fragment.normal, fragment.color * min(width, 1.0));
}

// With the depth reversed, so that the farthest surface is kept.
@vertex
fn from_behind(@location(0) position: vec4f) -> @builtin(position) vec4f {
    let clip = projected(position.xyz);
    return vec4f(clip.xy, clip.w - clip.z, clip.w);
}

@vertex
fn from_sun(@location(0) position: vec4f) -> @builtin(position) vec4f {
    return vec4f(sun_space(position.xyz), 1.0);
}
