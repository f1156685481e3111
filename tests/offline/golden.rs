//! TiXL's own outputs, through the real shaders.

use glam::{Mat3, UVec4, Vec3, Vec4, vec4};
use stairwell::geometry::Frame;
use stairwell::ops::Role;
use stairwell::ops::blend::{BLEND_MESH_TO_POINTS, Pairing};
use stairwell::plan::tape::Tape;
use stairwell::render::kernel::Kernel;
use stairwell::render::kernel::Slot::{Read, Write};
use stairwell::render::{Method, mesh};

use crate::support::{GPU, Probe, Row, compute, in_project, knobs, set};

fn rows(file: &str) -> Vec<Row> {
    Row::all(&in_project("tests/vectors").join(file), b',')
}

/// Three planes are at distances x, y and z, so a row's inputs are just a point to read.
fn join_rows(op: &str, rows: &[Row], check: impl Fn(&Row, Vec4)) {
    let inputs = |row: &Row| ["d0", "d1", "d2"].map(|column| row.optional(column));
    let join = |row: &Row| {
        let steps = if op == "stair_combine" { format!(", steps = {}", row.text("steps")) } else { String::new() };
        let wired = &["'red'", "'green'", "'blue'"][..inputs(row).iter().flatten().count()];
        format!(
            "{{ op = '{op}', inputs = [{}], method = {}, k = {}{steps} }}",
            wired.join(", "),
            row.text("method"),
            row.text("k")
        )
    };
    let mut probe = Probe::new(Method::Tapes);
    // Each row is a join of its own in one large scene, and is read from its own words of the tape.
    for batch in rows.chunks(250) {
        let names: Vec<String> = (0..batch.len()).map(|index| format!("'row{index}'")).collect();
        let joins: Vec<String> = names.iter().zip(batch).map(|(name, row)| format!("{name} = {}", join(row))).collect();
        let live = knobs(&format!(
            "draw = [{}]
            camera.far = 0.1
            [nodes]
            red = {{ op = 'plane', axis = 'x', color = '#ff0000' }}
            green = {{ op = 'plane', axis = 'y', color = '#00ff00' }}
            blue = {{ op = 'plane', axis = 'z', color = '#0000ff' }}
            {}",
            names.join(", "),
            joins.join("\n"),
        ));
        let words = Tape::new(&live).structure.words;
        let mut shapes = (0..words.len()).filter(|&slot| words[slot].reading().is_some());
        let part = |row: &Row| {
            let slots: Vec<usize> = shapes.by_ref().take(inputs(row).iter().flatten().count()).collect();
            // A lone shape shares its word with the scene's union, so it is read from its copy without that.
            let start = slots[0] + if slots.len() == 1 { words.len() } else { 0 };
            (inputs(row).map(Option::unwrap_or_default).into(), start..start + slots.len())
        };
        for (row, reading) in batch.iter().zip(probe.read_parts(&live, &batch.iter().map(part).collect::<Vec<_>>())) {
            let (found, wanted) = (reading.whole.w, row.number("dist"));
            assert!((found - wanted).abs() < 1e-4, "{} at {:?}: {found} for {wanted}", join(row), inputs(row));
            check(row, reading.whole);
        }
    }
}

#[test]
fn stair_combine_matches_tixl() {
    let mut rows = rows("stair_combine.csv");
    rows.retain(|row| row.text("tag") == "core");
    assert_eq!(rows.len(), 2000);
    join_rows("stair_combine", &rows, |row, value| {
        if let Some(input) = row.optional("colour_from") {
            assert_eq!(value.truncate(), Vec3::AXES[input as usize], "method {}, dist {}", row.text("method"), value.w);
        }
    });
}

#[test]
fn combine_matches_tixl() {
    let mut rows = rows("combine.csv");
    rows.retain(|row| row.text("op") == "combine");
    assert!(rows.len() > 1000);
    join_rows("combine", &rows, |row, value| {
        let wanted = Vec3::from(["r", "g", "b"].map(|channel| row.number(channel)));
        assert!(value.truncate().abs_diff_eq(wanted, 1e-4), "method {}: {value} for {wanted}", row.text("method"));
    });
}

#[test]
fn blend_with_matches_tixl() {
    let mut rows = rows("combine.csv");
    rows.retain(|row| row.text("op") == "mask");
    assert!(rows.len() > 100);
    let mut live = knobs(
        "draw = ['it']
        camera.far = 0.1
        [nodes]
        red = { op = 'plane', axis = 'x', color = '#ff0000' }
        green = { op = 'plane', axis = 'y', color = '#00ff00' }
        blue = { op = 'plane', axis = 'z', color = '#0000ff' }
        it = { op = 'blend_with', field_a = 'red', field_b = 'green', weight_field = 'blue' }",
    );
    let mut probe = Probe::new(Method::Code);
    for row in rows {
        set(&mut live, "it/range", &row.number("k").max(0.0).to_string());
        set(&mut live, "it/offset", row.text("offset"));
        let found = probe.read(&live, &[["d0", "d1", "d2"].map(|column| row.number(column)).into()])[0].whole;
        let wanted = Vec4::from(["r", "g", "b", "dist"].map(|column| row.number(column)));
        assert!(found.abs_diff_eq(wanted, 1e-4), "range {}: {found} for {wanted}", row.text("k"));
    }
}

