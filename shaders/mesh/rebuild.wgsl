// The operators that read a mesh's faces. Each thread makes one vertex, and one face if there is one to make.

alias Face = array<u32, 3>;

@group(0) @binding(0) var<uniform> job: Job;
// What `geometry::topology` found out for the operator.
@group(0) @binding(1) var<storage> table: array<u32>;
@group(0) @binding(2) var<storage> uvs: array<vec2f>;
@group(0) @binding(3) var<storage> faces: array<Face>;
@group(0) @binding(4) var<storage, read_write> out_uvs: array<vec2f>;
@group(0) @binding(5) var<storage, read_write> out_faces: array<Face>;
// As they would be without any trim. Tables are of these.
@group(0) @binding(6) var<storage> all_faces: array<Face>;

// A face is left out by shrinking it to a corner.
fn trimmed_if(goes: bool, face: Face) -> Face {
    return Face(face[0], select(face[1], face[0], goes), select(face[2], face[0], goes));
}

fn is_trimmed(face: Face) -> bool {
    return face[0] == face[1] && face[1] == face[2];
}

fn vertex_at(index: u32) -> Element {
    return with_extras(plain_in(VERTICES, index), extras_in(VERTICES, index));
}

fn put(index: u32, element: Element) {
    put_plain(index, element);
    put_extras(index, element);
}

// Each with its Selected in `w`.
fn corners_of(face: Face) -> mat3x4f {
    return mat3x4f(position_in(VERTICES, face[0]), position_in(VERTICES, face[1]), position_in(VERTICES, face[2]));
}

// As long as twice the area.
fn facing_of(corners: mat3x4f) -> vec3f {
    return cross(corners[1].xyz - corners[0].xyz, corners[2].xyz - corners[0].xyz);
}

// numbers.x: smooth. The table has the ends of each edge, and then the new faces.
@compute @workgroup_size(GROUP)
fn subdivide(thread: Thread) {
    let index = index_of(thread);
    if index < job.new_faces {
        let first = 2u * (job.new_vertices - job.vertices) + 3u * index;
        out_faces[index] = trimmed_if(is_trimmed(faces[index / 4u]), Face(table[first], table[first + 1u], table[first + 2u]));
    }
    if index < job.vertices {
        put(index, vertex_at(index));
        out_uvs[index] = uvs[index];
    } else if index < job.new_vertices {
        let ends = vec2u(table[2u * (index - job.vertices)], table[2u * (index - job.vertices) + 1u]);
        let a = vertex_at(ends.x);
        let b = vertex_at(ends.y);
        var middle = mixed_vertices(a, b, 0.5);
        // The middle of the cubic that leaves each end square to its normal.
        let normals = mat2x3f(axes_of(a.rotation)[2], axes_of(b.rotation)[2]);
        middle.position += normals * ((b.position - a.position) * normals * vec2f(-0.125, 0.125)) * job.numbers.x;
        // An edge between twins, as at a pole, has no length.
        middle.seed = select(stirred(a.seed + b.seed), a.seed, a.seed == b.seed);
        put(index, middle);
        out_uvs[index] = 0.5 * (uvs[ends.x] + uvs[ends.y]);
    }
}

// numbers: shrink, lift, flat.
@compute @workgroup_size(GROUP)
fn split_faces(thread: Thread) {
    let index = index_of(thread);
    if index < job.new_faces {
        out_faces[index] = trimmed_if(is_trimmed(faces[index]), Face(3u * index, 3u * index + 1u, 3u * index + 2u));
    }
    if index < job.new_vertices {
        let corners = corners_of(all_faces[index / 3u]);
        let original = all_faces[index / 3u][index % 3u];
        var vertex = vertex_at(original);
        let axes = axes_of(vertex.rotation);
        let normal = unit_or(facing_of(corners), axes[2]);
        vertex.position = mix(vertex.position, (corners * vec3f(1.0 / 3.0)).xyz, job.numbers.x) + normal * job.numbers.y;
        if job.numbers.z > 0.0 {
            vertex.rotation = rotation_facing(normal, axes[0], vertex.rotation);
        }
        vertex.seed = seed_from(vec3u(index / 3u));
        put(index, vertex);
        out_uvs[index] = uvs[original];
    }
}

