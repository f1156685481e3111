//! Lowers meshes and points to as few passes as will do. This runs every frame.

use std::collections::HashMap;
use std::path::PathBuf;

use glam::Vec3;

use super::Assets;
use super::passes::{Chain, Goal, Origin, Output, Pass, Passes, Step, Work};
use super::solid::{Motif, Solid};
use super::tape::Tape;
use crate::ops::blend::{Blend, Pairing};
use crate::ops::element::{Needs, Source};
use crate::ops::material::Material;
use crate::ops::picture::{self, Modes};
use crate::ops::points::Pace;
use crate::ops::rebuild::Rebuild;
use crate::ops::style::Style;
use crate::ops::transform::Placement;
use crate::ops::{Family, Role};
use crate::preset::{Knobs, MAX_FIELD_SIZE, NodeId};

/// Fields that read points, which read fields in turn, can nest deeper than any one chain.
const MAX_NESTING: usize = 200;

pub fn lower(live: &Knobs, assets: &Assets, nodes: &[NodeId]) -> Passes {
    let mut fuser =
        Fuser { live, assets, plan: Passes::default(), done: HashMap::new(), solids: HashMap::new(), nesting: 0 };
    for &node in nodes {
        match live.preset().nodes[node].family {
            Family::Mesh => {
                let output = fuser.output(node);
                fuser.plan.outputs.extend(output);
            }
            Family::Points => {
                let stored = fuser.stored(node);
                fuser.plan.points.extend(stored.map(|output| (node, output.pass)));
            }
            _ => {}
        }
    }
    fuser.plan
}

/// A chain in the making.
struct Open<'a> {
    origin: Origin,
    goal: Option<Goal>,
    /// Each with the fields that it reads.
    steps: Vec<(Step, &'a [NodeId])>,
    picture: Option<(PathBuf, bool)>,
    has_extras: bool,
    simulation: Option<Pace>,
    material: Material,
    style: Style,
}

impl Open<'_> {
    fn at(origin: Origin, material: Material, style: Style) -> Self {
        let has_extras = matches!(origin, Origin::Pass(_));
        Self { origin, goal: None, steps: Vec::new(), picture: None, has_extras, simulation: None, material, style }
    }

    fn after(Output { pass, material, style }: Output) -> Self {
        Self::at(Origin::Pass(pass), material, style)
    }

    fn place(&mut self, placement: Placement) {
        self.steps.extend(Step::transform(placement).map(|step| (step, &[][..])));
        if let Some(axes) = self.style.coat.as_mut().and_then(|coat| coat.object_axes.as_mut()) {
            *axes = placement.on_normals() * *axes;
        }
    }
}

/// What a chain must have left for the operator that is to join it. A pass holds one of each.
#[derive(Clone, Copy, Default)]
struct Room {
    for_blend: bool,
    for_picture: bool,
}

struct Fuser<'a> {
    live: &'a Knobs,
    assets: &'a Assets,
    plan: Passes,
    done: HashMap<NodeId, Output>,
    solids: HashMap<NodeId, usize>,
    nesting: usize,
}

impl<'a> Fuser<'a> {
    fn output(&mut self, id: NodeId) -> Option<Output> {
        if !self.done.contains_key(&id) {
            let open = self.open(id, Room::default())?;
            self.close(id, open);
        }
        self.done.get(&id).copied()
    }

    /// Like [`Self::output`], for another pass to read.
    fn stored(&mut self, id: NodeId) -> Option<Output> {
        let output = self.output(id)?;
        if let Work::Chain(chain) = &mut self.plan.passes[output.pass].work {
            chain.has_extras = true;
        }
        Some(output)
    }

    fn add(&mut self, id: NodeId, round: usize, work: Work) -> usize {
        self.plan.passes.push(Pass { name: (self.live.preset().nodes[id].name.clone(), round), work });
        self.plan.passes.len() - 1
    }

