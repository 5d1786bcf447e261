//! `report RESULTS.json DOCS`: fills the tables of `DOCS/performance.md`, and draws its chart.
//!
//! The prose of that page is written by hand. Each `<!-- directive -->` line in it is followed by
//! generated text, up to the next `<!-- end -->`.

mod chart;
mod tables;
mod targets;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use resident_benches::Results;

const END: &str = "<!-- end -->";

fn main() -> Result<()> {
    let mut args = std::env::args_os().skip(1).map(PathBuf::from);
    let (results, docs) =
        args.next().zip(args.next()).context("usage: report RESULTS.json DOCS")?;
    let (results, page) = (Results::read(&results)?, docs.join("performance.md"));
    let filled = fill(&std::fs::read_to_string(&page)?, &results)?;
    chart::draw(&results, &docs.join("sort.svg"))?;
    Ok(std::fs::write(page, filled)?)
}

fn fill(page: &str, results: &Results) -> Result<String> {
    let (mut filled, mut lines) = (String::new(), page.lines());
    while let Some(line) = lines.next() {
        filled += &format!("{line}\n");
        let Some(directive) = line.strip_prefix("<!--").and_then(|line| line.strip_suffix("-->"))
        else {
            continue;
        };
        lines.find(|line| *line == END).with_context(|| format!("{line} has no {END}"))?;
        let (subject, fields) = directive.split_once(':').unwrap_or((directive, ""));
        let (words, fields): (Vec<_>, Vec<_>) =
            (subject.split_whitespace().collect(), fields.split_whitespace().collect());
        let Results { gpu, driver, commit, .. } = results;
        filled += &match words[..] {
            ["hardware"] => {
                format!("Measured on: **{gpu}**, driver {driver}, at commit `{commit}`.\n")
            }
            ["targets"] => targets::table(results),
            ["times", ref cases @ ..] => tables::times(results, cases),
            ["figures", ref cases @ ..] => tables::figures(results, cases, &fields),
            _ => bail!("unknown directive {line}"),
        };
        filled += &format!("{END}\n");
    }
    Ok(filled)
}

#[test]
fn only_the_generated_text_is_replaced() {
    use resident_benches::Record;
    let results = vec![
        Record::new("scan", 1 << 20, "cub", vec![0.5]),
        Record::new("scan", 1 << 20, "resident", vec![2.0]),
    ];
    let results = Results { results, ..Results::default() };
    let filled =
        fill("above\n<!-- times scan -->\nstale\n<!-- end -->\nbelow\n", &results).unwrap();
    let table =
        "| case | size | resident | cub |\n|---|--:|--:|--:|\n| scan | 2^20 | 2.00 | 0.500 |\n";
    assert_eq!(filled, format!("above\n<!-- times scan -->\n{table}<!-- end -->\nbelow\n"));
    assert_eq!(fill(&filled, &results).unwrap(), filled);
    assert!(fill("<!-- times scan -->\nprose that would be lost\n", &results).is_err());
}
