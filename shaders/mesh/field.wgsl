// The field that is wired to the running step. `with_fields.wgsl` or `without_fields.wgsl` reads it.

// Its first word, and how many it has: none if no field is wired.
var<private> field_words: vec2u;
// Its distance at the element as the step gets it.
var<private> field_distance = NO_FIELD;

const NO_FIELD = 1e6;

// The sum of four samples that points along the normal, and the distance. It is a loop so that
// the interpreter is inlined once.
fn probe_field(p: vec3f, spread: f32) -> vec4f {
    var probed = vec4f();
    for (var tap = 0u; tap < 5u; tap++) {
        let is_middle = f32(tap == 4u);
        let corner = (2.0 * vec3f((vec3(tap) == vec3u(0u, 1u, 2u)) | vec3(tap == 3u)) - 1.0) * (1.0 - is_middle);
        probed += vec4f(corner, is_middle) * distance_to_field(p + corner * spread);
    }
    return probed;
}
