// Outlines of pictures and of text, extruded. Each is a grid of distances that lies in `details`
// after the tape's own, twelve to each `more`, so that no kernel needs another binding.

// As in `geometry/solid/distances.rs`: even across the picture, and ever wider apart outside it.
fn outline_lines(grid: vec4f, index: vec2f) -> vec2f {
    let even = (2.0 * index / (grid.y - 1.0) - 1.0) / grid.z;
    let beyond = max(abs(even) - 1.0, vec2f());
    return even + sign(even) * grid.w * beyond * beyond;
}

fn outline_index(grid: vec4f, p: vec2f) -> vec2f {
    let beyond = (sqrt(1.0 + 4.0 * grid.w * max(abs(p) - 1.0, vec2f())) - 1.0) / (2.0 * grid.w);
    return ((clamp(p, vec2f(-1.0), vec2f(1.0)) + sign(p) * beyond) * grid.z + 1.0) * 0.5 * (grid.y - 1.0);
}

fn outline_node(grid: vec4f, index: u32) -> f32 {
    return details[u32(grid.x) + index / 12u].more[index % 12u / 4u][index % 4u];
}

// `grid`: where it starts, its lines each way, the share of them that are even, and the others' spread.
fn to_outline(grid: vec4f, p: vec2f) -> f32 {
    let within = clamp(p, outline_lines(grid, vec2f()), -outline_lines(grid, vec2f()));
    let cell = clamp(floor(outline_index(grid, within)), vec2f(), vec2f(grid.y - 2.0));
    let low = outline_lines(grid, cell);
    let share = (within - low) / (outline_lines(grid, cell + 1.0) - low);
    let below = u32(cell.y * grid.y + cell.x);
    let above = below + u32(grid.y);
    let left = vec2f(outline_node(grid, below), outline_node(grid, above));
    let rows = mix(left, vec2f(outline_node(grid, below + 1u), outline_node(grid, above + 1u)), share.x);
    let distance = mix(rows.x, rows.y, share.y);
    return select(length(vec3f(p - within, distance)), distance, all(p == within));
}

// k: half the long side, half the thickness, rounding, growth.
fn shape_extrude_cutout(p: vec3f, k: vec4f, slot: u32) -> f32 {
    let grid = details[slot].more[0];
    // Until the grid has been worked out, it has no lines.
    if grid.y == 0.0 {
        return FARTHEST;
    }
    return to_rectangle(vec2f(to_outline(grid, p.xy / k.x) * k.x - k.w, abs(p.z) - k.y) + k.z) - k.z;
}

fn shape_extrude_text(p: vec3f, k: vec4f, slot: u32) -> f32 {
    return shape_extrude_cutout(p, k, slot);
}

fn color_extrude_cutout(p: vec3f, k: vec4f, slot: u32) -> vec3f {
    return vec3f(1.0);
}

fn color_extrude_text(p: vec3f, k: vec4f, slot: u32) -> vec3f {
    return vec3f(1.0);
}
