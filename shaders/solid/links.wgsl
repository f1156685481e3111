// What blurs and shaping share: the mesh's neighbours, and fields with a value at each vertex.

// As `geometry::solid::links` lays it out.
@group(0) @binding(1) var<storage> links: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> fields: array<vec4f>;

// A field is a row of planes: the result, and those that its blur works in.
const RESULT = 0u;
const EVEN_TERM = 1u;
const ODD_TERM = 2u;
const CHANGE = 3u;

fn plane_start(field: u32, plane: u32, count: u32) -> u32 {
    return (field * PLANES + plane) * count;
}

fn unmarked(word: u32) -> u32 {
    return word & ~MARK;
}

fn is_marked(word: u32) -> bool {
    return word >= MARK;
}
