//! A line for a case that is timed many times over: its median, its 99th percentile and its worst.

use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

pub fn print_heading(as_json: bool) -> io::Result<()> {
    if !as_json {
        writeln!(io::stdout(), "{:32} {:>9} {:>9} {:>9}", "case", "p50 ms", "p99 ms", "most")?;
    }
    Ok(())
}

pub fn print(case: &str, mut times: Vec<Duration>, mut facts: Value, as_json: bool) -> io::Result<()> {
    times.sort();
    let ms = |percent: usize| {
        times.get(times.len().saturating_sub(1) * percent / 100).map_or(0.0, |time| time.as_secs_f64() * 1e3)
    };
    let [median, p99, most] = [50, 99, 100].map(ms);
    if !as_json {
        let remarks =
            facts.as_object().into_iter().flatten().map(|(key, value)| format!("  {} {value}", key.replace('_', " ")));
        return writeln!(io::stdout(), "{case:32} {median:9.3} {p99:9.3} {most:9.3}{}", remarks.collect::<String>());
    }
    let common =
        json!({ "case": case, "ms": p99, "baseline_ms": null, "adapter": null, "median_ms": median, "most_ms": most });
    facts.as_object_mut().into_iter().for_each(|facts| facts.extend(super::object(common.clone())));
    writeln!(io::stdout(), "{facts}")
}
