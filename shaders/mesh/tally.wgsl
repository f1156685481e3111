// The area that a trim has left, as a tree whose leaves are the faces. The table has their running share of the area.

// In the place of `out_faces`, which points have no use for.
@group(0) @binding(5) var<storage, read_write> tally: array<f32>;

fn area_under(node: u32) -> f32 {
    if node < job.first_leaf {
        return tally[node];
    }
    let face = node - job.first_leaf;
    if face >= job.faces || is_trimmed(faces[face]) {
        return 0.0;
    }
    // Never 0, so that even a speck is found when it is all that is left.
    return max(f32(table[face] - select(table[max(face, 1u) - 1u], 0u, face == 0u)), 1e-3);
}

@compute @workgroup_size(GROUP)
fn sum_level(thread: Thread) {
    let node = job.first_node + index_of(thread);
    if node <= BRANCHES * job.first_node {
        var sum = 0.0;
        for (var branch = 1u; branch <= BRANCHES; branch++) {
            sum += area_under(BRANCHES * node + branch);
        }
        tally[node] = sum;
    }
}

// A face by chance, in proportion to its area; one at least must be left. The branches race, each with luck of its
// own, so a change in the holes moves few points, where a running sum would shift them all.
fn kept_face(seed: u32) -> u32 {
    var node = 0u;
    while node < job.first_leaf {
        let first = BRANCHES * node + 1u;
        var fastest = 0.0;
        for (var child = first; child < first + BRANCHES; child++) {
            let luck = 0.5 + 0.5 * random_vector(stirred(seed) + child).x;
            let speed = area_under(child) / max(-log(max(luck, 1e-9)), 1e-9);
            node = select(node, child, speed >= fastest);
            fastest = max(fastest, speed);
        }
    }
    return node - job.first_leaf;
}
