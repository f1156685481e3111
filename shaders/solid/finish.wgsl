// What is done to the closed mesh. Here `links` and `fields` are its own, and no longer the sheet's.

@compute @workgroup_size(GROUP)
fn find_creases(thread: Thread) {
    let index = index_of(thread);
    if index < job.vertices {
        start_blur(NORMALS, index, vec4f(normal_of(CLOSED, index, false), 0.0));
    }
}

// Normals that disagree blur to a short one, which spares creases. A border keeps to itself.
@compute @workgroup_size(GROUP)
fn smooth_solid(thread: Thread) {
    let index = index_of(thread);
    if index < job.vertices {
        // With the sum of their weights in `w`.
        var all = before[index];
        var border = before[index];
        for (var entry = links[index].x; entry < unmarked(links[index].y); entry++) {
            let neighbour = before[unmarked(links[entry].x)];
            all += neighbour;
            border += neighbour * select(0.0, 0.5, is_marked(links[entry].x));
        }
        let sum = select(all, border, border.w > 1.0);
        let share = job.smooth_weight * length(field_at(NORMALS, index).xyz);
        after[index] = vec4f(mix(before[index].xyz, sum.xyz / sum.w, share), 1.0);
    }
}

@compute @workgroup_size(GROUP)
fn raise_layer(thread: Thread) {
    let index = index_of(thread);
    if index < job.vertices {
        let height = job.layer_scale * max(spots[layers[index].spot].nearness, job.background_depth);
        after[index] = before[index] + vec4f(height * normal_of(CLOSED, index, false), 0.0);
    }
}

// The tangent follows u and the bitangent v, so the back's frames are mirrored.
@compute @workgroup_size(GROUP)
fn frame_solid(thread: Thread) {
    let index = index_of(thread);
    if index < job.vertices {
        let is_back = layers[index].depth == 1.0;
        var vertex: Element;
        let flat = select(vec4f(0.0, 0.0, 0.0, 1.0), vec4f(1.0, 0.0, 0.0, 0.0), is_back);
        vertex.rotation = swung(flat, normal_of(CLOSED, index, job.keeps_creases != 0u));
        vertex.handedness = select(1.0, -1.0, is_back);
        after[index] = packed_frame(vertex);
    }
}