struct Blended {
    position: Vec3,
    weight: f32,
    axes: Mat3,
    paired: u32,
}

fn blend(cases: &[[Vec4; 7]]) -> Vec<Blended> {
    let source = mesh::source::operators() + include_str!("golden.wgsl");
    let results: Vec<[Vec4; 3]> =
        compute(&Kernel::new(&GPU, &source, &[&[], &[Read, Write]], "blend_cases"), &[], cases);
    let unpack = |[position, frame, paired]: [Vec4; 3]| Blended {
        position: position.truncate(),
        weight: position.w,
        axes: Frame(frame).axes(),
        paired: paired.x as u32,
    };
    results.into_iter().map(unpack).collect()
}

fn case(row: &Row) -> [Vec4; 7] {
    let mut live = knobs(
        "draw = []
        nodes.ball.op = 'sphere_mesh'
        nodes.cloud = { op = 'vertices_to_points', mesh = 'ball' }
        nodes.morph = { op = 'blend_mesh_to_points', mesh = 'ball', points = 'cloud' }",
    );
    for (param, column) in [
        ("BlendValue", "blend"),
        ("RangeWidth", "width"),
        ("Scatter", "scatter"),
        ("BlendMode", "mode"),
        ("Pairing", "pairing"),
    ] {
        set(&mut live, &format!("morph/{param}"), row.text(column));
    }
    let Role::Blend(declared) = &BLEND_MESH_TO_POINTS.role else { unreachable!() };
    let args = live.args(live.preset().node_named("morph").unwrap());
    let [index, vertices, points] =
        ["i", "vertex_count", "point_count"].map(|column| row.text(column).parse().unwrap());
    [
        row.vector("v").extend(row.number("selected")),
        Frame::new(row.vector("t"), row.vector("b"), row.vector("n")).0,
        row.vector("p").extend(row.number("fx1")),
        row.vector("q").extend(row.number("qw")),
        (declared.pack)(args)[0],
        bytemuck::cast(UVec4::new(index, vertices, points, Pairing::of(args) as u32)),
        Vec4::splat(row.number("fx2")),
    ]
}

fn blend_rows(tags: &[&str]) -> Vec<(Row, Blended)> {
    let mut rows = rows("mesh_blend.csv");
    rows.retain(|row| tags.contains(&row.text("tag")));
    assert!(!rows.is_empty());
    let results = blend(&rows.iter().map(case).collect::<Vec<_>>());
    rows.into_iter().zip(results).collect()
}

#[test]
fn blend_mesh_to_points_matches_tixl() {
    for (row, blended) in blend_rows(&["core", "hash", "width0"]) {
        let tolerance = if row.text("tag") == "hash" { 2e-3 } else { 1e-4 };
        let which = format!("{} row, mode {}, vertex {}", row.text("tag"), row.text("mode"), row.text("i"));
        assert_eq!(blended.paired.to_string(), row.text("j"), "{which}");
        assert!((blended.weight - row.number("f")).abs() < tolerance, "{which}: weight {}", blended.weight);
        assert!(blended.position.abs_diff_eq(row.vector("out_"), tolerance), "{which}");
        let axes = Mat3::from_cols(row.vector("out_t"), row.vector("out_b"), row.vector("out_n"));
        assert!(blended.axes.abs_diff_eq(axes, 2e-3), "{which}: {} for {axes}", blended.axes);
    }
}

#[test]
fn wrap_around_really_wraps() {
    for (row, blended) in blend_rows(&["oob"]) {
        assert_eq!(blended.paired, row.number("i") as u32 % row.number("point_count") as u32);
    }
}

#[test]
fn a_mirrored_frame_is_unchanged_at_rest() {
    let rows: Vec<Row> = blend_rows(&["mirrored"]).into_iter().map(|(row, _)| row).collect();
    let at_rest = |row| {
        let mut case = case(row);
        case[4] = Vec4::ZERO;
        case
    };
    for (row, blended) in rows.iter().zip(blend(&rows.iter().map(at_rest).collect::<Vec<_>>())) {
        assert!(blended.axes.abs_diff_eq(Mat3::from_cols(row.vector("t"), row.vector("b"), row.vector("n")), 1e-4));
    }
}

#[test]
fn adjust_pairs_exactly_at_any_size() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut draw_counts = |_| {
        let [vertices, points] = [(); 2].map(|()| {
            let bits = random.u32(1..=24);
            random.u32(1..=1 << bits)
        });
        UVec4::new(if random.bool() { vertices - 1 } else { random.u32(..vertices) }, vertices, points, 1)
    };
    let counts: Vec<UVec4> = (0..20_000).map(&mut draw_counts).collect();
    let w = vec4(0.0, 0.0, 0.0, 1.0);
    let cases: Vec<_> = counts.iter().map(|&counts| [w, w, w, w, Vec4::ZERO, bytemuck::cast(counts), w]).collect();
    for (counts, blended) in counts.iter().zip(blend(&cases)) {
        assert_eq!(
            u64::from(blended.paired),
            u64::from(counts.x) * u64::from(counts.z) / u64::from(counts.y),
            "{counts}"
        );
    }
}
