//! On random graphs of every field operator, with lopsided content under nested spaces, pruning changes nothing.

use std::collections::HashSet;
use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;
use glam::{UVec2, Vec3, Vec4};
use stairwell::ops::picture::is_outline;
use stairwell::ops::{Family, OPS, Op, Role};
use stairwell::param::{Kind, Param};
use stairwell::plan::tape::Tape;
use stairwell::plan::word::Word;
use stairwell::render::Method;

use crate::support::{Probe, Reading, knobs, scratch_file, with_assets};

/// Far steeper than a distance, which a custom shape is allowed to be.
const STEEP_SHAPE: &str =
    "fn shape(p: vec3f, knobs: Knobs) -> f32 { return 5.0 * sin(9.0 * p.x) + 4.0 * (length(p) - knobs.a); }
    fn color(p: vec3f, knobs: Knobs) -> vec3f { return 0.5 + 0.5 * sin(p); }";

fn field_ops() -> impl Iterator<Item = &'static Op> {
    // Outlines take too long to trace for each random scene, and are pruned in a test of their own.
    OPS.iter().copied().filter(|op| op.makes().is_none_or(|family| family == Family::Field) && !is_outline(op))
}

/// The fewest and the most fields that an operator is given here.
fn arity(op: &Op) -> (usize, usize) {
    let fields = op.inputs.iter().filter(|input| input.accepts.contains(&Family::Field));
    match (fields.filter(|input| !input.many).count(), op.inputs.iter().any(|input| input.many)) {
        (0, true) => (2, 3),
        (needed, takes_more) => (needed, needed + usize::from(takes_more)),
    }
}

fn nests(op: &Op) -> bool {
    matches!(op.role, Role::Space(_)) || ["bend", "repeat_at_points"].contains(&op.name)
}

struct RandomGraph<'a> {
    random: Rng,
    nodes: String,
    count: usize,
    max_depth: usize,
    used: &'a mut HashSet<&'static str>,
}

