// How surfaces and air answer to light. Fields and meshes share all of it.

struct Surface {
    normal: vec3f,
    color: vec3f,
    roughness: f32,
    metal: f32,
    emission: f32,
    // Its share of the usual reflectance. At 0 the surface takes no light at all, and only glows.
    gloss: f32,
}

// The surroundings, averaged over about `spread` radians; 1 gives what a matte surface gathers.
fn surrounding_light(ray: vec3f, spread: f32) -> vec3f {
    let level = view.blurriest + log2(spread + 1e-4);
    return textureSampleLevel(surroundings, blended, turned(ray, view.surroundings_turn), level).rgb * view.surroundings_strength;
}

// The colour of haze, which sharpens into the background as it thickens.
fn air(ray: vec3f, haze: f32) -> vec3f {
    if view.backdrop == 0.0 {
        return graded_sky(ray);
    }
    let spread = max(view.backdrop_blur, saturate(4.0 - 4.0 * haze) * 0.3);
    return mix(graded_sky(ray), surrounding_light(ray, spread), view.backdrop);
}

fn background(ray: vec3f) -> vec3f {
    return air(ray, 1.0) + view.sun_color * view.sun_disc * smoothstep(0.9995, 0.9997, dot(ray, view.sun));
}

// Schlick's formula. Rough surfaces gain less at a glance.
fn reflectance(surface: Surface, cosine: f32, roughness: f32) -> vec3f {
    let head_on = mix(vec3f(0.04 * surface.gloss), surface.color, surface.metal);
    let glance = saturate(1.0 - cosine);
    let gain = (1.0 - roughness) * (1.0 - roughness);
    return mix(head_on, vec3f(1.0), gain * glance * (glance * glance) * (glance * glance));
}

// What reaches the eye of a light of strength 1: Lambert, and GGX with Smith's shadowing.
fn response(surface: Surface, ray: vec3f, towards: vec3f) -> vec3f {
    let facing = max(dot(surface.normal, towards), 0.0);
    let seen = max(-dot(surface.normal, ray), 0.0);
    let halfway = normalize(towards - ray + vec3f(0.0, 1e-6, 0.0));
    // No light is a point, so even a mirror's highlight has a size.
    let spread = surface.roughness * surface.roughness + 0.012;
    let alignment = dot(surface.normal, halfway);
    let lobe = spread / (alignment * alignment * (spread * spread - 1.0) + 1.0);
    let shadowing = 0.5 / (mix(2.0 * facing * seen, facing + seen, spread) + 0.02);
    let highlight = reflectance(surface, dot(towards, halfway), 0.0) * min(lobe * lobe * shadowing, 400.0);
    return (surface.color * (1.0 - surface.metal) + highlight) * facing * sign(surface.gloss);
}

fn mirror_weight(surface: Surface, ray: vec3f) -> vec3f {
    return reflectance(surface, -dot(surface.normal, ray), surface.roughness);
}

fn mirrored_surroundings(surface: Surface, mirrored: vec3f) -> vec3f {
    return surrounding_light(mirrored, surface.roughness * surface.roughness * 1.5);
}

// How much of a surface's mirror image is traced through the scene, in place of just the surroundings.
fn traced_share(surface: Surface) -> f32 {
    return view.reflections * saturate((MIRROR_ROUGHNESS - surface.roughness) * 10.0);
}

// All light but the lamps' and, by the share `traced`, the mirror image.
// `openness` and `sunlight` are the shares of the surroundings' light and of the sun's that arrive.
fn shade(surface: Surface, ray: vec3f, openness: f32, sunlight: f32, traced: f32) -> vec3f {
    if surface.gloss == 0.0 {
        return surface.color * surface.emission;
    }
    let normal = surface.normal;
    let sun = view.sun_color * response(surface, ray, view.sun) * sunlight * (0.4 + 0.6 * openness);
    let gathered = surrounding_light(normal, 1.0) + view.ambient * (0.6 + 0.4 * normal.y);
    let matte = surface.color * (1.0 - surface.metal) * gathered;
    let mirror = mirror_weight(surface, ray) * mirrored_surroundings(surface, reflect(ray, normal)) * (1.0 - traced);
    // Wherever the camera goes, this parts edges from what is behind them.
    let grazing = saturate(1.0 + dot(normal, ray));
    let rim = view.rim_color * grazing * grazing * grazing * (1.0 - max(normal.y, 0.0)) * (0.25 + surface.color);
    // A glow dims towards its outline, as the sun's does, so that it keeps its form.
    return sun + (matte + mirror + rim) * openness + surface.color * surface.emission * (1.0 - 0.7 * grazing);
}
