// Holds a word's pruning rules against the word itself, at one point of a ball and of two intervals.

struct Case {
    ball: vec4f,
    // From -1 to 1 in each, and no longer than 1.
    place: vec3f,
    word: u32,
    intervals: vec4f,
}

@group(1) @binding(0) var<storage> cases: array<Case>;
// By how much the rule is broken.
@group(1) @binding(1) var<storage, read_write> excesses: array<f32>;

@compute @workgroup_size(64)
fn check_rules(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&cases) {
        return;
    }
    let it = cases[id.x];
    var excess = 0.0;
    if is_space(it.word) {
        let middle = move_point(it.word, it.ball.xyz);
        let image = image_of(it.word, it.ball.xyz, middle, it.ball.w);
        let moved = move_point(it.word, it.ball.xyz + it.place * it.ball.w);
        excess = min(distance(moved, middle), distance(moved, select(middle, image.twin, image.splits))) - image.radius;
    } else if join_of(it.word) != 0u {
        let inputs = mix(it.intervals.xz, it.intervals.yw, 0.5 + 0.5 * it.place.xy);
        let joined = join_distances(it.word, inputs.x, inputs.y);
        let bound = bound_of(it.word, it.intervals.xy, it.intervals.zw);
        let off = abs(joined - inputs) * vec2f(vec2(bound.only_first, bound.only_second));
        excess = max(max(bound.range.x - joined, joined - bound.range.y), max(off.x, off.y));
    }
    excesses[id.x] = excess;
}
