// Every second pixel, both ways, is worked out first, and leaves a note for the pixels between.

@group(2) @binding(1) var<storage, read_write> notes: array<array<f32, 3>>;

fn is_between(pixel: vec2u) -> bool {
    return ((pixel.x | pixel.y) & 1u) != 0u;
}

fn note_index(pixel: vec2u) -> u32 {
    return (pixel.y / 2u) * ((view.size.x + 1u) / 2u) + pixel.x / 2u;
}

fn leave_note(pixel: vec2u, note: vec3f) {
    notes[note_index(pixel)] = array(note.x, note.y, note.z);
}

// One of the four around a pixel. Beside a row or a column, and at the picture's edge, they repeat.
fn corner_of(pixel: vec2u, corner: u32) -> vec2u {
    return min(pixel + vec2u(corner & 1u, corner >> 1u), view.size - 1u) & vec2u(~1u);
}

fn note_at(pixel: vec2u) -> vec3f {
    let note = notes[note_index(pixel)];
    return vec3f(note[0], note[1], note[2]);
}
