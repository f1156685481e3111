// Draws each vertex as a square that faces the camera: a lit bead, or a sprite of light.

// Smaller dots would flicker between the pixels.
const LEAST_PIXELS = 1.2;

struct Dot {
    @builtin(position) clip: vec4f,
    // From -1 to 1 across the dot.
    @location(0) across: vec2f,
    @location(1) @interpolate(flat, either) color: vec3f,
    // The depth of its middle, its radius, and the share of its area that it would have had.
    @location(2) @interpolate(flat, either) measures: vec3f,
}

@vertex
fn dots(@builtin(vertex_index) corner: u32) -> Dot {
    let point = element_at(corner / 6u);
    let across = vec2f((vec2u(0x32u, 0x2cu) >> vec2(corner % 6u)) & vec2(1u)) * 2.0 - 1.0;
    let depth = camera_space(point.position).z;
    let pixel = max(depth, view.near) * view.pixel_slope;
    let wanted = max(look.size * factor_of(point, look.size_factor), 0.0);
    let radius = max(min(wanted, look.largest_share * f32(view.size.y) * pixel), LEAST_PIXELS * pixel);
    let at = point.position + (view.right * across.x + view.up * across.y) * select(radius, 0.0, wanted == 0.0);
    return Dot(projected(at), across, point.color, vec3f(depth, radius, min(wanted * wanted / (radius * radius), 1.0)));
}

@fragment
fn write_beads(bead: Dot) -> Layers {
    let rest = 1.0 - dot(bead.across, bead.across);
    if rest < 0.0 {
        discard;
    }
    let normal = view.right * bead.across.x + view.up * bead.across.y - view.forward * sqrt(rest);
    return Layers(vec4f(normal, look.finish.z), vec4f(bead.color, 1.0), look.finish.xy);
}

// A sprite fades into what it touches.
@fragment
fn add_sprites(sprite: Dot) -> @location(0) vec4f {
    let behind = textureLoad(scene_depths, vec2u(sprite.clip.xy), 0).x;
    let gap = select(behind, view.far, behind < 0.0) - sprite.measures.x;
    let rest = saturate(1.0 - dot(sprite.across, sprite.across));
    let shown = saturate(1.0 + gap / sprite.measures.y) * (1.0 - haze(sprite.measures.x));
    let light = min(sprite.color * look.finish.z * 2.0 * rest * rest * rest * sprite.measures.z * shown, vec3f(100.0));
    return vec4f(light, max(light.r, max(light.g, light.b)));
}
