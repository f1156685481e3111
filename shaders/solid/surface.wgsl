// A picture's surface as the knobs have it, and the smooth fields that thicken it.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(3) var<storage> spots: array<Spot>;
@group(0) @binding(4) var<storage> layers: array<Layer>;
@group(0) @binding(5) var<storage> before: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> after: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> out_extras: array<vec4u>;

// A vertex of the closed mesh: its spot, and how far it lies from the front towards the back.
struct Layer {
    spot: u32,
    depth: f32,
}

const FORWARD = vec3f(0.0, 0.0, 1.0);

// The surfaces that have normals.
const PROJECTED = 0u;
const CENTRAL = 1u;
const CLOSED = 2u;

fn field_at(field: u32, index: u32) -> vec4f {
    return fields[plane_start(field, RESULT, job.linked) + index];
}

fn direction_at(field: u32, index: u32) -> vec3f {
    return unit_or(field_at(field, index).xyz, FORWARD);
}

fn start_blur(field: u32, index: u32, value: vec4f) {
    fields[plane_start(field, RESULT, job.linked) + index] = value;
    fields[plane_start(field, EVEN_TERM, job.linked) + index] = value;
}

// Heights are from the calibrated reference. Any other is a shift, which no field depends on.
fn height_of(spot: Spot) -> f32 {
    return job.calibrated - spot.point.z;
}

fn projected(spot: Spot) -> vec3f {
    return vec3f(mix(spot.place, spot.point.xy, job.depth_scale), job.depth_scale * height_of(spot));
}

// What the pinned blur took off the height, at a depth scale of 1, and off the balloon.
fn bulges(index: u32) -> vec2f {
    return vec2f(height_of(spots[index]), spots[index].balloon) - field_at(PINNED, index).xy;
}

// From the front to the back of a balloon of thickness 1.
fn gap(index: u32) -> f32 {
    let balloon = spots[index].balloon;
    return max(dot(bulges(index), vec2f(job.depth_scale, -1.0)) + 2.0 * balloon, 0.05 * balloon);
}

fn central(index: u32) -> vec3f {
    return projected(spots[index]) - FORWARD * (gap(index) - spots[index].balloon);
}

fn point_on(surface: u32, index: u32) -> vec3f {
    switch surface {
        case PROJECTED: { return projected(spots[index]); }
        case CENTRAL: { return central(index); }
        default: { return before[index].xyz; }
    }
}

// Each face counts by its angle at the vertex.
fn normal_of(surface: u32, index: u32, keeps_creases: bool) -> vec3f {
    let own = point_on(surface, index);
    var sum = vec3f();
    for (var entry = links[index].x; entry < unmarked(links[index].y); entry++) {
        let corners = links[entry];
        let next = point_on(surface, unmarked(corners.x)) - own;
        let last = point_on(surface, unmarked(corners.y)) - own;
        let facing = cross(next, last);
        let size = length(facing);
        let is_face = unmarked(corners.x) != unmarked(corners.y) && size > 1e-18;
        if is_face && !(keeps_creases && is_marked(corners.y)) {
            sum += facing * (atan2(size, dot(next, last)) / size);
        }
    }
    return unit_or(sum, FORWARD);
}

fn first_value(field: u32, index: u32) -> vec3f {
    switch field {
        case NORMALS: { return normal_of(PROJECTED, index, false); }
        case BROAD_NORMALS: { return direction_at(NORMALS, index); }
        case CENTRAL_NORMALS: { return normal_of(CENTRAL, index, false); }
        case PINNED: { return vec3f(height_of(spots[index]), spots[index].balloon, 0.0); }
        default: { return vec3f(bulges(index) * bulges(index).y, 0.0); }
    }
}

// One field for each z.
@compute @workgroup_size(GROUP)
fn start_fields(thread: Thread) {
    let index = index_of(thread);
    if index < job.linked {
        let field = job.fields[thread.id.z];
        start_blur(field, index, vec4f(first_value(field, index), 0.0));
    }
}
