// The unions from which every join is made, by changing signs. The formulas are those of TiXL and
// hg_sdf. `k` is what the union's `pack` returns; k.x is always K.
//
// Each has a `_bound` for the pruner, which takes both distances as intervals (lowest, highest).

struct Bound {
    range: vec2f,
    // Throughout the intervals, the result equals that input.
    only_first: bool,
    only_second: bool,
}

const HALF_ROOT_2 = 0.70710678;
const ROOT_2_LESS_1 = 0.41421356;

// Folds x into one period around zero. k.z is the period and k.w its reciprocal.
fn wrapped(x: f32, k: vec4f) -> f32 {
    return x - k.z * floor(x * k.w + 0.5);
}

// How far `far` is sure to lie beyond `near`.
fn gap(near: vec2f, far: vec2f) -> f32 {
    return far.x - near.y;
}

fn magnitude(range: vec2f) -> vec2f {
    return vec2f(max(0.0, max(range.x, -range.y)), max(-range.x, range.y));
}

fn union_plain(a: f32, b: f32, k: vec4f) -> f32 {
    return min(a, b);
}

fn union_plain_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return Bound(min(a, b), gap(a, b) > 0.0, gap(b, a) > 0.0);
}

// k: K, steps, twice the height of a step, its reciprocal.
fn union_stairs(a: f32, b: f32, k: vec4f) -> f32 {
    let lowered = b - k.x;
    return min(min(a, b), 0.5 * (lowered + a + abs(wrapped(lowered - a, k))));
}

fn union_stairs_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    let reach = (vec2f(k.y, ceil(k.y)) - 1.0) * 0.5 * k.z;
    return Bound(vec2f(union_stairs(a.x, b.x, k), union_stairs(a.y, b.y, k)), gap(a, b) > reach.x, gap(b, a) > reach.y);
}

// k: K, 1 / 4K.
fn union_soft(a: f32, b: f32, k: vec4f) -> f32 {
    let overlap = max(k.x - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap * k.y;
}

fn union_soft_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return Bound(vec2f(union_soft(a.x, b.x, k), union_soft(a.y, b.y, k)), gap(a, b) > k.x, gap(b, a) > k.x);
}

fn union_round(a: f32, b: f32, k: vec4f) -> f32 {
    return max(k.x, min(a, b)) - length(max(k.x - vec2f(a, b), vec2f(0.0)));
}

fn union_round_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return Bound(vec2f(union_round(a.x, b.x, k), union_round(a.y, b.y, k)), b.x > max(k.x, a.y), a.x > max(k.x, b.y));
}

fn union_chamfer(a: f32, b: f32, k: vec4f) -> f32 {
    return min(min(a, b), (a + b - k.x) * HALF_ROOT_2);
}

// Whether `near` is below both `far` and the bevel (near + far - inset) / √2.
fn clears_bevel(near: vec2f, far: vec2f, inset: f32) -> bool {
    return gap(near, far) > 0.0 && far.x - inset > near.y * ROOT_2_LESS_1;
}

fn union_chamfer_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    let range = vec2f(union_chamfer(a.x, b.x, k), union_chamfer(a.y, b.y, k));
    return Bound(range, clears_bevel(a, b, k.x), clears_bevel(b, a, k.x));
}

// k: depth, half width.
fn union_tongue(a: f32, b: f32, k: vec4f) -> f32 {
    return min(a, max(a - k.x, abs(b) - k.y));
}

fn union_tongue_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    let across = magnitude(b);
    return Bound(vec2f(union_tongue(a.x, across.x, k), union_tongue(a.y, across.y, k)), gap(a, across) > k.y, false);
}

fn union_engrave(a: f32, b: f32, k: vec4f) -> f32 {
    return min(a, (a - k.x + abs(b)) * HALF_ROOT_2);
}

fn union_engrave_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    let across = magnitude(b);
    let range = vec2f(union_engrave(a.x, across.x, k), union_engrave(a.y, across.y, k));
    return Bound(range, across.x - k.x > a.y * ROOT_2_LESS_1, false);
}

fn union_pipe(a: f32, b: f32, k: vec4f) -> f32 {
    return length(vec2f(a, b)) - k.x;
}

fn union_pipe_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    let along = magnitude(a);
    let across = magnitude(b);
    return Bound(vec2f(union_pipe(along.x, across.x, k), union_pipe(along.y, across.y, k)), false, false);
}

// Columns stand on a bevel, and flutes are carved out of one.
// k: K, the shift that centres the row, a column's diameter, its reciprocal.

fn columns_on_bevel(a: f32, b: f32, k: vec4f) -> f32 {
    let above = (a + b - k.x + k.z) * HALF_ROOT_2;
    return min(above, length(vec2f(above, wrapped((b - a) * HALF_ROOT_2 + k.y, k))) - 0.5 * k.z);
}

fn flutes_in_bevel(a: f32, b: f32, k: vec4f) -> f32 {
    let radius = 0.5 * k.z;
    let above = (a + b - k.x - radius) * HALF_ROOT_2;
    return max(above, radius - length(vec2f(above, wrapped((b - a) * HALF_ROOT_2 + k.y + radius, k))));
}

