//! The manual: its generated pages, its links, and every example in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use image::{Rgba, Rgba32FImage, RgbaImage};
use stairwell::ops::reference;
use tempfile::TempDir;

use crate::support::{in_project, stairwell};

const TAKE: &str = r#"{"format":"stairwell take","version":1}
{"at":0,"do":"preset","name":"ball","file":"ball.toml","text":"draw = ['ball']\nnodes.ball.op = 'sphere'"}
{"at":0,"do":"play","preset":0}
{"at":1,"do":"wait"}
"#;

/// Each page's file and text.
fn pages() -> Vec<(PathBuf, String)> {
    let docs = fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let files = docs.chain([in_project("README.md")]).filter(|file| file.extension().is_some_and(|end| end == "md"));
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap().replace("\r\n", "\n"))).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    page.split(&format!("```{language}\n")).skip(1).filter_map(|rest| Some(rest.split_once("```")?.0.into())).collect()
}

/// With the files that the examples name.
fn readers_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    ["more", "controllers"].into_iter().for_each(|name| fs::create_dir(file(name)).unwrap());
    fs::write(file("cow.obj"), "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3").unwrap();
    fs::write(file("more/drop.toml"), "draw = []").unwrap();
    fs::write(file("night.take"), TAKE).unwrap();
    RgbaImage::from_pixel(32, 32, Rgba([200, 40, 40, 255])).save(file("rider.png")).unwrap();
    Rgba32FImage::from_pixel(32, 32, Rgba([0.0, 0.0, 2.0, 1.0])).save(file("rider-depth.exr")).unwrap();
    folder
}

#[test]
fn the_operator_reference_is_current() {
    let page = fs::read_to_string(in_project("docs/operators.md")).unwrap();
    let printed = stairwell(&in_project(""), &["ops", "--with-pictures"]).unwrap();
    assert!(page == printed, "run: stairwell ops --with-pictures > docs/operators.md");
    assert!(reference::all().all(|op| page.contains(&format!("](operators/{}.webp)", op.name))));
    let one = stairwell(&in_project(""), &["ops", "StairCombine"]).unwrap();
    assert!(one.contains("half width") && !one.contains(".webp"));
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| heading.to_lowercase().replace(' ', "-").replace(['`', ',', ':', '\''], "");
    for (file, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (path, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.with_file_name(path) };
            let has_heading = |text: String| {
                text.lines().filter_map(|line| line.split_once("# ")).any(|(_, heading)| anchor(heading) == wanted)
            };
            let is_there =
                if wanted.is_empty() { target.exists() } else { fs::read_to_string(&target).is_ok_and(has_heading) };
            assert!(is_there, "{}: {link}", file.display());
        }
    }
}

#[test]
fn every_file_in_the_manual_passes_the_check() {
    let (folder, mut checked) = (readers_folder(), 0);
    for (file, page) in pages() {
        let (topic, mut examples) = (file.file_stem().unwrap().to_str().unwrap(), blocks(&page, "toml"));
        if topic == "presets" {
            // That page builds up one preset.
            examples = vec![examples.concat()];
        }
        let name = match topic {
            "controllers" | "osc" => "rig.toml",
            "midi" => "controllers/box.toml",
            "keys" => "terminal.toml",
            _ => "example.toml",
        };
        for example in examples {
            fs::write(folder.path().join(name), &example).unwrap();
            stairwell(folder.path(), &["check", name]).unwrap_or_else(|cause| panic!("{topic}: {cause}\n{example}"));
            checked += 1;
        }
    }
    assert!(checked >= 9, "{checked}");
}

/// Those that render do so briefly. Those that would play stop once their options have been read.
#[test]
fn every_command_in_the_manual_runs() {
    let folder = readers_folder();
    let blocks = Vec::from_iter(pages().iter().flat_map(|(_, page)| blocks(page, "sh")));
    let lines =
        Vec::from_iter(blocks.iter().flat_map(|block| block.lines()).filter(|line| line.starts_with("stairwell ")));
    assert!(lines.len() >= 15, "{lines:?}");
    for line in lines {
        let command = line.split(' ').take_while(|word| !["#", ">"].contains(word)).collect::<Vec<_>>().join(" ");
        let shortened = match command.split(' ').nth(1) {
            Some("render") => {
                let frames = if command.contains(".png") { "" } else { "--frames 0-1" };
                format!("{} --size 16x10 --samples 1 {frames}", command.replace("--size 3840x2160", ""))
            }
            Some("export" | "check" | "ops" | "touchosc" | "completions") => command,
            _ => command + " --help",
        };
        let script = format!("stairwell() {{ \"$0\" \"$@\"; }}; {shortened}");
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_stairwell")]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    }
}

#[test]
fn completions_know_the_commands_and_their_options() {
    let script = stairwell(&in_project(""), &["completions", "bash"]).unwrap();
    let ask = "COMP_WORDS=(stairwell render --sam); COMP_CWORD=2; _stairwell stairwell --sam render; echo $COMPREPLY";
    let answer = Command::new("bash").args(["-c", &format!("{script}\n{ask}")]).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&answer.stdout), "--samples\n");
}
