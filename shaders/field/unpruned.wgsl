// The field as the marcher sees it, with no grid: generated code runs in full at every point.

alias Region = u32;

fn region_around(p: vec3f) -> Region {
    return 0u;
}

fn distance_beyond(p: vec3f, enough: f32) -> f32 {
    return distance_in(0u, p);
}
