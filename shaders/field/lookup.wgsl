// Finds the cell of the grid that holds a point.

@group(0) @binding(5) var<storage> cells: array<Cell>;

// What is needed to read the field close to some point.
alias Region = Cell;

struct Found {
    cell: Cell,
    // The point's place, in widths of this cell, and that width.
    place: vec3f,
    width: f32,
}

fn find_cell(p: vec3f) -> Found {
    let from_eye = p - view.eye;
    // A float's exponent is its logarithm, which is the number of the cube.
    let cube = u32(max(i32(bitcast<u32>(abs(extent(from_eye)) * 1.0001) >> 23u) - 126, 0));
    if cube >= grid.cubes {
        return Found(whole_field(), vec3f(), 0.0);
    }
    let density = grid.cells_per_unit * bitcast<f32>((127u - cube) << 23u);
    let in_cube = from_eye * density + grid.eye_cell;
    let part = vec3u(in_cube * 4.0);
    let cell = cells[cell_index(part >> vec3u(2u)) + cube * grid.cube_cells];
    if length_of(cell) != 0u {
        return Found(cell, in_cube, 1.0 / density);
    }
    return Found(cells[cell.x + index_in_brick(part & vec3u(3u))], in_cube * 4.0, 0.25 / density);
}

fn region_around(p: vec3f) -> Region {
    return find_cell(p).cell;
}

// The distance at `p`; or, where that is sure to be above `enough`, a safe step that is too.
fn distance_beyond(p: vec3f, enough: f32) -> f32 {
    let found = find_cell(p);
    let clearance = clearance_of(found.cell);
    if clearance > enough {
        return clearance + found.width * (0.866 - length(fract(found.place) - 0.5));
    }
    return distance_in(found.cell, p);
}
