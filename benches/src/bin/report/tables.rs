//! Markdown tables of results.

use resident_benches::{Record, Results};

/// A row for each case and size, and a column of median times for each implementation.
pub(crate) fn times(results: &Results, cases: &[&str]) -> String {
    let records = select(results, cases);
    let mut columns: Vec<&str> =
        records.iter().map(|record| record.implementation.as_str()).collect();
    columns.sort_by_key(|name| (!name.starts_with("resident"), *name));
    columns.dedup();
    let rows = records.chunk_by(|a, b| (&a.case, a.size) == (&b.case, b.size)).map(|row| {
        let time = |name: &&str| row.iter().find(|record| record.implementation == *name);
        let times = columns
            .iter()
            .map(|name| time(name).map_or_else(String::new, |record| number(record.median_ms)));
        [row[0].case.clone(), size(row[0].size)].into_iter().chain(times).collect()
    });
    markdown(&[&["case", "size"], &columns[..]].concat(), rows.collect())
}

/// A row for each record that has any of `fields`, with its median time and those fields.
pub(crate) fn figures(results: &Results, cases: &[&str], fields: &[&str]) -> String {
    let mut records = select(results, cases);
    records.retain(|record| fields.iter().any(|field| record.more.contains_key(*field)));
    let rows =
        records.iter().map(|Record { case, size: count, implementation, median_ms, more }| {
            let figures = fields
                .iter()
                .map(|field| more.get(*field).copied().map_or_else(String::new, number));
            [format!("{case}, {implementation}"), size(*count), number(*median_ms)]
                .into_iter()
                .chain(figures)
                .collect()
        });
    let names: Vec<_> = fields.iter().map(|field| field.replace('_', " ")).collect();
    let header = ["case", "size", "ms"].into_iter().chain(names.iter().map(String::as_str));
    markdown(&header.collect::<Vec<_>>(), rows.collect())
}

/// In the order of `cases`, each a name, a prefix ending in `*`, or `name@size`.
pub(crate) fn select<'a>(results: &'a Results, cases: &[&str]) -> Vec<&'a Record> {
    let matches = |record: &Record, case: &str| match (case.strip_suffix('*'), case.split_once('@'))
    {
        (Some(prefix), _) => record.case.starts_with(prefix),
        (_, Some((name, count))) => record.case == name && count.parse() == Ok(record.size),
        _ => record.case == case,
    };
    cases
        .iter()
        .flat_map(|case| results.results.iter().filter(|record| matches(record, case)))
        .collect()
}

pub(crate) fn markdown(header: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        return "Not measured.\n".to_owned();
    }
    let body: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|---|{}\n{body}", header.join(" | "), "--:|".repeat(header.len() - 1))
}

/// Three significant digits, or the whole number if that has more.
pub(crate) fn number(value: f64) -> String {
    let decimals = (0..6).find(|&decimals| value.abs() * 10_f64.powi(decimals) >= 99.95);
    format!(
        "{value:.*}",
        if value == 0.0 { 0 } else { decimals.unwrap_or(6).unsigned_abs() as usize }
    )
}

fn size(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ if count.is_power_of_two() => format!("2^{}", count.ilog2()),
        _ => {
            let digits = count.to_string();
            let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
            groups.collect::<Vec<_>>().join(",")
        }
    }
}