impl RandomGraph<'_> {
    fn text(seed: u64, shapes: usize, max_depth: usize, used: &mut HashSet<&'static str>) -> String {
        let mut graph = RandomGraph { random: Rng::with_seed(seed), nodes: String::new(), count: 0, max_depth, used };
        let root = graph.field(shapes, 0);
        let position = [(); 3].map(|()| graph.between(-8.0..8.0));
        // With a custom shape in every graph, one program serves them all.
        format!(
            "draw = [{root}, 'aside']
            camera = {{ position = {position:?}, target = 0, far = 24 }}
            [nodes]
            aside = {{ op = 'custom', path = {:?}, center = 3, bound = 1 }}
            ring = {{ op = 'torus_mesh', segments = [3, 2] }}
            spots = {{ op = 'vertices_to_points', mesh = 'ring' }}
            {}",
            scratch_file("steep.wgsl", STEEP_SHAPE),
            graph.nodes
        )
    }

    fn between(&mut self, range: Range<f32>) -> f32 {
        range.start + (range.end - range.start) * self.random.f32()
    }

    fn operator(&mut self, shapes: usize, depth: usize) -> &'static Op {
        let wraps = self.random.f32() < if shapes > 1 { 0.45 } else { 0.35 };
        let fits = |op: &&Op| match arity(op) {
            _ if nests(op) && (depth == self.max_depth || op.name == "repeat_at_points" && shapes > 1) => false,
            (0, _) => !wraps && shapes == 1,
            (1, _) => wraps,
            (least, _) => !wraps && least <= shapes,
        };
        // Walls, twists and carved joins are where pruning goes wrong, so they come up most.
        let weight = |op: &Op| if op.name.ends_with("combine") { 6 } else { 1 + 2 * usize::from(nests(op)) };
        let choices: Vec<_> = field_ops()
            .filter(fits)
            .flat_map(|op| vec![op; weight(op) * if self.used.contains(op.name) { 1 } else { 10 }])
            .collect();
        choices[self.random.usize(..choices.len())]
    }

    fn field(&mut self, shapes: usize, depth: usize) -> String {
        let op = self.operator(shapes, depth);
        self.used.insert(op.name);
        let (least, most) = arity(op);
        let (mut left, count) = (shapes, self.random.usize(least..=most.min(shapes)));
        let mut fields = Vec::new();
        for to_come in (0..count).rev() {
            let share = if to_come == 0 { left } else { self.random.usize(1..=left - to_come) };
            fields.push(self.field(share, depth + usize::from(nests(op))));
            left -= share;
        }
        let mut keys = vec![format!("op = '{}'", op.name)];
        for (index, input) in op.inputs.iter().enumerate() {
            let wire = if input.many {
                format!("[{}]", fields[index..].join(", "))
            } else {
                fields.get(index).map_or("'spots'".into(), String::clone)
            };
            keys.push(format!("{} = {wire}", input.name));
        }
        keys.extend(op.asset().map(|_| format!("path = {:?}", scratch_file("steep.wgsl", STEEP_SHAPE))));
        let mut method = 0;
        if let Ok(index) = op.find_param("method") {
            // Unions come up most, or little would be left to see.
            let (adds, methods) = (self.random.f32() < 0.6, op.params[index].range.max as usize + 1);
            method = match op.name {
                "stair_combine" if adds => 3 * self.random.usize(..2),
                "combine" if adds => self.random.usize(..5),
                _ => self.random.usize(..methods),
            };
            keys.push(format!("method = {method}"));
        }
        for declared in op.params.iter().filter(|param| param.name != "method") {
            let param = declared.forms.map_or(declared, |forms| forms.each[method]);
            keys.extend(self.value(param).map(|value| format!("{} = {value}", param.name)));
        }
        self.count += 1;
        writeln!(self.nodes, "n{} = {{ {} }}", self.count, keys.join(", ")).unwrap();
        format!("'n{}'", self.count)
    }

    /// `None` leaves the default, which is often a special case.
    fn value(&mut self, param: &Param) -> Option<String> {
        let positions = match (param.name, param.kind) {
            (_, Kind::Color) => return Some(format!("'#{:06x}'", self.random.u32(..1 << 24))),
            (_, Kind::Choice(_) | Kind::Switch) => 0.0..1.0,
            ("count", _) => 0.05..0.15,
            ("k", _) if self.random.u8(..12) == 0 => 0.0..0.0,
            ("k", _) => 0.05..0.3,
            _ if self.random.u8(..4) == 0 => return None,
            _ if param.range.min < 0.0 => 0.2..0.8,
            _ => 0.15..0.65,
        };
        let numbers: Vec<f32> =
            (0..param.components()).map(|_| param.at_position(self.between(positions.clone()))).collect();
        Some(if let [number] = numbers[..] { number.to_string() } else { format!("{numbers:?}") })
    }
}

/// Mostly around the subject, some as far as the grid reaches and beyond.
pub fn scattered(seed: u64, count: usize) -> Vec<Vec3> {
    let mut random = Rng::with_seed(seed);
    let point = |index| Vec3::from([(); 3].map(|()| random.f32() - 0.5)) * [7.0, 7.0, 16.0, 200.0][index % 4];
    (0..count).map(point).collect()
}

/// A loose rule elsewhere can hide a wrong one, so each word's is also tried alone.
fn check_rules(probe: &mut Probe, seed: u64, words: &[Word]) {
    let mut random = Rng::with_seed(seed);
    let mut signed = || 2.0 * random.f32() - 1.0;
    let case = |&word: &Word| {
        let (middle, radius) = (Vec3::from([(); 3].map(|()| 4.0 * signed())), signed().powi(2));
        let place = Vec3::from([(); 3].map(|()| signed())).clamp_length_max(1.0);
        let intervals = [(); 2].map(|()| (signed(), signed().powi(2))).map(|(low, width)| [low, low + width]);
        [middle.extend(radius), place.extend(bytemuck::cast(word)), Vec4::from_slice(intervals.as_flattened())]
    };
    let cases: Vec<[Vec4; 3]> = words.iter().cycle().take(200 * words.len()).map(case).collect();
    let excesses: Vec<f32> = probe.run(include_str!("rules.wgsl"), "check_rules", &cases);
    for ((word, case), excess) in words.iter().cycle().zip(&cases).zip(excesses) {
        assert!(
            excess < 1e-4,
            "seed {seed}: {:?} is out by {excess} in {case:?}",
            (word.reading().map(|it| it.op.name), word.union())
        );
    }
}

