//! One instruction of a tape, packed into 32 bits.
//!
//! A word may read a shape or enter a space, and may then join the two newest values. It runs on a
//! stack, so pruning only ever has to leave words out or take the join off one.

use std::sync::LazyLock;

use crate::ops::join::{UNIONS, Union};
use crate::ops::{OPS, Op, Role, field};

/// A run of bits.
#[derive(Clone, Copy)]
pub struct Bits {
    name: &'static str,
    first: u32,
    count: u32,
}

/// Which record holds the word's numbers: its index in the whole tape.
pub const SLOT: Bits = Bits { name: "slot", first: 0, count: 13 };
/// An index into [`READINGS`], plus one.
pub const READING: Bits = Bits { name: "reading", first: 13, count: 6 };
/// How many spaces the reading is inside.
pub const DEPTH: Bits = Bits { name: "depth", first: 19, count: 4 };
/// An index into [`UNIONS`], plus one.
pub const JOIN: Bits = Bits { name: "join", first: 23, count: 5 };
/// The join's second input was evaluated first, to save registers. Such a word has no reading.
pub const SWAPPED: Bits = Bits { name: "swapped", first: 28, count: 1 };
/// The word reads no shape: it enters a space, or only joins. The interpreter's common path tests just this.
pub const SHAPELESS: Bits = Bits { name: "shapeless", first: 29, count: 1 };
/// The join's inputs and result change sign.
pub const INVERTED: Bits = Bits { name: "inverted", first: 30, count: 1 };
/// The shape's distance changes sign.
pub const NEGATED: Bits = Bits { name: "negated", first: 31, count: 1 };

const _: () = assert!(crate::preset::MAX_FIELD_SIZE <= 1 << SLOT.count);
const _: () = assert!(crate::preset::MAX_SPACE_DEPTH < 1 << DEPTH.count);

/// A way to read a point.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub op: &'static Op,
    /// Whether the point first goes through the record's matrix.
    pub placed: bool,
}

impl Reading {
    pub fn is_space(&self) -> bool {
        matches!(self.op.role, Role::Space(_))
    }

    /// Whether its WGSL takes the slot too, and has a function for its colour.
    pub fn is_detailed(&self) -> bool {
        matches!(&self.op.role, Role::Shape(shape) if shape.more.is_some())
    }
}

/// Shapes come before spaces, so that one comparison tells them apart.
pub static READINGS: LazyLock<Vec<Reading>> = LazyLock::new(|| {
    let mut readings = Vec::new();
    for op in OPS.iter().chain(field::PARTS).copied() {
        match &op.role {
            Role::Shape(field::Shape { round: true, .. }) => {
                readings.extend([false, true].map(|placed| Reading { op, placed }));
            }
            Role::Shape(_) | Role::Space(_) => readings.push(Reading { op, placed: true }),
            _ => {}
        }
    }
    readings.sort_by_key(|reading| {
        (reading.is_space(), matches!(&reading.op.role, Role::Shape(shape) if shape.round && reading.placed))
    });
    readings
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Word(u32);

impl Word {
    pub fn get(self, bits: Bits) -> usize {
        ((self.0 >> bits.first) & ((1 << bits.count) - 1)) as usize
    }

    pub fn is(self, flag: Bits) -> bool {
        self.get(flag) != 0
    }

    pub fn with(self, bits: Bits, value: impl Into<usize>) -> Self {
        let value = value.into() as u32;
        debug_assert!(value < 1 << bits.count, "{} is too large", bits.name);
        Self(self.0 & !bits.mask() | value << bits.first)
    }

    pub fn with_reading(self, op: &'static Op, placed: bool) -> Self {
        let index = READINGS.iter().position(|reading| std::ptr::eq(reading.op, op) && reading.placed == placed);
        let index = index.expect("every field operator has a reading");
        self.with(READING, index + 1).with(SHAPELESS, READINGS[index].is_space())
    }

    pub fn with_union(self, union: &'static Union) -> Self {
        self.with(
            JOIN,
            UNIONS.iter().position(|&listed| std::ptr::eq(listed, union)).expect("every union is listed") + 1,
        )
    }

    pub fn reading(self) -> Option<Reading> {
        self.get(READING).checked_sub(1).map(|index| READINGS[index])
    }

    pub fn is_shape(self) -> bool {
        !self.is(SHAPELESS)
    }

    pub fn union(self) -> Option<&'static Union> {
        self.get(JOIN).checked_sub(1).map(|index| UNIONS[index])
    }

    /// For each run of bits, its mask and a function that extracts it.
    pub fn wgsl() -> String {
        let declare = |bits: Bits| {
            let (Bits { name, first, count }, constant) = (bits, bits.name.to_uppercase());
            format!(
                "const {constant}_BITS = {:#x}u;\nfn {name}_of(word: u32) -> u32 {{ return (word >> {first}u) & {}u; }}\n",
                bits.mask(),
                (1 << count) - 1
            )
        };
        [SLOT, READING, DEPTH, JOIN, SWAPPED, SHAPELESS, INVERTED, NEGATED].map(declare).concat()
    }
}

impl Bits {
    fn mask(self) -> u32 {
        ((1 << self.count) - 1) << self.first
    }
}
