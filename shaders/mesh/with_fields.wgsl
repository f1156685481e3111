// Runs a field's whole tape, unpruned, since a point may be anywhere.

fn distance_to_field(p: vec3f) -> f32 {
    if field_words.y == 0u {
        return NO_FIELD;
    }
    return clamp(distance_in(field_words, p), -NO_FIELD, NO_FIELD);
}

fn field_color(p: vec3f) -> vec3f {
    if field_words.y == 0u {
        return vec3f(1.0);
    }
    return sample_in(field_words, p).color;
}