/// Returns the operators that came up.
fn check(method: Method, seeds: Range<u64>, shapes: usize, depth: usize) -> HashSet<&'static str> {
    let mut probe = Probe::new(method);
    probe.size = UVec2::new(2, 1);
    let (mut used, mut shortened, mut materials_seen) = (HashSet::new(), 0, 0);
    for seed in seeds {
        let live;
        (live, probe.assets) = with_assets(knobs(&RandomGraph::text(seed, shapes, depth, &mut used)));
        let (points, words) = (scattered(seed, 3000), Tape::new(&live).structure.words);
        for (point, reading) in points.iter().zip(probe.read(&live, &points)) {
            let (pruned, whole) = (reading.pruned, reading.whole);
            let tolerance = 1e-4 * (1.0 + whole.w.abs());
            assert!((pruned.w - whole.w).abs() <= tolerance, "seed {seed} at {point}: {reading:?}");
            assert!(reading.clearance <= whole.w.max(0.0) + tolerance, "seed {seed} at {point}: {reading:?}");
            if whole.w < 0.003 {
                let is_alike =
                    pruned.abs_diff_eq(whole, 1e-3) && reading.finishes[0].abs_diff_eq(reading.finishes[1], 1e-2);
                assert!(is_alike, "seed {seed} at {point}, material: {reading:?}");
                materials_seen += 1;
            }
            // One word is only the shape that stands aside.
            shortened += usize::from((reading.words as usize) < words.len() - 1);
        }
        if method == Method::Tapes {
            check_rules(&mut probe, seed, &words);
        }
    }
    assert!(
        shortened > 1000 && materials_seen > 1000,
        "{shortened} tapes were pruned, and {materials_seen} materials seen"
    );
    used
}

#[test]
fn pruned_equals_unpruned_on_small_graphs_of_every_operator() {
    let used = check(Method::Tapes, 0..28, 4, 2);
    let missed: Vec<_> = field_ops().map(|op| op.name).filter(|name| !used.contains(name)).collect();
    assert!(missed.is_empty(), "{missed:?} never came up");
}

#[test]
fn pruned_equals_unpruned_on_lopsided_graphs() {
    check(Method::Tapes, 100..106, 14, 3);
}

#[test]
fn pruned_equals_unpruned_on_deep_graphs() {
    check(Method::Tapes, 200..202, 20, 7);
}

#[test]
fn masked_code_equals_the_whole_code() {
    check(Method::Masks, 400..403, 9, 3);
}

#[test]
fn compiled_code_equals_the_tape() {
    let (mut tapes, mut code) = (Probe::new(Method::Tapes), Probe::new(Method::Code));
    for seed in 300..304 {
        let (live, assets) = with_assets(knobs(&RandomGraph::text(seed, 7, 3, &mut HashSet::new())));
        (tapes.assets, code.assets) = (assets.clone(), assets);
        let points = scattered(seed, 5000);
        let readings = tapes.read(&live, &points).into_iter().zip(code.read(&live, &points));
        let is_alike = |(tape, code): &(Reading, Reading)| {
            tape.whole.abs_diff_eq(code.whole, 2e-3) && tape.finishes[1].abs_diff_eq(code.finishes[1], 2e-2)
        };
        // Rounding may put a rare point on the other side of a wall or a gate.
        let differing = readings.filter(|pair| !is_alike(pair)).count();
        assert!(differing <= 3, "seed {seed}: {differing} points differ");
    }
}
