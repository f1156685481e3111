// Moves bytes and does nothing else, which shows how fast the GPU's memory is.

@group(0) @binding(0) var<storage> original: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> copied: array<vec4f>;

@compute @workgroup_size(256)
fn copy(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 256u + id.x;
    if index < arrayLength(&original) {
        copied[index] = original[index];
    }
}