    fn close(&mut self, id: NodeId, open: Open) {
        let Open { origin, goal, steps, picture, has_extras, simulation, material, style } = open;
        let pass = match origin {
            Origin::Pass(pass) if steps.is_empty() => pass,
            _ => {
                let mut tape = Tape::default();
                let steps = steps.into_iter().map(|(step, fields)| self.with_field(step, fields, &mut tape)).collect();
                let mut copied = Vec::new();
                tape.copies.retain(|&(points, _)| self.stored(points).map(|output| copied.push(output.pass)).is_some());
                let chain = Chain { origin, goal, steps, tape, copied, picture, has_extras, simulation };
                self.add(id, 0, Work::Chain(Box::new(chain)))
            }
        };
        self.done.insert(id, Output { pass, material, style });
    }

    fn with_field(&mut self, step: Step, fields: &[NodeId], tape: &mut Tape) -> Step {
        if fields.is_empty() {
            return step;
        }
        let field = tape.append(Tape::of(self.live, fields)).unwrap_or_else(|| {
            self.plan.trouble = Some(format!("the fields of one mesh come to more than {MAX_FIELD_SIZE} operators"));
            step.field
        });
        Step { field, ..step }
    }

    fn open(&mut self, id: NodeId, room: Room) -> Option<Open<'a>> {
        if self.nesting == MAX_NESTING {
            self.plan.trouble = Some(format!("points and fields feed one another more than {MAX_NESTING} deep"));
            return None;
        }
        self.nesting += 1;
        let open = self.extended(id, room);
        self.nesting -= 1;
        open
    }

    fn extended(&mut self, id: NodeId, room: Room) -> Option<Open<'a>> {
        let (node, args) = (&self.live.preset().nodes[id], self.live.args(id));
        let needs = if let Role::Modifier(modifier) = &node.op.role { modifier.needs } else { Needs::Nothing };
        let is_blend = matches!(node.op.role, Role::Blend(_));
        if room.for_blend && is_blend || room.for_picture && (is_blend || needs == Needs::Picture) {
            return self.stored(id).map(Open::after);
        }
        match &node.op.role {
            Role::Source(source) => self.source(id, source),
            Role::Blend(blend) => self.blend(id, blend),
            // A simulation runs once, however many nodes read it.
            Role::Modifier(_) if self.done.contains_key(&id) && needs == Needs::Memory => {
                self.stored(id).map(Open::after)
            }
            &Role::Rebuild(kind) => self.rebuild(id, kind).map(Open::after),
            Role::Style(style) => Some(Open { style: style(args), ..self.open(node.inputs[0], room)? }),
            Role::Transform(place) => {
                let mut open = self.open(node.inputs[0], room)?;
                open.place(place(args));
                Some(open)
            }
            Role::Modifier(modifier) => {
                let room = Room { for_picture: room.for_picture || needs == Needs::Picture, ..room };
                let mut open = self.open(node.inputs[0], room)?;
                match needs {
                    Needs::Picture if !self.assets.contains_key(&node.files[0]) => return Some(open),
                    Needs::Picture => open.picture = Some((node.files[0].clone(), false)),
                    Needs::Memory => open.simulation = Some(Pace::of(args)),
                    Needs::Nothing => {}
                }
                open.steps.push((Step::new(node.op, (modifier.pack)(args)), &node.inputs[1..]));
                open.has_extras |= (modifier.paints)(args);
                if needs == Needs::Memory {
                    self.close(id, open);
                    return self.stored(id).map(Open::after);
                }
                Some(open)
            }
            _ => unreachable!("only meshes and points are wired to meshes"),
        }
    }

    fn blend(&mut self, id: NodeId, blend: &Blend) -> Option<Open<'a>> {
        let (node, args) = (&self.live.preset().nodes[id], self.live.args(id));
        let pairing = Pairing::of(args);
        // Pairs by shape are found from both inputs as they are stored.
        let mut input = |index: usize, for_picture| match pairing {
            Pairing::Spatial => self.stored(node.inputs[index]).map(Open::after),
            _ => self.open(node.inputs[index], Room { for_blend: true, for_picture }),
        };
        let mut open = input(0, false)?;
        let goal = input(1, open.picture.is_some())?;
        let own = (Step::new(node.op, (blend.pack)(args)), &node.inputs[2..]);
        open.steps = [goal.steps, vec![(Step::default(), &[][..])], open.steps, vec![own]].concat();
        open.picture = open.picture.or(goal.picture.map(|(path, _)| (path, true)));
        open.has_extras |= (blend.paints)(args) || matches!(goal.origin, Origin::Pass(_));
        open.goal = Some(Goal { origin: goal.origin, pairing, glide: args.real("glide") });
        Some(open)
    }

    fn rebuild(&mut self, id: NodeId, kind: Rebuild) -> Option<Output> {
        if !self.done.contains_key(&id) {
            let (node, args) = (&self.live.preset().nodes[id], self.live.args(id));
            let stored: Vec<Output> = node.inputs.iter().map(|&input| self.stored(input)).collect::<Option<_>>()?;
            let mut inputs: Vec<usize> = stored.iter().map(|output| output.pass).collect();
            for round in 0..kind.rounds(args) {
                inputs = vec![self.add(id, round, Work::Rebuild { kind, inputs, numbers: kind.pack(args) })];
            }
            self.done.insert(id, Output { pass: inputs[0], ..stored[0] });
        }
        self.done.get(&id).copied()
    }

    /// A solid has a pass of its own, however many chains start from it.
    fn solid(&mut self, id: NodeId, modes: &Modes) -> (Origin, Style) {
        let (node, args) = (&self.live.preset().nodes[id], self.live.args(id));
        let shaping = modes.shaping(args);
        let pass = self.solids.get(&id).copied().unwrap_or_else(|| {
            let (motif, settings, color) = (Motif::of(node, args), picture::settings(args), args.color("color"));
            self.add(id, 1, Work::Solid(Box::new(Solid { motif, settings, shaping, color })))
        });
        self.solids.insert(id, pass);
        (Origin::Pass(pass), Style { coat: picture::coat(args, &shaping), ..Style::SOLID })
    }

    fn source(&mut self, id: NodeId, source: &Source) -> Option<Open<'a>> {
        let (node, args) = (&self.live.preset().nodes[id], self.live.args(id));
        let mut material = match node.family {
            Family::Mesh => Material::of(args),
            _ => Material { color: args.color("color"), ..Material::WHITE },
        };
        let (mut scale, mut middle, mut has_extras) = (1.0, Vec3::ZERO, false);
        let (mut rotation, mut style) = (args.rotation(), Style::SOLID);
        let origin = match source {
            Source::Solid(modes) => {
                let origin;
                (origin, style) = self.solid(id, modes);
                (rotation, has_extras) = (rotation * picture::own_axes(args), true);
                origin
            }
            Source::File => {
                let mesh = self.assets.get(&node.files[0])?.mesh()?;
                if args.is_on("fit") {
                    let [low, high] = mesh.bounds;
                    (scale, middle) = (2.0 / (high - low).max_element().max(1e-20), low.midpoint(high));
                }
                if mesh.has_own_colors() {
                    material.color = Vec3::ONE.lerp(material.color, args.real("tint"));
                }
                has_extras = !mesh.colors.is_empty();
                Origin::File { path: node.files[0].clone(), color: material.color }
            }
            Source::Pattern(pattern) => Origin::Pattern {
                source: Box::new(Step::new(node.op, (pattern.pack)(args))),
                counts: (pattern.counts)(args),
                rows: pattern.rows,
                color: material.color,
            },
        };
        let offset = args.vector("center") - rotation * middle * scale;
        let mut open = Open { has_extras, ..Open::at(origin, material, style) };
        open.place(Placement { scale: Vec3::splat(scale), rotation, offset, shear: Vec3::ZERO });
        Some(open)
    }
}
