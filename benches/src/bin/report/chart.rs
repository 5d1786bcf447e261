//! The chart of the sort's throughput.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use resident_benches::{Record, Results};

use crate::tables::select;

const SERIES: [(&str, RGBColor); 4] = [
    ("resident", RGBColor(31, 103, 210)),
    ("resident-portable", RGBColor(130, 175, 235)),
    ("cub", RGBColor(105, 165, 0)),
    ("lampshade", RGBColor(225, 125, 50)),
];

pub(crate) fn draw(results: &Results, path: &Path) -> Result<()> {
    let records = select(results, &["sort-pairs"]);
    let point =
        |record: &&Record| (record.size.ilog2(), record.size as f64 / record.median_ms / 1e6);
    let powers = records.iter().map(|record| point(record).0);
    let Some((least, most)) = powers.clone().min().zip(powers.max()) else { return Ok(()) };
    let fastest = records.iter().map(|record| point(record).1).fold(0.0, f64::max);

    let area = SVGBackend::new(path, (720, 380)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(
            format!("Sorting 32-bit keys with 32-bit values, {}", results.gpu),
            ("sans-serif", 20),
        )
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(52)
        .build_cartesian_2d(least..most, 0.0..1.08 * fastest)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 15))
        .x_label_formatter(&|power| format!("2^{power}"))
        .x_desc("pairs")
        .y_desc("billion pairs a second")
        .draw()?;
    for (name, color) in SERIES {
        let points: Vec<_> =
            records.iter().filter(|record| record.implementation == name).map(point).collect();
        if !points.is_empty() {
            let line = color.stroke_width(3);
            let legend = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], line);
            chart.draw_series(LineSeries::new(points, line))?.label(name).legend(legend);
        }
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(("sans-serif", 16))
        .draw()?;
    Ok(area.present()?)
}

#[test]
fn the_chart_names_each_implementation_that_was_measured() {
    let record = |power: u32, name| Record::new("sort-pairs", 1 << power, name, vec![1.0]);
    let results = vec![record(16, "resident"), record(26, "resident"), record(16, "cub")];
    let file = tempfile::NamedTempFile::new().unwrap();
    draw(&Results { results, ..Results::default() }, file.path()).unwrap();
    let svg = std::fs::read_to_string(file.path()).unwrap();
    assert!(svg.contains("resident") && svg.contains("cub") && !svg.contains("lampshade"));
}
