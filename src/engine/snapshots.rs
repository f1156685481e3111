//! Knobs that move by themselves: recalls and randomising over some beats, and the crossfader.

use std::ops::Range;

use super::show::eased;
use super::{Control, Engine, Master, State, Tone};
use crate::preset::{Knob, Knobs, Morph, NodeId};

#[derive(Clone, Debug, Default)]
pub struct Snapshots {
    pub flight: Option<Flight>,
    /// A recall that waits for this position in the music.
    pub due: Option<(usize, f64)>,
    /// The crossfader's morph, with the positions at which it starts and ends.
    sweep: Option<(Morph, [f32; 2])>,
}

#[derive(Clone, Debug)]
pub struct Flight {
    morph: Morph,
    bars: Range<f64>,
    /// The snapshot that it leads to, if any.
    pub goal: Option<usize>,
}

impl Flight {
    /// Returns whether it has arrived.
    pub(super) fn apply(&mut self, knobs: &mut Knobs, bars: f64) -> bool {
        self.morph.apply(knobs, eased(&self.bars, bars));
        bars >= self.bars.end
    }
}

impl State {
    /// The knobs that the crossfader is moving.
    pub(super) fn crossfaded(&self) -> impl Iterator<Item = Knob> {
        self.snapshots.sweep.iter().flat_map(|(morph, _)| morph.knobs())
    }

    fn recalled(&self, index: usize) -> Result<Knobs, String> {
        self.knobs().recalled(index).ok_or_else(|| format!("Snapshot {} of {} is empty", index + 1, self.slot().name))
    }
}

impl Engine {
    pub(super) fn recall(&mut self, index: usize) {
        match self.state.recalled(index) {
            Ok(_) => self.state.snapshots.due = Some((index, self.state.next_launch(self.now))),
            Err(cause) => self.complain(|_| cause),
        }
        self.run_snapshots();
    }

    pub(super) fn randomise(&mut self, node: Option<NodeId>) {
        let mut goal = self.state.knobs().clone();
        goal.randomise(node, self.state.masters.get(Master::Amount), &mut self.rng);
        let what = node.map_or(&self.state.slot().name, |node| &self.state.preset().nodes[node].name).clone();
        if goal.is_same(self.state.knobs()) {
            return self.say(Tone::Plain, format!("Nothing in {what} is free to be randomised"));
        }
        self.fly_to(&goal, None, format!("randomised {what}"));
        self.say(Tone::Plain, format!("Randomised {what}"));
        self.run_snapshots();
    }

    /// From wherever the knobs are, so that interrupting another glide makes no jump.
    fn fly_to(&mut self, knobs: &Knobs, goal: Option<usize>, summary: String) {
        self.remember(summary);
        let (morph, bars) = (Morph::new(self.state.knobs(), knobs), self.state.span_of(Master::MorphBeats, self.now));
        self.state.snapshots = Snapshots { flight: Some(Flight { morph, bars, goal }), ..Snapshots::default() };
    }

    pub(super) fn run_snapshots(&mut self) {
        let (position, latest) = (self.state.picture_position(self.now), self.state.next_launch(self.now) + 1.0);
        if let Some((index, _)) = self.state.snapshots.due.take_if(|&mut (_, due)| due <= position || due > latest)
            && let Ok(knobs) = self.state.recalled(index)
        {
            self.fly_to(&knobs, Some(index), format!("recalled snapshot {}", index + 1));
        }
        self.fly();
    }

    /// Brings the knobs to where the picture has them, so that whatever moves them next starts from there.
    pub(super) fn fly(&mut self) {
        if let Some(mut flight) = self.state.snapshots.flight.take() {
            let bars = self.state.tempo.bars(self.now);
            self.state.snapshots.flight = (!flight.apply(self.state.knobs_mut(), bars)).then_some(flight);
            self.state.revision += 1;
        }
    }

    /// The rest of the fader's travel covers the rest of the way to the snapshot that it moves
    /// towards. So the knobs never jump, and arrive exactly as the fader does.
    pub(super) fn crossfade(&mut self, mut from: f32, to: f32) {
        self.remember_move(Control::Master(Master::Fader));
        let mut sweep = self.state.snapshots.sweep.take();
        if let Some((mut morph, [start, _])) = sweep.take_if(|(_, [start, end])| (to - *start) * (*end - *start) < 0.0)
        {
            morph.apply(self.state.knobs_mut(), 0.0);
            from = start;
        }
        if sweep.is_none() && to != from {
            let (end, master) = if to > from { (1.0, Master::FaderB) } else { (0.0, Master::FaderA) };
            match self.state.recalled(self.state.masters.get(master) as usize - 1) {
                Ok(goal) => sweep = Some((Morph::new(self.state.knobs(), &goal), [from, end])),
                Err(cause) => self.complain(|_| cause),
            }
        }
        if let Some((mut morph, [start, end])) = sweep {
            morph.apply(self.state.knobs_mut(), (to - start) / (end - start));
            self.state.snapshots =
                Snapshots { sweep: (to != end).then_some((morph, [start, end])), ..Snapshots::default() };
        }
    }
}