// The inset of a plain bevel that neither ever goes below.
fn columns_inset(k: vec4f) -> f32 {
    return k.x - (1.0 - HALF_ROOT_2) * k.z;
}

fn flutes_inset(k: vec4f) -> f32 {
    return k.x + 0.5 * k.z;
}

// The exact forms apply only where both inputs are below K, and jump at that gate.
fn gated_bound(a: vec2f, b: vec2f, gate: f32, inset: f32) -> Bound {
    var bound = union_plain_bound(a, b, vec4f());
    if max(a.x, b.x) <= gate {
        bound.range.x = min(bound.range.x, (a.x + b.x - inset) * HALF_ROOT_2);
        bound.only_first = clears_bevel(a, b, inset);
        bound.only_second = clears_bevel(b, a, inset);
    }
    return bound;
}

fn union_columns(a: f32, b: f32, k: vec4f) -> f32 {
    if max(a, b) < k.x {
        return min(min(a, b), columns_on_bevel(a, b, k));
    }
    return min(a, b);
}

fn union_columns_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return gated_bound(a, b, k.x, columns_inset(k));
}

fn union_flutes(a: f32, b: f32, k: vec4f) -> f32 {
    if max(a, b) < k.x {
        return min(min(a, b), flutes_in_bevel(a, b, k));
    }
    return min(a, b);
}

fn union_flutes_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return gated_bound(a, b, k.x, flutes_inset(k));
}

// The smooth forms have no gate. Scaled by 1/√2, they are never steeper than their inputs.
fn ungated_bound(a: vec2f, b: vec2f, inset: f32) -> Bound {
    let range = vec2f(min(min(a.x, b.x), 0.5 * (a.x + b.x - inset)), min(a.y, b.y));
    return Bound(range, gap(a, b) > max(inset, 0.0), gap(b, a) > max(inset, 0.0));
}

fn union_smooth_columns(a: f32, b: f32, k: vec4f) -> f32 {
    return min(min(a, b), columns_on_bevel(a, b, k) * HALF_ROOT_2);
}

fn union_smooth_columns_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return ungated_bound(a, b, columns_inset(k));
}

fn union_smooth_flutes(a: f32, b: f32, k: vec4f) -> f32 {
    return min(min(a, b), flutes_in_bevel(a, b, k) * HALF_ROOT_2);
}

fn union_smooth_flutes_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return ungated_bound(a, b, flutes_inset(k));
}

// The rest adjust the first distance, or do arithmetic on both.

fn union_first(a: f32, b: f32, k: vec4f) -> f32 {
    return a;
}

fn union_first_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return Bound(a, true, false);
}

// k: how far b can push, how fast it does, a factor on the result, an offset.
fn union_displaced(a: f32, b: f32, k: vec4f) -> f32 {
    return (a + k.x * saturate(0.5 + b * k.y)) * k.z + k.w;
}

fn union_displaced_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    let ends = k.x * saturate(0.5 + b * k.y);
    let push = vec2f(min(ends.x, ends.y), max(ends.x, ends.y));
    return Bound((a + push) * k.z + k.w, all(vec4f(push, k.zw) == vec4f(0.0, 0.0, 1.0, 0.0)), false);
}

// k: half the thickness, the number of skins inside the first, their spacing, its reciprocal.
fn union_shell(a: f32, b: f32, k: vec4f) -> f32 {
    return abs(a + k.z * clamp(floor(0.5 - a * k.w), 0.0, k.y)) - k.x;
}

fn union_shell_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    if a.x >= 0.0 {
        return Bound(a - k.x, k.x == 0.0, false);
    }
    let ends = vec2f(union_shell(a.x, 0.0, k), union_shell(a.y, 0.0, k));
    let width = a.y - a.x;
    return Bound(vec2f(max(min(ends.x, ends.y) - 0.5 * width, -k.x), max(ends.x, ends.y) + 0.5 * width), false, false);
}

// k: a weight for each, neither negative.
fn union_weighted(a: f32, b: f32, k: vec4f) -> f32 {
    return k.x * a + k.y * b;
}

fn union_weighted_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    return Bound(k.x * a + k.y * b, all(k.xy == vec2f(1.0, 0.0)), all(k.xy == vec2f(0.0, 1.0)));
}

// a·b, but never further from zero than the nearer input, or rays would leap over both.
// k.x: the reciprocal of the unit of length.
fn union_product(a: f32, b: f32, k: vec4f) -> f32 {
    return sign(a) * sign(b) * min(abs(a), abs(b)) * min(max(abs(a), abs(b)) * k.x, 1.0);
}

fn union_product_bound(a: vec2f, b: vec2f, k: vec4f) -> Bound {
    // It is monotonic in each input, so its extremes are at the corners.
    let low = vec2f(union_product(a.x, b.x, k), union_product(a.x, b.y, k));
    let high = vec2f(union_product(a.y, b.x, k), union_product(a.y, b.y, k));
    let least = min(low, high);
    let most = max(low, high);
    return Bound(vec2f(min(least.x, least.y), max(most.x, most.y)), false, false);
}
