// What every way of evaluating a field does with a word's numbers.

@group(0) @binding(1) var<storage> details: array<Detail>;

// The point in the frame of the operator in `slot`.
fn place(slot: u32, p: vec3f) -> vec3f {
    let point = vec4f(p, 1.0);
    return vec3f(dot(records[slot].rows[0], point), dot(records[slot].rows[1], point), dot(records[slot].rows[2], point));
}

// The part of `place` that is left when the matrix only reorders the axes.
fn shift(slot: u32) -> vec3f {
    return vec3f(records[slot].rows[0].w, records[slot].rows[1].w, records[slot].rows[2].w);
}
