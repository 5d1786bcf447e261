//! The project's speed targets, beside what was measured.

use resident_benches::{Record, Results};

use crate::tables::{markdown, number};

/// One record: its case, its size (or else the case's largest) and its implementation.
#[derive(Clone, Copy)]
struct Id(&'static str, Option<u64>, &'static str);

#[derive(Clone, Copy)]
enum Figure {
    Time(Id),
    /// The first time over the second.
    Ratio(Id, Id),
    Field(Id, &'static str),
}

#[derive(Clone, Copy)]
enum Bound {
    AtMost,
    AtLeast,
}

/// What is measured, how, which way is better, the must and the aim.
struct Target(String, Figure, Bound, f64, Option<f64>);

fn targets() -> Vec<Target> {
    use Bound::{AtLeast, AtMost};
    use Figure::{Field, Ratio, Time};
    let ours = |case, size| Id(case, size, "resident");
    let over = |case, size, peer| Ratio(ours(case, size), Id(case, size, peer));
    let faster = |case, size, peer| Ratio(Id(case, size, peer), ours(case, size));
    let large = Some(1 << 24);

    let mut targets = Vec::new();
    let mut add = |what: &str, figure, bound, must, aim| {
        targets.push(Target(what.to_owned(), figure, bound, must, aim))
    };
    add(
        "recording, time over hand-written wgpu",
        over("record-dispatches", None, "wgpu"),
        AtMost,
        1.5,
        None,
    );
    add(
        "arrays, % of a buffer copy's bandwidth",
        Field(ours("arrays-copy", None), "percent_of_buffer_kernel"),
        AtLeast,
        70.0,
        None,
    );

    for (power, must, aim) in
        [(16, 1.0, 0.8), (20, 1.0, 0.8), (22, 1.3, 1.0), (24, 1.0, 0.9), (26, 1.03, 0.9)]
    {
        let size = Some(1 << power);
        add(
            &format!("sort of 2^{power} pairs, time over CUB"),
            over("sort-pairs", size, "cub"),
            AtMost,
            must,
            Some(aim),
        );
        add(
            &format!("sort of 2^{power} pairs, time over lampshade"),
            over("sort-pairs", size, "lampshade"),
            AtMost,
            0.4,
            Some(0.25),
        );
    }
    add(
        "sort of 2^24 keys, time over CUB",
        over("sort-keys", large, "cub"),
        AtMost,
        1.5,
        Some(1.0),
    );
    let portable =
        Ratio(Id("sort-pairs", large, "resident-portable"), Id("sort-pairs", large, "cub"));
    add("portable sort of 2^24 pairs, time over CUB", portable, AtMost, 1.8, Some(1.4));
    for keys in ["sort-skewed-equal", "sort-skewed-few", "sort-skewed-sorted", "sort-skewed-sparse"]
    {
        let skewed = Ratio(ours(keys, large), ours("sort-pairs", large));
        add(&format!("{keys}, time over random keys"), skewed, AtMost, 1.3, None);
    }
    let scratch = Field(ours("sort-pairs", large), "scratch_over_data");
    add("sort of 2^24 pairs, scratch over data", scratch, AtMost, 1.15, None);
    let narrow = Ratio(ours("sort-24-bits", large), ours("sort-pairs", large));
    add("that sort by 24 bits, time over 32 bits", narrow, AtMost, 0.85, None);
    let counted = Ratio(ours("sort-gpu-count", Some(1 << 16)), ours("sort-pairs", Some(1 << 16)));
    add("sort of 2^16 pairs by a GPU count, time over a CPU count", counted, AtMost, 1.3, None);
    for (what, case, must, aim) in [
        ("sort of 2^24 pairs with 64-bit keys", "sort-pairs-64", 1.15, 1.0),
        ("segmented sort of 2^24 pairs", "sort-segmented", 1.2, 0.8),
        ("prefix sum of 2^24", "scan", 1.1, 1.0),
        ("compaction of 2^24 keys", "compact-keys", 1.15, 1.0),
        ("that with their indices", "compact", 1.15, 1.0),
        ("sum of 2^24", "reduce", 1.2, 1.0),
        ("histogram of 2^24", "histogram", 1.2, 1.0),
    ] {
        add(&format!("{what}, time over CUB"), over(case, large, "cub"), AtMost, must, Some(aim));
    }
    let top = over("top-k", large, "resident-sort");
    add("the top 1,024 of 2^24, time over sorting the keys", top, AtMost, 0.4, Some(0.25));

    add(
        "normals of a 4096² grid, speed over CUDA",
        faster("normals-grid", large, "cuda"),
        AtLeast,
        2.0,
        Some(2.7),
    );
    add(
        "normals of the bunny, speed over CUDA",
        faster("normals-bunny", None, "cuda"),
        AtLeast,
        1.5,
        Some(2.2),
    );
    add(
        "normals of a 512² grid, speed over CUDA",
        faster("normals-grid", Some(1 << 18), "cuda"),
        AtLeast,
        1.0,
        Some(1.3),
    );
    add(
        "normals table of 10 million triangles, ms",
        Time(ours("normals-table", None)),
        AtMost,
        1000.0,
        None,
    );
    let shuffled = Time(ours("normals-table-shuffled", None));
    add("that table with its vertices shuffled, ms", shuffled, AtMost, 1000.0, None);

    let swing = |implementation| Id("cloth-swing", Some(708 * 708), implementation);
    for (what, name, times, mean, high) in [
        ("sheet", "resident", (2.5, 1.3), 0.5, 6.0),
        ("mesh", "resident-mesh", (6.0, 3.0), 1.0, 12.0),
    ] {
        let id = swing(name);
        add(&format!("cloth {what} of 708², ms"), Time(id), AtMost, times.0, Some(times.1));
        let [first, second] =
            ["mean_strain_percent", "p99.9_strain_percent"].map(|field| Field(id, field));
        add(&format!("that {what}, mean strain in %"), first, AtMost, mean, Some(0.2));
        add(&format!("that {what}, 99.9th percentile"), second, AtMost, high, Some(3.0));
    }
    let per_colour = Ratio(swing("per-colour"), swing("resident"));
    add("that sheet, speed over a dispatch a colour", per_colour, AtLeast, 4.0, Some(8.0));
    for (what, case, must, aim) in [
        ("100 skirts, ms", "cloth-skirts", 1.2, 0.6),
        ("a twist of 100,000 triangles, ms", "cloth-twist", 12.0, 5.0),
        ("a dressed character, ms", "cloth-dressed", 3.0, 1.5),
        ("50 of them, ms", "cloth-crowd", 16.0, 8.0),
    ] {
        add(what, Time(ours(case, None)), AtMost, must, Some(aim));
    }
    add(
        "building a cloth of a million triangles, ms",
        Time(ours("cloth-build", None)),
        AtMost,
        3000.0,
        None,
    );

    for (case, scene, must, aim) in [
        ("splats-whole", "whole", 0.29, 0.23),
        ("splats-close", "close", 0.27, 0.22),
        ("splats-field", "field", 1.15, 0.87),
    ] {
        let (what, id) = (|figure| format!("splat tiles, {scene}, {figure}"), ours(case, None));
        add(&what("ms"), Time(id), AtMost, must, Some(aim));
        add(&what("dB"), Field(id, "psnr_db"), AtLeast, 58.0, None);
        add(&what("bytes a splat"), Field(id, "bytes_per_splat"), AtMost, 200.0, None);
    }
    let field = |implementation, name| Field(Id("splats-field", None, implementation), name);
    add(
        "splat quads, field, ms before the draw",
        field("resident-quads", "before_draw_ms"),
        AtMost,
        1.2,
        None,
    );
    for (view, case, musts) in [
        ("whole", "budget-whole", [33.2, 32.1, 28.5]),
        ("close", "budget-close", [31.4, 30.5, 26.5]),
    ] {
        for (budget, must) in [250_000, 125_000, 31_000].into_iter().zip(musts) {
            let figure = Field(ours(case, Some(budget)), "psnr_db");
            let what = format!("budget of {},000 splats, {view}, dB", budget / 1000);
            add(&what, figure, AtLeast, must, Some(must + 2.0));
        }
    }
    let (build, city) = (Time(ours("levels-build", None)), ours("stream-city", None));
    add("levels of a million splats, ms", build, AtMost, 2000.0, Some(700.0));
    add("100 million splats streamed, ms a frame", Time(city), AtMost, 1.5, Some(0.8));
    let growth = Ratio(city, ours("stream-city", Some(10_000_000)));
    add("100 million splats streamed, time over 10 million", growth, AtMost, 1.3, Some(1.1));
    add(
        "loading a PLY, MB a second",
        Field(ours("load-ply", None), "mb_per_s"),
        AtLeast,
        500.0,
        None,
    );
    targets
}

pub(crate) fn table(results: &Results) -> String {
    let row = |Target(what, figure, bound, must, aim)| {
        let measured = measure(results, figure);
        let meets = |value, goal| {
            if matches!(bound, Bound::AtMost) { value <= goal } else { value >= goal }
        };
        let verdict = match measured {
            None => "not measured",
            Some(value) if !meets(value, must) => "**missed**",
            Some(value) if aim.is_some_and(|aim| !meets(value, aim)) => "met, short of the aim",
            Some(_) => "met",
        };
        let goal =
            |goal| format!("{} {goal}", if matches!(bound, Bound::AtMost) { '≤' } else { '≥' });
        vec![
            what,
            measured.map_or_else(String::new, number),
            goal(must),
            aim.map_or_else(String::new, goal),
            verdict.to_owned(),
        ]
    };
    markdown(&["", "measured", "must", "aim", ""], targets().into_iter().map(row).collect())
}

fn measure(results: &Results, figure: Figure) -> Option<f64> {
    match figure {
        Figure::Time(id) => Some(find(results, id)?.median_ms),
        Figure::Ratio(a, b) => Some(find(results, a)?.median_ms / find(results, b)?.median_ms),
        Figure::Field(id, field) => find(results, id)?.more.get(field).copied(),
    }
}

fn find(results: &Results, Id(case, size, implementation): Id) -> Option<&Record> {
    let named =
        results.results.iter().filter(|r| r.case == case && r.implementation == implementation);
    named
        .filter(|record| size.is_none_or(|size| size == record.size))
        .max_by_key(|record| record.size)
}
