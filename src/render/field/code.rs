//! Turns a tape into code. With masks, the code skips each part that has no shape left in a cell.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use super::source::{UNPAINTED, arguments, function_of};
use crate::plan::tape::Structure;
use crate::plan::word::{Bits, DEPTH, INVERTED, NEGATED, SWAPPED, Word};

/// A long run of joins is tested in this many groups, and each group likewise.
const GROUPS: usize = 3;

/// A shape, and then the joins that fold other parts into it.
struct Part {
    /// The slots of the spaces that hold all of it and nothing else, from the outside in.
    spaces: Vec<usize>,
    start: Start,
    /// Each with the slot of its word.
    joins: Vec<(usize, Part)>,
    /// Which shapes it holds, counted through the tape.
    shapes: Range<usize>,
}

enum Start {
    Shape(usize),
    Part(Box<Part>),
}

struct Writer<'a> {
    structure: &'a Structure,
    /// For each word, the slot of the space that it reads its point from.
    within: Vec<Option<usize>>,
    with_material: bool,
    with_masks: bool,
    code: String,
}

/// `distance_in` and `sample_in`, which take a region and a point.
pub fn functions(structure: &Structure, with_masks: bool) -> String {
    let (whole, within) = parts_of(structure);
    // Drivers stop inlining a large function, so one that served both would work out materials on every step.
    let function = |name, kind, with_material| {
        let code = format!("fn {name}(region: Region, p: vec3f) -> {kind} {{\n");
        let mut writer = Writer { structure, within: within.clone(), with_material, with_masks, code };
        let value = writer.part(&whole);
        writer.code + &format!("return {value};\n}}\n")
    };
    function("distance_in", "f32", false) + &function("sample_in", "Sample", true)
}

fn parts_of(Structure { words, .. }: &Structure) -> (Part, Vec<Option<usize>>) {
    let (mut within, mut entered, mut count) = (Vec::new(), Vec::new(), 0);
    // The shapes inside each space.
    let mut scopes = BTreeMap::new();
    for (slot, word) in words.iter().enumerate() {
        if word.reading().is_some() {
            entered.truncate(word.get(DEPTH));
        }
        within.push(entered.last().copied());
        if word.is_shape() {
            entered.iter().for_each(|&space| scopes.entry(space).or_insert(count..count).end = count + 1);
            count += 1;
        } else if word.reading().is_some() {
            entered.push(slot);
        }
    }

    let mut enclose = |mut part: Part| {
        let covered =
            scopes.extract_if(.., |_, scope| part.shapes.start <= scope.start && scope.end <= part.shapes.end);
        part.spaces = covered.map(|(space, _)| space).collect();
        part
    };
    let plain = |start, shapes| Part { spaces: Vec::new(), start, joins: Vec::new(), shapes };
    let mut stack: Vec<Part> = Vec::new();
    for (slot, word) in words.iter().enumerate() {
        if word.is_shape() {
            let number = stack.last().map_or(0, |part| part.shapes.end);
            stack.push(enclose(plain(Start::Shape(slot), number..number + 1)));
        }
        if word.union().is_some() {
            let (newer, mut older) = stack.pop().zip(stack.pop()).expect("a join has two inputs");
            if !older.spaces.is_empty() {
                let shapes = older.shapes.clone();
                older = plain(Start::Part(Box::new(older)), shapes);
            }
            older.shapes.end = newer.shapes.end;
            older.joins.push((slot, newer));
            stack.push(enclose(older));
        }
    }
    (stack.pop().expect("a tape is never empty"), within)
}

