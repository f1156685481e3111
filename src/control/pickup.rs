//! Soft takeover: a fader that is not where its value is must not make it jump.
//!
//! Both the hand and the knob are measured along the control's travel, from 0 to 1.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takeover {
    /// Waits until the hand reaches or crosses the knob.
    Pickup,
    /// Moves the knob the hand's way, so that the two meet at the end of the travel.
    Scale,
    Jump,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pickup {
    /// Where the control was last seen.
    pub hand: Option<f32>,
    /// Where it left the knob. It is in charge only for as long as the knob is still there.
    left: Option<f32>,
}

impl Pickup {
    /// Two and a half steps of a 7-bit fader.
    pub const NEAR: f32 = 0.02;

    /// The control is at `hand`, but is not in charge.
    pub fn apart(hand: Option<f32>) -> Self {
        Self { hand, left: None }
    }

    /// The control has just put the knob at `knob`, which for whole numbers is not quite where the hand is.
    pub fn in_charge(hand: f32, knob: f32) -> Self {
        Self { hand: Some(hand), left: Some(knob) }
    }

    pub fn is_in_charge(&self, knob: f32) -> bool {
        self.left == Some(knob)
    }

    /// Whether a control that has moved to `hand` now has the knob.
    pub fn catches(&self, hand: f32, knob: f32) -> bool {
        let has_crossed = self.hand.is_some_and(|before| (before - knob) * (hand - knob) <= 0.0);
        self.is_in_charge(knob) || has_crossed || (hand - knob).abs() <= Self::NEAR
    }

    /// The knob, moved by the same share of what is left of its way as the hand moved of its own.
    pub fn scaled(&self, hand: f32, knob: f32) -> f32 {
        match self.hand {
            Some(before) if hand > before => knob + (1.0 - knob) * (hand - before) / (1.0 - before),
            Some(before) if hand < before => knob * hand / before,
            _ => knob,
        }
    }

    /// Whether the control must go up, or else down, to catch the knob. `None` if it has it, or has not been seen.
    pub fn must_rise(&self, knob: f32) -> Option<bool> {
        self.hand.filter(|hand| !self.is_in_charge(knob) && (hand - knob).abs() > Self::NEAR).map(|hand| hand < knob)
    }
}
