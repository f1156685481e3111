// A fixed amount of arithmetic, whose time shows whether the GPU is at its full clock.

@group(0) @binding(0) var<storage, read_write> results: array<f32>;

@compute @workgroup_size(256)
fn heat(@builtin(global_invocation_id) id: vec3u) {
    var x = vec4f(f32(id.x) * 1e-7, 0.1, 0.2, 0.3);
    for (var round = 0; round < 2000; round++) {
        x = fma(x, x.wxyz, vec4f(0.2));
    }
    results[id.x] = x.x;
}