impl Writer<'_> {
    fn line(&mut self, line: std::fmt::Arguments) {
        writeln!(self.code, "{line}").expect("strings grow");
    }

    /// Returns the name of its value.
    fn part(&mut self, part: &Part) -> String {
        for &slot in &part.spaces {
            let (function, arguments) = self.reading(slot);
            self.line(format_args!("let p{slot} = {function}{arguments};"));
        }
        let value = format!("v{}_{}", part.shapes.start, part.shapes.end);
        self.line(format_args!("var {value}: {};", if self.with_material { "Sample" } else { "f32" }));
        let first = part.joins.first().map(|(_, second)| part.shapes.start..second.shapes.start);
        self.guarded(first, |writer| {
            let start = match &part.start {
                Start::Shape(slot) => writer.shape(*slot),
                Start::Part(inner) => writer.part(inner),
            };
            writer.line(format_args!("{value} = {start};"));
        });
        self.joins(&part.joins, part.shapes.start, &value);
        value
    }

    fn joins(&mut self, joins: &[(usize, Part)], first_shape: usize, value: &str) {
        for group in joins.chunks(joins.len().div_ceil(GROUPS).max(1)) {
            let shapes = group[0].1.shapes.start..group[group.len() - 1].1.shapes.end;
            self.guarded(Some(shapes), |writer| {
                let [(slot, part)] = group else { return writer.joins(group, first_shape, value) };
                let newer = writer.part(part);
                let joined = writer.join(*slot, value, &newer);
                writer.guarded(Some(first_shape..part.shapes.start), |writer| {
                    writer.line(format_args!("{newer} = {joined};"));
                });
                writer.line(format_args!("{value} = {newer};"));
            });
        }
    }

    /// Writes code that runs only where one of `shapes` is left.
    fn guarded(&mut self, shapes: Option<Range<usize>>, write: impl FnOnce(&mut Self)) {
        let Some(shapes) = shapes.filter(|_| self.with_masks) else { return write(self) };
        let bits: u64 = shapes.map(|shape| 1 << shape).sum();
        self.line(format_args!("if keeps(region, {:#x}u, {:#x}u) {{", bits as u32, bits >> 32));
        write(self);
        self.code += "}\n";
    }

    /// The function of a shape or a space, and its arguments.
    fn reading(&self, slot: usize) -> (String, String) {
        let reading = self.structure.words[slot].reading().expect("only joins have none");
        let p = self.within[slot].map_or("p".into(), |space| format!("p{space}"));
        let local = match self.structure.swizzles[slot] {
            _ if !reading.placed => p,
            Some(axes) => format!("{p}.{} + shift({slot}u)", axes.map(|axis| ["x", "y", "z"][axis as usize]).concat()),
            None => format!("place({slot}u, {p})"),
        };
        (function_of(reading), arguments(reading, &local, &format!("records[{slot}].numbers"), &format!("{slot}u")))
    }

    fn shape(&self, slot: usize) -> String {
        let (word, (function, arguments)) = (self.structure.words[slot], self.reading(slot));
        let distance = format!("{}{function}{arguments}", sign(word, NEGATED));
        let paint = match word.reading().filter(|reading| reading.is_detailed()) {
            Some(reading) => format!("color_{}{arguments}", reading.op.name),
            None => UNPAINTED.into(),
        };
        if self.with_material { format!("shape_sample({slot}u, {distance}, {paint})") } else { distance }
    }

    fn join(&self, slot: usize, older: &str, newer: &str) -> String {
        let word = self.structure.words[slot];
        let (union, s) = (word.union().expect("it was listed as a join"), sign(word, INVERTED));
        let (a, b) = if word.is(SWAPPED) { (newer, older) } else { (older, newer) };
        let w = if self.with_material { ".distance" } else { "" };
        let distance = format!("{s}union_{}({s}{a}{w}, {s}{b}{w}, records[{slot}].join)", union.name);
        if self.with_material {
            format!("with_seam({slot}u, {a}, {b}, tint_{}({slot}u, {a}, {b}, {distance}))", union.tint)
        } else {
            distance
        }
    }
}

fn sign(word: Word, flag: Bits) -> &'static str {
    if word.is(flag) { "-" } else { "" }
}
