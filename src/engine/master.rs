//! The controls that belong to the instrument, whichever preset is playing.

use crate::control::BANK_COUNT;
use crate::param::Param;
use crate::plan::DEFAULT_BPM;
use crate::preset::{SNAPSHOT_COUNT, set_list};

/// Declares each control once, with the first segment of its address and its parameter.
macro_rules! masters {
    ($($name:ident in $root:literal = $param:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Master {
            $($name,)*
        }

        impl Master {
            pub const ALL: [Self; [$($root,)*].len()] = [$(Self::$name,)*];

            pub fn declared(self) -> (&'static str, &'static Param) {
                match self {
                    $(Self::$name => ($root, &const { $param }),)*
                }
            }
        }
    };
}

const fn snapshot(name: &'static str, default: f32, help: &'static str) -> Param {
    Param::real(name, default, help).within(1.0, SNAPSHOT_COUNT as f32).whole()
}

masters! {
    Dimmer in "master" = Param::real("dimmer", 1.0, "Fades the picture to black.").within(0.0, 1.0);
    Speed in "master" = Param::real("speed", 1.0, "Multiplies the rate of every LFO.").slider(0.0, 4.0).limits(-16.0, 16.0);
    Freeze in "master" = Param::switch("freeze", false, "Holds the picture, and its LFOs. The preview still shows edits.");
    Blackout in "master" = Param::switch("blackout", false, "Shows black. Time runs on.");
    TestPattern in "master" = Param::switch("test_pattern", false, "Shows a grid and colour bars, for setting a projector up.");
    Fullscreen in "master" = Param::switch("fullscreen", false, "Fills the display.");
    Bank in "master" = Param::real("bank", 1.0, "Which set of bindings the controllers play.").within(1.0, BANK_COUNT as f32).whole();
    Shift in "master" = Param::switch("shift", false, "Gives controls their second bindings.");

    Bpm in "tempo" = Param::real("bpm", DEFAULT_BPM as f32, "Beats in a minute. Signals follow without a jump.")
        .slider(40.0, 200.0)
        .limits(1.0, 1000.0);
    Source in "tempo" = Param::choice("source", &["manual", "midi", "audio"], 0, "What sets the tempo: you, MIDI clock or the sound.");
    Offset in "tempo" = Param::real("offset_ms", 0.0, "Milliseconds by which the picture runs early, to make up for the projector.")
        .slider(-250.0, 250.0)
        .limits(-2000.0, 2000.0);
    Tap in "tempo" = Param::trigger("tap", "Sets the tempo and the beat from two taps or more.");
    Resync in "tempo" = Param::trigger("resync", "Makes this moment the first beat of a bar.");
    NudgeBack in "tempo" = Param::trigger("nudge_back", "Drags the beat later, by a 32nd of a beat.");
    NudgeAhead in "tempo" = Param::trigger("nudge_ahead", "Pushes the beat earlier, by a 32nd of a beat.");

    Transition in "preset" = set_list::TRANSITION;
    TransitionBeats in "preset" = set_list::BEATS.labelled("fade beats");
    Launch in "preset" = set_list::LAUNCH;
    Advance in "preset" = set_list::ADVANCE;
    Next in "preset" = Param::trigger("next", "Plays the next preset in the set.");
    Previous in "preset" = Param::trigger("previous", "Plays the preset before this.");
    Go in "preset" = Param::trigger("go", "Plays the cued preset, or else the next.");
    CueNext in "preset" = Param::trigger("cue_next", "Moves the cue down the set. The picture stays.");
    CuePrevious in "preset" = Param::trigger("cue_previous", "Moves the cue up the set. The picture stays.");

    MorphBeats in "snapshot" = Param::real("beats", 2.0, "How long a recall or a randomise takes.")
        .labelled("morph beats")
        .slider(0.0, 32.0)
        .limits(0.0, 1024.0)
        .stepped();
    Fader in "snapshot" = Param::real("fader", 0.0, "Morphs from where the knobs are towards the snapshot at that end.").within(0.0, 1.0);
    FaderA in "snapshot" = snapshot("a", 1.0, "The snapshot at the fader's left end.").labelled("fader from");
    FaderB in "snapshot" = snapshot("b", 2.0, "The snapshot at the fader's right end.").labelled("fader to");
    Amount in "snapshot" = Param::real("random_amount", 0.15, "How far randomising moves a knob, as a share of its slider.").within(0.0, 1.0);
    Randomise in "snapshot" = Param::trigger("randomise", "Shakes the knobs of all that is drawn, but for those that are locked.");
}

impl Master {
    /// What [`set_list::SETTINGS`] set.
    pub const OF_A_SET_LIST: [Self; 4] = [Self::Transition, Self::TransitionBeats, Self::Launch, Self::Advance];

    pub fn address(self) -> String {
        let (root, param) = self.declared();
        format!("/{root}/{}", param.name)
    }
}

/// Where the master controls were last put.
#[derive(Clone, Copy, Debug)]
pub struct Masters([f32; Master::ALL.len()]);

impl Default for Masters {
    fn default() -> Self {
        Self(Master::ALL.map(|master| master.declared().1.default.x))
    }
}

impl Masters {
    pub fn get(&self, master: Master) -> f32 {
        self.0[master as usize]
    }

    pub fn is_on(&self, master: Master) -> bool {
        self.get(master) > 0.0
    }

    /// The name of a choice's option.
    pub fn option(&self, master: Master) -> &'static str {
        master.declared().1.options()[self.get(master) as usize]
    }

    pub(super) fn set(&mut self, master: Master, number: f32) {
        self.0[master as usize] = number;
    }
}
