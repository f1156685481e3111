// Reads a row of four pixels in both of the finish's ways: filtered, and one at a time.

alias Finish = vec4f;

@group(1) @binding(0) var<storage> places: array<f32>;
@group(1) @binding(1) var<storage, read_write> readings: array<mat2x4f>;

@compute @workgroup_size(64)
fn read_light(@builtin(local_invocation_index) index: u32) {
    if index < arrayLength(&places) {
        let x = places[index];
        readings[index] = mat2x4f(vec4f(light_at(vec2f(x / 4.0, 0.5)), 0.0), vec4f(light_in(vec2i(i32(x), 0)), 0.0));
    }
}
