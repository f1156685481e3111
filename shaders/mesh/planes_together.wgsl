// All nine planes in one buffer, whose first nine items say where each starts.

@group(1) @binding(0) var<storage, read_write> planes: array<vec4u>;

fn read_plane(plane: u32, index: u32) -> vec4u {
    return planes[planes[plane].x + index];
}

fn write_plane(plane: u32, index: u32, bits: vec4u) {
    planes[planes[6u + plane].x + index] = bits;
}
