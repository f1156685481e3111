//! How long each preset's frames take, drawn as the window would draw them.

use std::time::{Duration, Instant};

use glam::UVec2;

use super::Findings;
use crate::engine::State;
use crate::render::{Gpu, Mixer};

const BUDGET_MS: f64 = 1000.0 / 60.0;
/// For what is meshed and compiled aside.
const LONGEST_TO_SETTLE: Duration = Duration::from_secs(5);
/// After that, so many are drawn if there is time.
const FRAMES: usize = 15;
const LONGEST: Duration = Duration::from_secs(1);

pub fn presets(gpu: &Gpu, state: &State, size: UVec2, findings: &mut Findings) {
    for (index, slot) in state.set.iter().enumerate().filter(|(_, slot)| slot.scene.is_some()) {
        let (mut mixer, name) = (Mixer::new(gpu), &slot.name);
        let time = |mixer: &mut Mixer, frame: usize| {
            let (mut shot, start) = (state.shot_of(index, frame as f64 / 60.0).expect("it was read"), Instant::now());
            // A picture that stands still is soon not drawn at all.
            shot.live.set_number(shot.live.preset().find("camera/roll")?, frame as f32 / 100.0);
            mixer.draw(0, &shot, None, size)?;
            gpu.take_fault().map_or(Ok(start.elapsed().as_secs_f64() * 1e3), Err)
        };
        let settle = |mixer: &mut Mixer| {
            let start = Instant::now();
            time(mixer, 0)?;
            while !mixer.is_settled() && start.elapsed() < LONGEST_TO_SETTLE {
                time(mixer, 0)?;
                std::thread::sleep(Duration::from_millis(5));
            }
            Ok(())
        };
        let timed = settle(&mut mixer).and_then(|()| {
            let start = Instant::now();
            (1..=FRAMES)
                .take_while(|&frame| frame == 1 || start.elapsed() < LONGEST)
                .map(|frame| time(&mut mixer, frame))
                .collect::<Result<Vec<_>, _>>()
        });
        let drawn = mixer.size();
        match timed {
            Ok(mut times) => {
                times.sort_by(f64::total_cmp);
                let ms = times[times.len() / 2];
                let text = format!("{name}: {ms:.1} ms a frame at {}x{}", drawn.x, drawn.y);
                if ms < BUDGET_MS && drawn == size {
                    findings.good("preset", text);
                } else {
                    findings.note(
                        "preset",
                        text,
                        "It will play at a lower resolution or rate. Lighten it, or use a smaller display mode",
                    );
                }
            }
            Err(cause) => {
                findings.fault("preset", format_args!("{name}: {cause}"), "Lighten it, or take it out of the set")
            }
        }
    }
}
