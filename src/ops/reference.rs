//! The operator reference, as Markdown that also reads well in a terminal.

use super::{OPS, Op, settings};
use crate::param::{HUGE, Kind, Param, Span};

/// Everything that has parameters in a preset.
pub fn all() -> impl Iterator<Item = &'static Op> + Clone {
    OPS.iter().copied().chain([&settings::CAMERA, &settings::LOOK])
}

/// The manual's page.
pub fn page(with_pictures: bool) -> String {
    let illustrated = |op: &Op| section(op).replacen("\n\n", &format!("\n\n![](operators/{}.webp)\n\n", op.name), 1);
    let sections: Vec<String> = all().map(|op| if with_pictures { illustrated(op) } else { section(op) }).collect();
    format!(
        "# Operators\n\nThis page is what `stairwell ops` prints. Keys and faders cover a parameter's slider. Files, typed\n\
         values and real-valued OSC may go on to its limits, which are ±{HUGE} where none is given.\n\n{}",
        sections.join("\n")
    )
}

pub fn section(op: &Op) -> String {
    let mut rows = vec![["Key", "Default", "Slider", "Limits", "Meaning"].map(String::from)];
    let plain = |key: &str, meaning: String| [format!("`{key}`"), String::new(), String::new(), String::new(), meaning];
    for input in op.inputs {
        let families: Vec<String> = input.accepts.iter().map(ToString::to_string).collect();
        let count = if input.many { "A list of nodes, each" } else { "A node that makes" };
        rows.push(plain(input.name, format!("{count} {}.", families.join(" or "))));
    }
    rows.extend(op.files().iter().map(|key| plain(key.name, key.help.into())));
    rows.extend(op.has_text().then(|| plain("text", "The words, on one line or several.".into())));
    let mut notes = String::new();
    for param in op.params {
        rows.push(row(param));
        if let Kind::Choice(options) = param.kind {
            let numbered: Vec<String> = options.iter().enumerate().map(|(n, name)| format!("{n} `{name}`")).collect();
            notes += &format!("\n`{}`: {}.\n", param.name, numbered.join(", "));
        }
        let mut forms = param.forms.map_or(Vec::new(), |forms| forms.each.to_vec());
        forms.dedup();
        rows.extend(forms.into_iter().filter(|form| form.label.is_some()).map(row));
    }
    format!("## {}\n\n{}\n\n{}{notes}", op.name, op.help, table(&rows))
}

fn row(param: &Param) -> [String; 5] {
    let span = |Span { min, max }| match (min > -HUGE, max < HUGE) {
        _ if !matches!(param.kind, Kind::Numbers(_)) => String::new(),
        (false, false) => String::new(),
        (true, false) => format!("from {min}"),
        _ => format!("{min} to {max}"),
    };
    let key = format!("`{}`{}", param.name, param.label.map_or(String::new(), |label| format!(" as {label}")));
    [key, param.show(param.default), span(param.range), span(param.limits), param.help.into()]
}

/// Pads every column but the last, which is prose.
fn table(rows: &[[String; 5]]) -> String {
    let widths: [usize; 5] = std::array::from_fn(|column| match column {
        4 => 7,
        _ => rows.iter().map(|row| row[column].len()).max().unwrap_or(0),
    });
    let line = |row: &[String; 5]| {
        let cells: Vec<String> = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let rule = widths.map(|width| "-".repeat(width));
    [&rows[0], &rule].into_iter().chain(&rows[1..]).map(line).collect()
}