// numbers: the most Selected, the longest edge.
@compute @workgroup_size(GROUP)
fn trim_faces(thread: Thread) {
    let index = index_of(thread);
    if index < job.new_faces {
        let face = faces[index];
        let c = corners_of(face);
        let longest = max(distance(c[0].xyz, c[1].xyz), max(distance(c[1].xyz, c[2].xyz), distance(c[2].xyz, c[0].xyz)));
        let goes = c[0].w + c[1].w + c[2].w > 3.0 * job.numbers.x || (job.numbers.y > 0.0 && longest > job.numbers.y);
        out_faces[index] = trimmed_if(goes, face);
    }
    if index < job.new_vertices {
        put(index, vertex_at(index));
        out_uvs[index] = uvs[index];
    }
}

// The table has the faces around each vertex.
@compute @workgroup_size(GROUP)
fn recompute_normals(thread: Thread) {
    let index = index_of(thread);
    if index < job.new_vertices {
        var normal = vec3f();
        for (var entry = table[2u * index]; entry < table[2u * index + 1u]; entry++) {
            normal += facing_of(corners_of(faces[table[entry]]));
        }
        var vertex = vertex_at(index);
        let axes = axes_of(vertex.rotation);
        normal = unit_or(normal, axes[2]);
        vertex.rotation = rotation_facing(normal, cross(axes[1], normal), vertex.rotation);
        put(index, vertex);
    }
}

// numbers.y: seed. The table has the running share of the area. A point's place does not depend on the count.
@compute @workgroup_size(GROUP)
fn scatter_points(thread: Thread) {
    let index = index_of(thread);
    if index < job.new_vertices {
        // Steps of the golden ratio share out the area far more evenly than chance would.
        let share = index * 0x9e3779b9u + seed_from(vec3u(u32(job.numbers.y)));
        var low = 0u;
        var high = job.faces - 1u;
        while low < high {
            let middle = (low + high) / 2u;
            low = select(low, middle + 1u, table[middle] < share);
            high = select(middle, high, table[middle] < share);
        }
        let is_bare = job.first_leaf != 0u && tally[0] == 0.0;
        if job.first_leaf != 0u && !is_bare && is_trimmed(faces[low]) {
            low = kept_face(share);
        }
        let face = all_faces[low];
        let chance = 0.5 + 0.5 * random_vector(share);
        let on_edge = mixed_vertices(vertex_at(face[1]), vertex_at(face[2]), chance.x);
        var point = mixed_vertices(vertex_at(face[0]), on_edge, sqrt(chance.y));
        // Points cannot be left out, so with nowhere to go they are put out.
        if is_bare {
            point.color = vec3f();
            point.weight = 0.0;
        }
        point.fx2 = point.weight;
        point.seed = seed_from(vec3u(share));
        put(index, point);
    }
}

// numbers: size, size factor, whether to turn.
@compute @workgroup_size(GROUP)
fn instance_mesh(thread: Thread) {
    let index = index_of(thread);
    let copies = job.new_vertices / job.vertices;
    if index < job.new_faces {
        // Copy by copy is kinder to the vertex cache, but each part's faces must stay together.
        let which = select(vec2u(index % job.faces, index / job.faces), vec2u(index / copies, index % copies), job.parts > 1u);
        let face = faces[which.x];
        let first = which.y * job.vertices;
        out_faces[index] = Face(first + face[0], first + face[1], first + face[2]);
    }
    if index < job.new_vertices {
        let at = paired_index(Turn(index / job.vertices, copies), job.points, true);
        let point = with_extras(plain_in(POINTS, at), extras_in(POINTS, at));
        let rotation = select(vec4f(0.0, 0.0, 0.0, 1.0), point.rotation, job.numbers.z > 0.0);
        var vertex = vertex_at(index % job.vertices);
        vertex.position = point.position + axes_of(rotation) * vertex.position * job.numbers.x * factor_of(point, job.numbers.y);
        vertex.rotation = composed(rotation, vertex.rotation);
        vertex.color *= point.color;
        vertex.seed = point.seed;
        put(index, vertex);
        if job.new_faces > 0u {
            out_uvs[index] = uvs[index % job.vertices];
        }
    }
}
