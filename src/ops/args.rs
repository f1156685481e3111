//! One node's values, read by name.

use glam::{EulerRot, Mat3, Vec3};

use super::Op;
use crate::geometry::to_linear;
use crate::param::{Ignored, Param, Value};

#[derive(Clone, Copy)]
pub struct Args<'a> {
    op: &'static Op,
    values: &'a [Value],
    /// The scale that transforms above the node give to its lengths.
    unit: f32,
}

impl<'a> Args<'a> {
    pub fn new(op: &'static Op, values: &'a [Value]) -> Self {
        Self { op, values, unit: 1.0 }
    }

    pub fn scaled(self, unit: f32) -> Self {
        Self { unit, ..self }
    }

    pub fn unit(&self) -> f32 {
        self.unit
    }

    /// A parameter in the form that this node's choices give it.
    pub fn param(&self, index: usize) -> &'static Param {
        let declared = &self.op.params[index];
        declared.forms.map_or(declared, |forms| forms.each[self.choice(forms.by)])
    }

    /// The parameter whose value makes the operator ignore this one, if there is one now.
    pub fn ignored_because_of(&self, index: usize) -> Option<&'static str> {
        match self.op.params[index].ignored {
            Ignored::Never => None,
            Ignored::In(by, options) => options.contains(&self.option(by)).then_some(by),
            Ignored::Outside(by, options) => (!options.contains(&self.option(by))).then_some(by),
            Ignored::Without(other) => (self.vector(other) == Vec3::ZERO).then_some(other),
        }
    }

    /// # Panics
    /// If the operator declares no such parameter; a test walks the table to rule that out.
    fn index(&self, name: &str) -> usize {
        let found = self.op.params.iter().position(|param| param.name == name);
        found.unwrap_or_else(|| panic!("{} declares no {name}", self.op.name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.op.params.iter().any(|param| param.name == name)
    }

    /// For a parameter that only some of a family of operators have.
    pub fn or_zero(&self, name: &str) -> Vec3 {
        if self.has(name) { self.vector(name) } else { Vec3::ZERO }
    }

    pub fn vector(&self, name: &str) -> Vec3 {
        self.values[self.index(name)]
    }

    /// The name of a choice's option.
    pub fn option(&self, name: &str) -> &'static str {
        self.op.params[self.index(name)].options()[self.choice(name)]
    }

    pub fn real(&self, name: &str) -> f32 {
        self.vector(name).x
    }

    pub fn length(&self, name: &str) -> f32 {
        self.real(name) * self.unit
    }

    pub fn lengths(&self, name: &str) -> Vec3 {
        self.vector(name) * self.unit
    }

    pub fn radians(&self, name: &str) -> f32 {
        self.real(name).to_radians()
    }

    pub fn choice(&self, name: &str) -> usize {
        self.real(name) as usize
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.real(name) > 0.0
    }

    /// A colour in linear light.
    pub fn color(&self, name: &str) -> Vec3 {
        to_linear(self.vector(name))
    }

    /// The node's `rotate`: about Z, then X, then Y.
    pub fn rotation(&self) -> Mat3 {
        self.rotation_in("rotate")
    }

    pub fn rotation_in(&self, name: &str) -> Mat3 {
        match self.vector(name).map(f32::to_radians) {
            Vec3::ZERO => Mat3::IDENTITY,
            angles => Mat3::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::param::Kind;

    #[test]
    fn a_parameter_is_ignored_only_in_modes_that_exist() {
        for op in crate::ops::reference::all() {
            let kind_of = |name| op.params.iter().find(|param| param.name == name).map(|param| param.kind);
            for param in op.params {
                let is_sound = match param.ignored {
                    Ignored::Never => true,
                    Ignored::Without(other) => kind_of(other).is_some(),
                    Ignored::In(by, modes) | Ignored::Outside(by, modes) => {
                        matches!(kind_of(by), Some(Kind::Choice(all)) if modes.iter().all(|mode| all.contains(mode)))
                    }
                };
                assert!(is_sound, "{}/{}", op.name, param.name);
            }
        }
    }
}
