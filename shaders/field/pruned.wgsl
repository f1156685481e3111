// The field as the marcher sees it, read by interpreting the tape of the cell around a point.

@group(0) @binding(4) var<storage> pool: array<u32>;

fn whole_field() -> Region {
    return whole_tape();
}

// The stacks are only ever indexed by constants, once the small loops unroll, so they stay in registers.
fn run_tape(tape: Region, at: vec3f, with_material: bool) -> Sample {
    var top = Sample();
    var below: array<Sample, REGISTERS - 1u>;
    var p = at;
    var outer: array<vec3f, SPACE_DEPTH>;
    // In the place that a word holds it.
    var current_depth = 0u;
    var index = tape.x;
    let end = tape.x + length_of(tape);
    loop {
        let word = pool[index];
        var newer = top;
        if ((word ^ current_depth) & (DEPTH_BITS | SHAPELESS_BITS)) != 0u {
            if (word & READING_BITS) == 0u {
                top = either(below[0], newer, (word & SWAPPED_BITS) != 0u);
                newer = either(newer, below[0], (word & SWAPPED_BITS) != 0u);
                for (var level = 1u; level < REGISTERS - 1u; level++) {
                    below[level - 1u] = below[level];
                }
            } else if HAS_SPACES {
                let depth = depth_of(word);
                if (word & DEPTH_BITS) != current_depth {
                    p = at;
                    for (var level = 1u; level < SPACE_DEPTH; level++) {
                        p = select(p, outer[level], depth == level);
                    }
                    current_depth = word & DEPTH_BITS;
                }
                if (word & SHAPELESS_BITS) != 0u {
                    for (var level = 1u; level < SPACE_DEPTH; level++) {
                        outer[level] = select(outer[level], p, depth == level);
                    }
                    p = move_point(word, place(slot_of(word), p));
                    current_depth += 1u << firstTrailingBit(DEPTH_BITS);
                    continue;
                }
            }
        }
        if (word & SHAPELESS_BITS) == 0u {
            newer.distance = read_shape(word, p);
            if with_material {
                newer = shape_sample(slot_of(word), newer.distance, paint_of(word, p));
            }
        }
        if (word & JOIN_BITS) == 0u {
            for (var level = REGISTERS - 2u; level > 0u; level--) {
                below[level] = below[level - 1u];
            }
            below[0] = top;
            top = newer;
        } else {
            let sign = select(1.0, -1.0, (word & INVERTED_BITS) != 0u);
            let joined = sign * join_distances(word, sign * top.distance, sign * newer.distance);
            if with_material {
                top = with_seam(slot_of(word), top, newer, tint_of(word, top, newer, joined));
            }
            top.distance = joined;
        }
        continuing {
            index++;
            break if index == end;
        }
    }
    return top;
}

fn distance_in(tape: Region, p: vec3f) -> f32 {
    return run_tape(tape, p, false).distance;
}

fn sample_in(tape: Region, p: vec3f) -> Sample {
    return run_tape(tape, p, true);
}
