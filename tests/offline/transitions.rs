//! Cuts, crossfades, morphs and the dimmer, through the real shaders.

use glam::UVec2;
use stairwell::plan::{Change, Shot};
use stairwell::preset::Merged;
use stairwell::render::{Mixer, Renderer};

use crate::support::{GPU, get, knobs};

const SIZE: UVec2 = UVec2::new(48, 32);

fn shot(text: &str) -> Shot {
    Shot { live: knobs(text), assets: Default::default() }
}

fn ball(color: &str, radius: f32) -> Shot {
    shot(&format!("draw = ['ball']\nnodes.ball = {{ op = 'sphere', color = '{color}', radius = {radius} }}"))
}

/// The middle pixel.
fn shown(mixer: &mut Mixer, brightness: f32) -> [u8; 4] {
    GPU.read_texture(mixer.flattened(brightness).texture()).unwrap()[(SIZE.x * SIZE.y / 2 + SIZE.x / 2) as usize]
}

fn alone(shot: &Shot) -> [u8; 4] {
    let mut mixer = Mixer::new(&GPU);
    mixer.draw(0, shot, None, SIZE).unwrap();
    shown(&mut mixer, 1.0)
}

#[track_caller]
fn is_mix(found: [u8; 4], from: [u8; 4], to: [u8; 4], share: f32) {
    let linear = |level: u8| ((f32::from(level) / 255.0 + 0.055) / 1.055).powf(2.4);
    for channel in 0..3 {
        let wanted = linear(from[channel]) * (1.0 - share) + linear(to[channel]) * share;
        assert!((linear(found[channel]) - wanted).abs() < 0.03, "{found:?} is not {share} from {from:?} to {to:?}");
    }
}

#[test]
fn a_crossfade_mixes_two_live_scenes_and_can_be_interrupted_without_a_jump() {
    let [red, green, blue] = ["#ff0000", "#00ff00", "#0000ff"].map(|color| ball(color, 1.5));
    let [just_red, just_green, just_blue] = [&red, &green, &blue].map(alone);
    let fade = |leaving: &Shot, share| Change { leaving: leaving.clone(), share, is_morph: false };
    let mut mixer = Mixer::new(&GPU);
    while !mixer.has_spare() {
        mixer.draw(0, &red, None, SIZE).unwrap();
        mixer.prepare(&green.live, &green.assets, None, SIZE);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    is_mix(shown(&mut mixer, 1.0), just_red, just_green, 0.0);

    mixer.draw(1, &green, Some(&fade(&red, 0.25)), SIZE).unwrap();
    is_mix(shown(&mut mixer, 1.0), just_red, just_green, 0.25);
    // The scene that is leaving still moves.
    mixer.draw(1, &green, Some(&fade(&blue, 0.5)), SIZE).unwrap();
    let half_way = shown(&mut mixer, 1.0);
    is_mix(half_way, just_blue, just_green, 0.5);

    for share in [0.0, 0.5] {
        mixer.draw(2, &red, Some(&fade(&green, share)), SIZE).unwrap();
        is_mix(shown(&mut mixer, 1.0), half_way, just_red, share);
    }
    mixer.draw(2, &red, None, SIZE).unwrap();
    is_mix(shown(&mut mixer, 1.0), half_way, just_red, 1.0);
}

#[test]
fn a_fade_that_was_not_prepared_starts_from_the_last_picture() {
    let (red, green, mut mixer) = (ball("#ff0000", 1.5), ball("#00ff00", 1.5), Mixer::new(&GPU));
    mixer.draw(0, &red, None, SIZE).unwrap();
    let before = shown(&mut mixer, 1.0);
    mixer.draw(1, &green, Some(&Change { leaving: red, share: 0.1, is_morph: true }), SIZE).unwrap();
    is_mix(shown(&mut mixer, 1.0), before, alone(&green), 0.1);
}

#[test]
fn the_dimmer_scales_the_picture_down_to_true_black() {
    let mut mixer = Mixer::new(&GPU);
    mixer.draw(0, &ball("#ffffff", 1.5), None, SIZE).unwrap();
    let (full, half) = (shown(&mut mixer, 1.0), shown(&mut mixer, 0.5));
    assert!(full[0] > 60 && half[0].abs_diff(full[0] / 2) <= 1, "{full:?} {half:?}");
    let pixels: Vec<[u8; 4]> = GPU.read_texture(mixer.flattened(0.0).texture()).unwrap();
    assert!(pixels.iter().all(|&pixel| pixel == [0, 0, 0, 255]));
}

#[test]
fn a_morph_passes_through_the_shapes_between_and_turns_the_short_way() {
    let scene = |radius: f32, orbit: f32| {
        knobs(&format!(
            "draw = ['ball', 'speck']
            camera = {{ position = [0, 0, 5], orbit = {orbit}, fov = 10 }}
            nodes.speck = {{ op = 'sphere', radius = 0.01 }}
            nodes.ball = {{ op = 'sphere', radius = {radius} }}"
        ))
    };
    let (from, to) = (scene(1.0, 170.0), scene(2.0, -170.0));
    let (mut merged, mut renderer) = (Merged::new(from.preset(), to.preset()).unwrap(), Renderer::new(&GPU));
    for share in [0.0, 0.25, 1.0] {
        for side in merged.at(&from, &to, share) {
            renderer.draw(&side, &Default::default(), UVec2::splat(9)).unwrap();
            assert!((renderer.read_depths().unwrap()[40] - (4.0 - share)).abs() < 0.01, "at {share}");
            assert_eq!(get(&side, "camera/orbit"), 170.0 + 20.0 * share);
        }
    }
    let mesh = knobs("draw = ['orb']\nnodes.orb.op = 'sphere_mesh'");
    assert_eq!(Merged::check(from.preset(), mesh.preset()), Err("test draws no field".into()));
}
