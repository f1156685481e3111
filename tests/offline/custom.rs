//! Shapes from users' WGSL files.

use glam::{UVec2, Vec3, vec3};
use stairwell::plan::Assets;
use stairwell::preset::Knobs;
use stairwell::render::{Method, Policy, Renderer};

use crate::support::{GPU, Probe, in_project, knobs, scratch_file, stairwell, with_assets};

fn shape(body: &str) -> String {
    format!("fn shape(p: vec3f, knobs: Knobs) -> f32 {{\n{body}\n}}\n")
}

/// Each file's name, text and further keys.
fn scene(files: &[(&str, &str, &str)]) -> (Knobs, Assets) {
    let node = |&(name, text, keys): &(&str, &str, &str)| {
        format!("nodes.{name} = {{ op = 'custom', path = {:?}{keys} }}\n", scratch_file(&format!("{name}.wgsl"), text))
    };
    let names: Vec<&str> = files.iter().map(|&(name, ..)| name).collect();
    with_assets(knobs(&format!(
        "draw = {names:?}\ncamera.position = [0, 0, 5]\nlook.antialias = false\n{}",
        files.iter().map(node).collect::<String>()
    )))
}

#[test]
fn files_have_their_own_knobs_colours_and_names() {
    // Both define names that the other, and the renderer, define too.
    let ball = "const TAU = 1.0; struct Sample { r: f32 } fn noise(p: vec3f) -> f32 { return length(p); }
        fn color(p: vec3f, knobs: Knobs) -> vec3f { return vec3f(knobs.h, 0, modf(1.25).fract); }"
        .to_string()
        + &shape("return noise(p) - Sample(knobs.b * TAU).r;");
    let cube = "fn noise(p: vec3f) -> f32 { return max(abs(p.x), max(abs(p.y), abs(p.z))); }".to_string()
        + &shape("return noise(p) - 1;");
    let endless = shape("var sum = 0.0; while sum >= 0.0 { sum += 1.0; } return length(p) - sum / 1024;");
    let not_a_number = shape("return sqrt(knobs.a - 1);");
    let mut probe = Probe::new(Method::Code);
    let live;
    (live, probe.assets) = scene(&[
        ("ball", &ball, ", b = 2, h = 0.75"),
        ("cube", &cube, ", center = [10, 0, 0], color = '#00ff00'"),
        ("endless", &endless, ", center = [20, 0, 0]"),
        ("void", &not_a_number, ", center = [20, 0, 0]"),
    ]);
    let readings = probe.read(&live, &[vec3(0.0, 3.0, 0.0), vec3(10.0, 1.5, 1.0), vec3(20.0, 2.0, 0.0)]);
    let wanted = [(vec3(0.75, 0.0, 0.25), 1.0), (Vec3::Y, 0.5), (Vec3::ONE, 1.5)];
    for (reading, (color, distance)) in readings.iter().zip(wanted) {
        assert!(reading.whole.abs_diff_eq(color.extend(distance), 1e-4), "{reading:?}");
    }
}

#[test]
fn the_old_version_plays_until_the_new_one_is_compiled() {
    let mut renderer = Renderer::with_policy(&GPU, Policy::Live);
    let mut depth_of = |(live, assets): &(Knobs, Assets)| {
        renderer.draw(live, assets, UVec2::ONE).unwrap();
        (renderer.read_depths().unwrap()[0] * 10.0).round() / 10.0
    };
    assert_eq!(depth_of(&scene(&[("edited", &shape("return length(p) - 1;"), "")])), 4.0);
    let edited = scene(&[("edited", &shape("return length(p) - 2;"), "")]);
    assert_eq!(depth_of(&edited), 4.0);
    let changed = std::iter::repeat_with(|| depth_of(&edited)).find(|&depth| depth != 4.0);
    assert_eq!(changed, Some(3.0));
}

#[test]
fn errors_name_the_line_and_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let check = |text: &str| {
        std::fs::write(folder.path().join("it.wgsl"), text).unwrap();
        std::fs::write(folder.path().join("it.toml"), "draw = ['it']\nnodes.it = { op = 'custom', path = 'it.wgsl' }")
            .unwrap();
        stairwell(folder.path(), &["check", "it.toml"])
    };
    for (text, cause) in [
        (shape("let r = 1.0;\nreturn lenght(p) - r;"), "it.wgsl:3: no definition in scope for identifier: `lenght`"),
        (shape("\n\nreturn p;"), "it.wgsl:4: "),
        ("fn shape(p: vec3f, knobs: Knobs) -> f32 {\nreturn 1.0;\n\n".into(), "it.wgsl:2: the file ends too soon"),
        ("fn sphere(p: vec3f) -> f32 { return 1.0; }".into(), "needs `fn shape(p: vec3f, knobs: Knobs) -> f32`"),
        ("fn shape(p: vec3f) -> f32 { return 1.0; }".into(), "needs `fn shape("),
        (
            "\n@group(0) @binding(0) var<uniform> view: f32;".to_string() + &shape("return view;"),
            "it.wgsl:2: a shape can have no bindings",
        ),
        (shape("return dpdx(p.x);"), "it.wgsl"),
    ] {
        let complaint = check(&text).expect_err(&text);
        assert!(complaint.contains(cause), "{text}: {complaint}");
    }
    check(&("\u{feff}// é\r\n".to_string() + &shape("return 1.0;").replace('\n', "\r\n") + "// no line end")).unwrap();
    let manual = std::fs::read_to_string(in_project("docs/look.md")).unwrap();
    check(manual.split("```wgsl").nth(1).and_then(|rest| rest.split("```").next()).unwrap()).unwrap();
}
