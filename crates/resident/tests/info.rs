//! `resident info` and `resident check`, and what every command shares.

mod common;

use common::Scratch;

#[test]
fn info_names_the_adapter_and_the_code_paths() {
    let printed = Scratch::new().succeeds(&["info", "--baseline"]);
    assert!(printed.stderr.starts_with("adapter: "), "{}", printed.stderr);
    for expected in ["128 MiB", "16384 bytes", "portable"] {
        assert!(printed.stdout.contains(expected), "{}", printed.stdout);
    }
}

#[test]
fn check_passes_for_every_crate() {
    let table = Scratch::new().succeeds(&["check"]).stdout;
    let rows = table.lines().filter(|line| line.starts_with("| ")).skip(1);
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').map(str::trim).collect()).collect();
    assert!(rows.iter().all(|cells| cells[3] == "ok"), "{table}");
    let mut crates = Vec::from_iter(rows.iter().map(|cells| cells[1]));
    crates.dedup();
    assert_eq!(
        crates.join(" "),
        "gpu-core gpu-arrays gpu-sort gpu-spatial mesh-normals cloth splats"
    );
    assert!(table.contains("- driver: ") && table.contains(&format!("{0} of {0}", rows.len())));
}

#[test]
fn an_unknown_adapter_is_a_failure_and_an_unknown_flag_is_misuse() {
    Scratch::new().fails(&["info", "--adapter", "abacus"], &["`abacus`", "choose from"]);
    Scratch::new().exits_with(2, &["info", "--abacus"]);
}
