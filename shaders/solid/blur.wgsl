// One term of the Chebyshev series that stands for many passes of a blur: see `render/mesh/solid/blur.rs`.
// It carries the change from term to term, so that pinned and constant values stay exact.

@group(0) @binding(0) var<uniform> term: Term;

// Up to three fields are blurred side by side, one for each z.
@compute @workgroup_size(GROUP)
fn blur(thread: Thread) {
    let index = index_of(thread);
    let field = term.fields[thread.id.z];
    if index >= term.count {
        return;
    }
    let is_even = term.number % 2u == 0u;
    let last = plane_start(field, select(EVEN_TERM, ODD_TERM, is_even), term.count);
    let own = fields[last + index];
    let span = links[index];

    var pull = vec4f();
    if field != PINNED || !is_marked(span.y) {
        for (var entry = span.x; entry < unmarked(span.y); entry++) {
            pull += fields[last + unmarked(links[entry].x)] - own;
        }
        pull /= HALF_SPECTRUM * f32(1u + unmarked(span.y) - span.x);
    }
    let at_change = plane_start(field, CHANGE, term.count) + index;
    let change = select(fields[at_change] + 2.0 * pull, pull, term.number == 1u);
    fields[at_change] = change;
    fields[plane_start(field, select(ODD_TERM, EVEN_TERM, is_even), term.count) + index] = own + change;
    fields[plane_start(field, RESULT, term.count) + index] += term.weights[thread.id.z] * change;
}
