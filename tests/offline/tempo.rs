//! The tempo, by hand and from MIDI clock.

use stairwell::control::ClockMessage::{self, Continue, SongPosition, Start, Stop, Tick};
use stairwell::control::{Clock, Tempo};

#[derive(Default)]
struct Follower {
    clock: Clock,
    tempo: Tempo,
    now: f64,
}

impl Follower {
    fn hear(&mut self, message: ClockMessage) {
        self.clock.hear(message, self.now, &mut self.tempo, self.now);
    }

    fn ticks(&mut self, count: usize, bpm: f64) {
        for _ in 0..count {
            self.hear(Tick);
            self.now += 2.5 / bpm;
        }
    }

    #[track_caller]
    fn is_at(&self, bars: f64) {
        let position = self.tempo.position(self.now);
        assert!((position - bars).abs() < 0.004, "{position} is not {bars}");
    }
}

#[test]
fn a_jittery_clock_gives_a_steady_tempo_for_two_hours_and_runs_on_in_silence() {
    let (mut follower, mut rng, mut before) = (Follower::default(), fastrand::Rng::with_seed(3), f64::MIN);
    follower.tempo.set_bpm(97.0, 0.0);
    follower.hear(Start);
    let ticks = 2 * 3600 * 48;
    for tick in 0..ticks {
        follower.now = 1.0 + f64::from(tick) / 48.0 + 0.004 * (rng.f64() - 0.5);
        let reached = follower.tempo.position(follower.now);
        follower.hear(Tick);
        let position = follower.tempo.position(follower.now);
        assert!(tick == 0 || position >= before && position > reached - 1e-9, "it ran backwards at {tick}");
        before = position;
        if tick > 200 {
            assert_eq!(follower.tempo.bpm(), 120.0);
            follower.is_at(f64::from(tick) / 96.0);
        }
    }
    follower.now += 10.0;
    follower.is_at(f64::from(ticks - 1) / 96.0 + 5.0);
    follower.ticks(96, 120.0);
    follower.is_at(f64::from(ticks - 1) / 96.0 + 6.0);
}

#[test]
fn stop_song_position_and_continue_place_the_music() {
    let mut follower = Follower::default();
    follower.ticks(50, 130.0);
    follower.hear(Start);
    follower.ticks(192, 130.0);
    follower.is_at(2.0);
    follower.hear(Stop);
    follower.ticks(77, 130.0);
    assert!(follower.clock.is_stopped());
    follower.hear(Continue);
    follower.ticks(48, 130.0);
    follower.is_at(2.5);

    follower.hear(Stop);
    follower.now += 30.0;
    follower.hear(SongPosition(16 * 32 + 4));
    follower.hear(Continue);
    follower.ticks(96, 130.0);
    follower.is_at(33.25);
    assert_eq!(follower.tempo.bpm(), 130.0);
}

#[test]
fn a_sudden_new_tempo_is_followed_within_two_bars() {
    for bpm in [70.0, 123.0, 174.0] {
        let mut follower = Follower::default();
        follower.hear(Start);
        follower.ticks(384, 120.0);
        follower.ticks(192, bpm);
        assert_eq!(follower.tempo.bpm(), bpm);
        follower.ticks(192, bpm);
        follower.is_at(8.0);
    }
}

#[test]
fn nudges_and_resyncs_move_the_beat_but_never_turn_time_back() {
    let mut tempo = Tempo::default();
    (0..4).for_each(|_| tempo.nudge(-0.01, 1.0));
    assert_eq!(tempo.bars(1.0), 0.5);
    assert!((0..200).map(|step| tempo.bars(1.0 + f64::from(step) / 100.0)).is_sorted());
    assert!((tempo.position(9.0) - 4.46).abs() < 1e-6);

    let bars = tempo.bars(9.0);
    tempo.resync(9.0);
    assert_eq!((tempo.position(9.0), tempo.bars(9.0), tempo.beat(9.6)), (4.0, bars, 1));
}
