// The three passes that fill the grid, each pruning the tapes of the one before.

@group(0) @binding(5) var<storage, read_write> cells: array<Cell>;
// The cells that get a brick: their tape, and their place as x | y << 16 and z.
@group(0) @binding(7) var<storage, read_write> wanted: array<vec4u>;

// The ball around a box of cells, from its middle and its width in cells.
fn ball_at(middle: vec3f, width: f32) -> vec4f {
    let cube = u32(middle.z) / grid.side;
    let size = f32(1u << cube) / grid.cells_per_unit;
    let in_cube = middle - vec3f(0.0, 0.0, f32(cube * grid.side));
    return vec4f(view.eye + (in_cube - grid.eye_cell) * size, HALF_DIAGONAL * width * size);
}

// Whether the next smaller cube answers for all of the box.
fn is_covered(middle: vec3f, width: f32) -> bool {
    let cube = u32(middle.z) / grid.side;
    let ball = ball_at(middle, width);
    let half_side = ball.w / 1.732;
    let from_eye = ball.xyz - view.eye;
    return cube > 0u && max(extent(from_eye + half_side), extent(from_eye - half_side)) < 0.499 * f32(1u << cube);
}

// Whether the ball is in the picture or close enough to shade something that is.
fn is_seen(ball: vec4f) -> bool {
    let local = camera_space(ball.xyz);
    let opening = vec2f(view.size) * view.pixel_slope * 0.5;
    return all(abs(local.xy) < local.z * opening + (ball.w + 3.0 * grid.near) * sqrt(1.0 + opening * opening));
}

fn block_index(block: vec3u) -> u32 {
    let side = grid.side / 4u;
    return grid.first_block + (block.z * side + block.y) * side + block.x;
}

// All threads run the whole tape in step, so each word would wait for memory in turn. This has them
// fetch it all at once, into the cache. It returns 0, in a way that the compiler cannot foresee.
fn fetch_ahead(thread: u32) -> f32 {
    var sum = 0.0;
    for (var slot = thread; slot < grid.words; slot += 32u) {
        sum += records[slot].numbers.x + records[slot].join.x + records[slot].rows[1].x + records[slot].rows[2].w;
        sum += details[slot].first_sign + details[slot].slope + f32(pool[slot] & 1u);
    }
    return f32(sum == 1e38);
}

@compute @workgroup_size(4, 4, 2)
fn prune_blocks(@builtin(global_invocation_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
    let middle = (vec3f(block) + 0.5) * 4.0 + fetch_ahead(thread);
    if all(block * 4u < vec3u(1u, 1u, grid.cubes) * grid.side) && !is_covered(middle, 4.0) {
        cells[block_index(block)] = marked_tape(whole_tape(), prune(whole_tape(), ball_at(middle, 4.0)));
    }
}

fn pruned_cell(parent: Cell, id: vec3u) -> Cell {
    let middle = vec3f(id) + 0.5;
    let ball = ball_at(middle, 1.0);
    if clearance_of(parent) >= max(1.7 * grid.near, 2.0 * ball.w) {
        if grid.has_masks == 0u {
            return parent;
        }
        mark_all(length_of(parent));
        return marked_mask(parent, clearance_of(parent));
    }
    let kept = prune(parent, ball);
    let near_surface = kept.range.x < grid.near && kept.range.y > -0.15 * grid.near;
    let is_one_word = kept.is_one_shape && depth_of(pool[parent.x + kept.first]) == 0u;
    if near_surface && !is_one_word && is_seen(ball) && !is_covered(middle, 1.0) {
        let brick = atomicAdd(&used.bricks, 1u);
        if brick < grid.bricks {
            wanted[brick] = vec4u(marked_tape(parent, kept), id.x | (id.y << 16u), id.z);
            return Cell(grid.first_brick + 64u * brick, 0u);
        }
    }
    return marked_for_rays(parent, kept);
}

@compute @workgroup_size(4, 4, 4)
fn prune_cells(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) block: vec3u) {
    if is_covered((vec3f(block) + 0.5) * 4.0, 4.0) {
        return;
    }
    cells[cell_index(id)] = pruned_cell(cells[block_index(block)], id);
}

@compute @workgroup_size(4, 4, 4)
fn prune_bricks(
    @builtin(local_invocation_id) part: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
) {
    let count = min(atomicLoad(&used.bricks), grid.bricks);
    for (var brick = group.x; brick < count; brick += groups.x) {
        let parent = wanted[brick];
        let middle = vec3f(vec3u(parent.z & 0xffffu, parent.z >> 16u, parent.w)) + (vec3f(part) + 0.5) * 0.25;
        let kept = prune(parent.xy, ball_at(middle, 0.25));
        cells[grid.first_brick + 64u * brick + index_in_brick(part)] = marked_for_rays(parent.xy, kept);
    }
}
