//! Renderers for the terminal's previews. They have a device of their own, so that the window never
//! waits for their work, and so that they draw where there is no window.

use std::sync::{Arc, Mutex, PoisonError};

use glam::UVec2;
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use crate::plan::Shot;
use crate::render::{Deck, Gpu};
use crate::tui::Camera;

/// Previews can wait for a compile.
const PROGRAMS: usize = 6;

/// Nothing is opened until the first picture is asked for.
pub fn pair() -> [Camera; 2] {
    let shared = Arc::new(Mutex::new(None::<Result<Gpu, String>>));
    [shared.clone(), shared].map(|shared| -> Camera {
        let mut own = None::<(Gpu, Deck)>;
        Box::new(move |shot, size| {
            // It is put back only if it comes through without a panic.
            let (gpu, mut deck) = match own.take().filter(|(gpu, _)| !gpu.is_lost()) {
                Some(own) => own,
                None => {
                    let mut shared = shared.lock().unwrap_or_else(PoisonError::into_inner);
                    shared.take_if(|gpu| gpu.as_ref().is_ok_and(Gpu::is_lost));
                    let gpu = shared
                        .get_or_insert_with(|| {
                            let gpu = Gpu::without_window().map_err(|error| format!("{error:#}"))?;
                            Ok(gpu.keeping_programs(PROGRAMS))
                        })
                        .clone()?;
                    (gpu.clone(), Deck::for_previews(&gpu))
                }
            };
            let picture = take(&gpu, &mut deck, shot.clone(), size);
            own = Some((gpu, deck));
            picture
        })
    })
}

fn take(gpu: &Gpu, deck: &mut Deck, mut shot: Shot, size: UVec2) -> Result<RgbaImage, String> {
    // A preview is drawn only when something changes, so a trail would never fade.
    shot.live.set_number(shot.live.preset().find("look/trails")?, 0.0);
    // What is only missing from the picture is reported by the window.
    deck.draw(&shot, Some(size)).or_else(|cause| if deck.can_afford() == Some(false) { Err(cause) } else { Ok(()) })?;
    let texture = deck.picture().texture();
    let bytes = gpu.read_texture(texture).map_err(|error| format!("{error:#}"))?;
    let drawn = RgbaImage::from_raw(texture.width(), texture.height(), bytes).expect("it is RGBA");
    // A heavy scene may have been drawn smaller.
    Ok(if drawn.dimensions() == size.into() { drawn } else { resize(&drawn, size.x, size.y, FilterType::Triangle) })
}
