// The graded sky that stands behind every scene.

fn graded_sky(ray: vec3f) -> vec3f {
    let overhead = 1.0 - exp2(-7.0 * max(ray.y, 0.0));
    let towards_sun = 0.5 + 0.5 * dot(ray, view.sun);
    return mix(view.horizon_color, view.sky_color, overhead) * (0.7 + 1.2 * towards_sun * towards_sun);
}

// The surroundings are stored turned about y, so that turning them costs nothing.
fn turned(ray: vec3f, by: vec2f) -> vec3f {
    return vec3f(ray.x * by.x - ray.z * by.y, ray.y, ray.x * by.y + ray.z * by.x);
}
