// Puts the copies of `repeat_at_points` at their points, which only the GPU knows.

@group(0) @binding(0) var<storage, read_write> records: array<Record>;
// The number of points, and then the slots of the copies.
@group(0) @binding(1) var<storage> list: array<u32>;
@group(0) @binding(2) var<storage> positions: array<vec4f>;
@group(0) @binding(3) var<storage> frames: array<vec4f>;

@compute @workgroup_size(64)
fn place_copies(@builtin(global_invocation_id) id: vec3u) {
    if id.x + 1u >= arrayLength(&list) {
        return;
    }
    let slot = list[id.x + 1u];
    // Which copy, of how many, the unit of length, and whether it turns.
    let k = records[slot].numbers;
    let points = list[0];
    let wanted = u32(k.x * max(f32(points) / k.y, 1.0));
    let index = min(wanted, points - 1u);
    // A copy with no point is sent out of sight.
    let position = select(vec3f(1e5), positions[index].xyz * k.z, wanted < points);
    let axes = axes_of(select(vec4f(0.0, 0.0, 0.0, 1.0), frames[index], k.w > 0.0));
    let rows = records[slot].rows;
    let moved = mat3x4f(rows[0], rows[1], rows[2]) - mat3x4f(0, 0, 0, position.x, 0, 0, 0, position.y, 0, 0, 0, position.z);
    records[slot].rows = array(moved * axes[0], moved * axes[1], moved * axes[2]);
}
