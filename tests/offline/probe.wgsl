// Reads a field at given points.

@group(1) @binding(0) var<storage> points: array<vec4f>;
// For each point: a `Reading`.
@group(1) @binding(1) var<storage, read_write> readings: array<array<vec4f, 5>>;

@compute @workgroup_size(64)
fn probe(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&points) {
        return;
    }
    let p = points[id.x].xyz;
    let region = region_around(p);
    for (var side = 0u; side < 2u; side++) {
        let found = sample_in(select(region, whole_region(points[id.x].w), side == 1u), p);
        readings[id.x][side] = vec4f(found.color, found.distance);
        readings[id.x][side + 2u] = vec4f(found.finish, 0.0);
    }
    readings[id.x][4] = region_facts(region);
}
