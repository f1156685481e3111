@group(1) @binding(0) var<storage> pairs: array<vec2f>;
@group(1) @binding(1) var<storage, read_write> swellings: array<f32>;

@compute @workgroup_size(64)
fn inflate(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&pairs) {
        swellings[id.x] = inflation(pairs[id.x].x, pairs[id.x].y);
    }
}
