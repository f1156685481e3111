//! Presets, rigs and takes, damaged at random. Whatever is still read is then played and written back.
//! `scripts/fuzz` runs it for longer, with `STAIRWELL_FUZZ` as `SEED:ROUNDS`.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;
use std::{env, fs};

use fastrand::Rng;
use stairwell::control::{Binding, Source, rig};
use stairwell::engine::take::{Playback, Take};
use stairwell::files::Problem;
use stairwell::plan::Motion;
use stairwell::plan::tape::Tape;
use stairwell::preset::{Knobs, Preset, factory};

use crate::recording::FIRST_FORMAT;
use crate::support::Folder;

const RIG: &str = r#"version = 1
[network]
trust = ["192.0.2.7", "192.0.2.0/24"]
feedback = [9000, 9001]
[[bind]] # a fader
target = "/temple/k"
cc = 16
port = "nanoKONTROL2"
channel = 2
range = [0.1, 0.9]
takeover = "scale"
bank = 2
[[bind]]
target = "/*/method"
note = 36
mode = "step"
led = [0, 127]
[[bind]]
target = "/macro/1"
osc = "/1/xy"
input = [0, 100]
invert = true
"#;

const NUMBERS: &[&str] = &[
    "0",
    "-0.0",
    "-1",
    "1",
    "2",
    "0.5",
    "7",
    "255",
    "256",
    "65536",
    "1e6",
    "-1e6",
    "1e-30",
    "1e30",
    "3.5e38",
    "1e308",
    "nan",
    "inf",
    "4294967296",
    "9223372036854775807",
    "true",
    "[]",
    "{}",
    "\"\"",
    "[1, 2]",
    "null",
];
const SCRAPS: &[&str] = &[
    "[", "]", "[[", "{", "}", "\"", "'", "=", ",", ".", "/", "\n", "\r\n", "#", "_", " ", "\\u001b", "\\u0000",
    "\u{1b}", "\u{9b}", "\u{feff}", "İ", "é", "界", "\\",
];

fn damage(text: &str, others: &[&str], rng: &mut Rng) -> Vec<u8> {
    let is_word = |c: char| c.is_alphanumeric() || "_-.#".contains(c);
    let words = |text: &str| -> Vec<(usize, String)> {
        let found = text.split(|c| !is_word(c)).filter(|word| !word.is_empty());
        found.map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word.into())).collect()
    };
    let mut text = text.to_owned();
    for _ in 0..rng.usize(1..4) {
        let (own, other) = (words(&text), rng.choice(others).unwrap());
        let numbers: Vec<_> = own.iter().filter(|(_, word)| word.parse::<f64>().is_ok()).collect();
        let mut lines: Vec<&str> = text.split('\n').collect();
        let (line, kind) = (rng.usize(..lines.len()), rng.u8(..10));
        let Some((at, word)) = if kind < 3 { rng.choice(numbers) } else { rng.choice(&own) }.cloned() else { break };
        let new = match kind {
            0..=2 => (*rng.choice(NUMBERS).unwrap()).into(),
            3 => rng.choice(&own).unwrap().1.clone(),
            4 => rng.choice(words(other)).unwrap().1,
            5 => word.to_uppercase(),
            6 => word.clone() + rng.choice(SCRAPS).unwrap(),
            _ => {
                match kind {
                    7 => drop(lines.remove(line)),
                    8 => lines.insert(line, rng.choice(other.lines().collect::<Vec<_>>()).unwrap()),
                    _ => lines.swap(line, line.saturating_sub(rng.usize(..6))),
                }
                text = lines.join("\n");
                continue;
            }
        };
        text.replace_range(at..at + word.len(), &new);
    }
    let mut bytes = text.into_bytes();
    match (rng.u8(..30), rng.usize(..=bytes.len())) {
        (0, at) => bytes.truncate(at),
        (1, at) => bytes.insert(at, rng.u8(..)),
        _ => {}
    }
    bytes
}

fn fuzz(name: &str, samples: &[&str], read: impl Fn(&Path) -> Result<(), Problem>) {
    let given = env::var("STAIRWELL_FUZZ").unwrap_or("1:1500".into());
    let (seed, rounds) = given.split_once(':').unwrap();
    let (mut rng, rounds, folder) = (Rng::with_seed(seed.parse().unwrap()), rounds.parse().unwrap(), Folder::with(&[]));
    let mut accepted = 0;
    for _ in 0..rounds {
        let bytes = damage(rng.choice(samples).unwrap(), samples, &mut rng);
        fs::remove_file(folder.path(name)).ok();
        fs::write(folder.path(name), &bytes).unwrap();
        match panic::catch_unwind(AssertUnwindSafe(|| read(&folder.path(name)))) {
            Ok(Ok(())) => accepted += 1,
            Ok(Err(problem)) => assert!(!problem.to_string().contains(char::is_control), "{problem:?}"),
            Err(_) => panic!("on this {name}:\n{}", String::from_utf8_lossy(&bytes)),
        }
    }
    println!("{name}: {accepted} of {rounds} were read");
    assert!((rounds / 50..rounds).contains(&accepted), "the damage should leave some readable");
}

fn is_drawable(live: &Knobs) {
    assert!(live.preset().knobs().all(|knob| live.get(knob).is_finite()));
    Tape::new(live);
}

#[test]
fn presets() {
    let samples: Vec<&str> = factory::SET.iter().map(|(_, text)| *text).chain([crate::recording::STRUCK]).collect();
    fuzz("a.toml", &samples, |file| {
        let mut knobs = Knobs::new(Preset::open(file)?);
        is_drawable(&Motion::new(&knobs, 0.0).live(&knobs, 0.3));
        (0..8).for_each(|index| knobs.set_macro(index, 0.7));
        is_drawable(&knobs.recalled(0).unwrap_or(knobs.clone()));
        Preset::parse(file, knobs.to_text()).unwrap();
        Ok(())
    });
}

#[test]
fn rigs() {
    fuzz(
        "rig.toml",
        &[
            RIG,
            "bind = [{ nrpn = 300, target = '/master/dimmer', curve = 'square' },\n{ program = true, target = '/preset/place' }]",
        ],
        |file| {
            let mut expected = rig::read(file)?;
            let new = Binding::new(Source::Osc { address: "/new".into(), argument: 0 }, "/macro/2".into());
            let mut edits = vec![rig::Edit::Trust("198.51.100.0/24".parse().unwrap()), rig::Edit::Add(new)];
            for old in expected.bindings.iter().take(2) {
                edits.push(rig::Edit::Add(Binding { target: "/macro/3".into(), ..old.clone() }));
                edits.push(rig::Edit::Remove(old.clone()));
            }
            edits.iter().for_each(|edit| edit.apply(&mut expected));
            assert_eq!(rig::update(file, &edits), Ok(expected));
            Ok(())
        },
    );
}

#[test]
fn takes() {
    fuzz("a.take", &[FIRST_FORMAT], |file| {
        let mut playback = Playback::new(Arc::new(Take::read(file)?));
        for frame in (0..16).map(|number| playback.frame(f64::from(number) / 5.0)) {
            is_drawable(&frame.shot.live);
            assert!(
                (0.0..=1.0).contains(&frame.brightness)
                    && frame.change.is_none_or(|change| (0.0..=1.0).contains(&change.share))
            );
        }
        Ok(())
    });
}
