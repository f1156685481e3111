// The triangles and UVs of a pattern's sheets, so that a knob can change its segments at no cost to the CPU.

@group(0) @binding(0) var<uniform> grid: FaceGrid;
@group(0) @binding(1) var<storage, read_write> squares: array<array<u32, 6>>;
@group(0) @binding(2) var<storage, read_write> uvs: array<vec2f>;

@compute @workgroup_size(8, 8)
fn write_faces(@builtin(global_invocation_id) id: vec3u) {
    let segments = grid.counts.xy - 1u;
    let vertex = (id.z * grid.counts.y + id.y) * grid.counts.x + id.x;
    if all(id.xy <= segments) {
        uvs[vertex] = vec2f(vec2u(id.x, select(segments.y - id.y, id.y, grid.rising != 0u))) / vec2f(segments);
    }
    if all(id.xy < segments) {
        let upper = vertex + grid.rising * grid.counts.x;
        let lower = vertex + (1u - grid.rising) * grid.counts.x;
        squares[(id.z * segments.y + id.y) * segments.x + id.x] = array(upper, lower, lower + 1u, upper, lower + 1u, upper + 1u);
    }
}
