// The field as the marcher sees it, read by generated code that skips the shapes that were pruned from
// the cell around a point. `lookup.wgsl` finds that cell.

// Whether any of these shapes is left: a bit for each of the first 32, and for each of the rest.
fn keeps(region: Region, low: u32, high: u32) -> bool {
    return ((region.x & low) | (region.y & (high << 1u))) != 0u;
}

fn whole_field() -> Region {
    return make_mask(vec2u(0xffffffffu), 0.0);
}
