// Stands in for the field shaders, in a kernel that reads no field.

const TAU = 6.28318531;

fn distance_to_field(p: vec3f) -> f32 {
    return NO_FIELD;
}

fn field_color(p: vec3f) -> vec3f {
    return vec3f(1.0);
}
