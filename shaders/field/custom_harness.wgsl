// Follows a user's file, and gives the renderer its way in.

// Counts the turns of the file's loops.
var<private> stairwell_turns: u32;

fn stairwell_knobs(low: vec4f, high: vec4f) -> Knobs {
    stairwell_turns = 0u;
    return Knobs(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
}

fn stairwell_shape(p: vec3f, low: vec4f, high: vec4f) -> f32 {
    return shape(p, stairwell_knobs(low, high));
}

fn stairwell_color(p: vec3f, low: vec4f, high: vec4f) -> vec3f {
    return color(p, stairwell_knobs(low, high));
}

// Only for checking, so that what a compute shader cannot do is refused.
@compute @workgroup_size(1)
fn stairwell_check() {
    _ = stairwell_shape(stairwell_color(vec3f(), vec4f(), vec4f()), vec4f(), vec4f());
}
