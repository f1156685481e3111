// Each plane in its own buffer. `plane` is always a constant, so the switches cost nothing.

@group(1) @binding(0) var<storage> vertex_positions: array<vec4u>;
@group(1) @binding(1) var<storage> vertex_frames: array<vec4u>;
@group(1) @binding(2) var<storage> vertex_extras: array<vec4u>;
@group(1) @binding(3) var<storage> point_positions: array<vec4u>;
@group(1) @binding(4) var<storage> point_frames: array<vec4u>;
@group(1) @binding(5) var<storage> point_extras: array<vec4u>;
@group(1) @binding(6) var<storage, read_write> out_positions: array<vec4u>;
@group(1) @binding(7) var<storage, read_write> out_frames: array<vec4u>;
@group(1) @binding(8) var<storage, read_write> out_extras: array<vec4u>;

fn read_plane(plane: u32, index: u32) -> vec4u {
    switch plane {
        case 0u: { return vertex_positions[index]; }
        case 1u: { return vertex_frames[index]; }
        case 2u: { return vertex_extras[index]; }
        case 3u: { return point_positions[index]; }
        case 4u: { return point_frames[index]; }
        default: { return point_extras[index]; }
    }
}

fn write_plane(plane: u32, index: u32, bits: vec4u) {
    switch plane {
        case 0u: { out_positions[index] = bits; }
        case 1u: { out_frames[index] = bits; }
        default: { out_extras[index] = bits; }
    }
}
