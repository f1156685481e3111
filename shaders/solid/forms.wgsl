// Where each kind of solid has its front and its back.

struct Sides {
    front: vec3f,
    back: vec3f,
}

fn straight(spot: Spot, front: f32, back: f32) -> Sides {
    return Sides(vec3f(spot.place, front), vec3f(spot.place, back));
}

// 0 on the outline and 1 at the balloon's peak.
fn inwardness(spot: Spot) -> f32 {
    return smootherstep(spot.balloon / job.peak);
}

fn relief(spot: Spot) -> Sides {
    let rise = job.depth_scale * height_of(spot) + job.shift;
    return straight(spot, job.thickness + select(rise, max(rise, -0.99 * job.thickness), job.thickness > 0.0), 0.0);
}

fn mirrored(spot: Spot) -> Sides {
    let rise = job.depth_scale * (height_of(spot) + dot(spot.place, job.slope)) + job.shift;
    let height = job.thickness * max(spot.balloon + inwardness(spot) * rise, 0.05 * spot.balloon);
    return straight(spot, height, -height);
}

// How many balloons' worth of bulge the depth has already.
fn structure(index: u32) -> f32 {
    let sums = field_at(STRUCTURE, index);
    return clamp(job.depth_scale * sums.x / (max(sums.y, 0.0) + 1e-6 * job.peak * job.peak), 0.0, 4.0);
}

fn deep_balloon(index: u32, surface: vec3f) -> Sides {
    let balloon = spots[index].balloon;
    let gap = gap(index);
    let rim = 1.0 - inwardness(spots[index]);
    let rounding = job.edge_round * rim;
    let middle = surface - FORWARD * (gap - balloon);
    let outward = direction_at(CENTRAL_NORMALS, index);
    let round_front = middle + mix(gap - balloon, balloon, rounding) * unit_or(mix(FORWARD, outward, rim), FORWARD);
    let round_back = middle - balloon * (1.0 + rounding) * outward;

    let roundness = smoothstep(0.0, 1.0, job.thickness);
    let swelling = balloon * inflation(structure(index), job.thickness * job.front_inflation);
    let thin_back = surface - job.thickness * gap * direction_at(NORMALS, index);
    return Sides(
        mix(surface, round_front, roundness) + swelling * direction_at(BROAD_NORMALS, index),
        mix(thin_back, mix(round_front, round_back, job.thickness), roundness),
    );
}

fn sides_of(index: u32) -> Sides {
    let spot = spots[index];
    let thickness = job.thickness;
    switch job.form {
        case BOARD: { return straight(spot, 0.5 * thickness, -0.5 * thickness); }
        case RELIEF: { return relief(spot); }
        case BALLOON: { return straight(spot, thickness * spot.balloon, -thickness * spot.balloon); }
        case SLAB: { return straight(spot, 0.0, -thickness); }
        case MIRRORED: { return mirrored(spot); }
        default: {}
    }
    let surface = projected(spot) + FORWARD * job.shift;
    if thickness == 0.0 {
        return Sides(surface, surface);
    }
    if job.form == DEEPBALLOON {
        return deep_balloon(index, surface);
    }
    var sides = Sides(surface, surface - thickness * direction_at(NORMALS, index));
    if job.form == DEEPSLAB {
        sides.front += thickness * job.front_inflation * direction_at(BROAD_NORMALS, index);
    }
    return sides;
}

// FX2 is the balloon's height, as a share of its peak.
@compute @workgroup_size(GROUP)
fn place_solid(thread: Thread) {
    let index = index_of(thread);
    if index < job.vertices {
        let layer = layers[index];
        let spot = spots[layer.spot];
        let sides = sides_of(layer.spot);
        after[index] = vec4f(select(mix(sides.front, sides.back, layer.depth), sides.back, layer.depth == 1.0), 1.0);

        var vertex: Element;
        vertex.color = job.color * select(vec3f(1.0), spot.color, job.has_vertex_colors != 0u);
        vertex.fx2 = spot.balloon / job.peak;
        vertex.seed = seed_from(bitcast<vec3u>(vec3f(spot.place, layer.depth)));
        out_extras[index] = packed_extras(vertex);
    }
}
