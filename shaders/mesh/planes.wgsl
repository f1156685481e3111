// The two sets of elements that a pass reads, and the one that it writes. A set has three planes:
// positions, frames and extras. `planes_apart.wgsl` or `planes_together.wgsl` binds them.

const VERTICES = 0u;
const POINTS = 3u;

// With its weight in `w`.
fn position_in(elements: u32, index: u32) -> vec4f {
    return bitcast<vec4f>(read_plane(elements, index));
}

fn plain_in(elements: u32, index: u32) -> Element {
    return unpacked(position_in(elements, index), bitcast<vec4f>(read_plane(elements + 1u, index)));
}

fn extras_in(elements: u32, index: u32) -> vec4u {
    return read_plane(elements + 2u, index);
}

fn put_plain(index: u32, element: Element) {
    write_plane(0u, index, bitcast<vec4u>(vec4f(element.position, element.weight)));
    write_plane(1u, index, bitcast<vec4u>(packed_frame(element)));
}

fn put_extras(index: u32, element: Element) {
    write_plane(2u, index, packed_extras(element));
}
