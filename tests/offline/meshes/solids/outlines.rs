//! Outlines as fields.

use glam::{Vec3, vec2, vec3};
use stairwell::render::Method;

use super::*;
use crate::pruning::scattered;
use crate::support::{Probe, knobs, with_assets};

fn to_ring(point: Vec3) -> f32 {
    let outside = vec2((point.truncate().distance(vec2(0.3, 0.15)) - 0.9).abs() - 0.3, point.z.abs() - 0.2);
    outside.max(Vec2::ZERO).length() + outside.max_element().min(0.0)
}

fn ring(name: &str) -> String {
    let image = stencil(name, 600, |at| (0.4..0.8).contains(&at.distance(vec2(0.2, 0.1))));
    format!("ring = {{ op = 'extrude_cutout', image = {image:?}, size = 3, thickness = 0.4, rounding = 0 }}")
}

#[test]
fn an_extruded_outline_is_a_distance_that_joins_and_prunes() {
    let nodes = format!(
        "[nodes]\n{}
        name = {{ op = 'extrude_text', text = 'I', center = [0, 0, -2] }}
        floor = {{ op = 'plane', center = [0, -1, 0] }}
        joined = {{ op = 'stair_combine', inputs = ['floor', 'name', 'ring'], k = 0.4 }}",
        ring("ring.png")
    );
    let places = Vec::from_iter(scattered(4, 3000).into_iter().map(|point| point.clamp_length_max(12.0) / 4.0));
    for method in [Method::Tapes, Method::Code] {
        let mut probe = Probe::new(method);
        let mut read = |drawn: &str, places: &[Vec3]| {
            let live;
            (live, probe.assets) = with_assets(knobs(&format!("draw = ['{drawn}']\n{nodes}")));
            probe.read(&live, places)
        };
        for (reading, &place) in read("ring", &places).iter().zip(&places) {
            assert_close(reading.whole.w, to_ring(place), 0.005);
        }
        let far = read("ring", &[vec3(40.0, 0.0, 0.0)])[0].whole.w;
        assert!((30.0..=38.6).contains(&far), "{far}");
        let joined = read("joined", &[&[vec3(0.0, 0.5, -2.0), vec3(1.2, 0.15, 0.0)], &places[..]].concat());
        assert!(joined[0].whole.w < -0.1 && joined[1].whole.w < -0.1);
        for reading in joined.iter().filter(|reading| reading.whole.w.abs() < 0.1) {
            assert_close(reading.pruned.w, reading.whole.w, 1e-4);
        }
    }
}

#[test]
fn points_land_on_an_outline_and_follow_its_key() {
    let mut scene = Scene::new(&format!(
        "{}\nspots = {{ op = 'grid_points' }}\nit = {{ op = 'move_to_sdf', points = 'spots', field = 'ring' }}",
        ring("landing.png")
    ));
    let on_ring = |scene: &mut Scene| {
        let places = scene.places("it");
        places.iter().filter(|&&point| to_ring(point).abs() < 0.02).count() as f32 / places.len() as f32
    };
    assert!(on_ring(&mut scene) > 0.95);
    scene.set("ring/key", "none");
    assert!(on_ring(&mut scene) < 0.8);
}
