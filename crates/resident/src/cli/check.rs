//! `resident check`.

use std::io::Write;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use gpu_core::Gpu;
use gpu_core::self_test::{Check, Verdict};

use super::{Device, info};

const SELF_TESTS: [(&str, &[Check]); 7] = [
    ("gpu-core", gpu_core::SELF_TEST),
    ("gpu-arrays", splats::gpu_arrays::SELF_TEST),
    ("gpu-sort", gpu_sort::SELF_TEST),
    ("gpu-spatial", gpu_spatial::SELF_TEST),
    ("mesh-normals", mesh_normals::SELF_TEST),
    ("cloth", cloth::SELF_TEST),
    ("splats", splats::SELF_TEST),
];

pub(super) async fn run(device: &Device) -> Result<()> {
    report(&device.open_untested().await?, &SELF_TESTS, &mut std::io::stdout()).await
}

/// Writes a Markdown table. A row's name goes out before its check runs, so that the output shows
/// where a driver crashed or hung.
async fn report(gpu: &Gpu, tests: &[(&str, &[Check])], out: &mut impl Write) -> Result<()> {
    let (version, os, arch) =
        (env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    writeln!(out, "- resident: {version} on {os} {arch}")?;
    for (name, value) in info::adapter_rows(gpu) {
        writeln!(out, "- {name}: {value}")?;
    }
    writeln!(out, "\n| {:12} | {:24} | {:9} | compile ms | run ms |", "crate", "check", "result")?;
    writeln!(out, "|{:-<14}|{:-<26}|{:-<11}|-----------:|-------:|", "", "", "")?;

    let (mut faults, mut count, mut times) = (Vec::new(), 0, [Duration::ZERO; 2]);
    for &(owner, checks) in tests {
        for check in checks {
            write!(out, "| {owner:12} | {:24} | ", check.name())?;
            out.flush()?;
            let (verdict, [compiling, running]) = timed(gpu, check).await;
            let (result, fault) = match verdict {
                Verdict::Passed => ("ok", None),
                Verdict::FellBack(error) => ("FELL BACK", Some(format!("{error}; {FELL_BACK}"))),
                Verdict::Failed(error) => ("FAILED", Some(error.to_string())),
            };
            writeln!(
                out,
                "{result:9} | {:10} | {:6} |",
                compiling.as_millis(),
                running.as_millis()
            )?;
            faults.extend(fault.map(|fault| format!("{owner}, {}: {fault}", check.name())));
            (count, times) = (count + 1, [times[0] + compiling, times[1] + running]);
        }
    }

    let (passed, [compiling, running]) =
        (count - faults.len(), times.map(|time| time.as_secs_f64()));
    writeln!(
        out,
        "\n{passed} of {count} checks passed: {compiling:.2} s compiling, {running:.2} s running."
    )?;
    faults.iter().try_for_each(|fault| writeln!(out, "- {fault}"))?;
    ensure!(
        faults.is_empty(),
        "{} of {count} checks failed; please report the table",
        faults.len()
    );
    Ok(())
}

const FELL_BACK: &str = "it passes without subgroups, so the rest ran without";

/// Runs `check`. Returns its verdict, the time spent compiling, and the remaining time.
async fn timed(gpu: &Gpu, check: &Check) -> (Verdict, [Duration; 2]) {
    let (start, before) = (Instant::now(), gpu.statistics().compile_time);
    let verdict = check.run(gpu).await;
    let compiling = gpu.statistics().compile_time - before;
    (verdict, [compiling, start.elapsed().saturating_sub(compiling)])
}

/// Turns subgroups off if they give wrong answers on this device, and returns a warning if
/// anything was wrong. Call it before building anything that sorts.
pub(super) async fn subgroup_warning(gpu: &Gpu) -> Option<String> {
    let (error, outcome) = match gpu_sort::FAST_TIER_CHECK.run(gpu).await {
        Verdict::Passed => return None,
        Verdict::FellBack(error) => (error, "with subgroups, so they are off"),
        Verdict::Failed(error) => (error, "with and without subgroups, so results may be wrong"),
    };
    Some(format!("this adapter fails a self-test {outcome} ({error}); run `resident check`"))
}

#[cfg(test)]
mod tests {
    use gpu_core::Tier;
    use test_support::{FutureExt, assert_error, fresh_gpu};

    use super::*;

    /// A device whose subgroup scan is off by one lane, and whether that scan is in use.
    fn faulty_gpu() -> (Gpu, bool) {
        let gpu = fresh_gpu(false);
        gpu.edit_shaders(|_, wgsl| {
            *wgsl = wgsl.replace("subgroupExclusiveAdd", "subgroupInclusiveAdd")
        });
        let has_subgroups = Tier::Auto.resolve(&gpu) == Ok(Tier::Subgroup);
        (gpu, has_subgroups)
    }

    #[test]
    fn the_table_shows_failures_and_fallbacks_and_either_is_an_error() {
        let ((gpu, has_subgroups), mut out) = (faulty_gpu(), Vec::new());
        let wrong = Check::new("wrong", |_| {
            Box::pin(async { gpu_core::self_test::expect(false, || "5".into()) })
        });
        let result = report(&gpu, &[SELF_TESTS[0], ("planted", &[wrong])], &mut out).block_on();
        let out = String::from_utf8(out).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(out.contains("| planted | wrong | FAILED |"), "{out}");
        assert!(out.contains("- planted, wrong: wrong answer: 5"), "{out}");
        assert_eq!(
            out.contains("| gpu-core | workgroup scan | FELL BACK |"),
            has_subgroups,
            "{out}"
        );
        assert_error(result, &[if has_subgroups { "2 of 3" } else { "1 of 3" }]);
    }

    #[test]
    fn faulty_subgroups_are_turned_off_with_a_warning() {
        let (gpu, has_subgroups) = faulty_gpu();
        let warning = subgroup_warning(&gpu).block_on();
        assert_eq!(
            warning.as_ref().is_some_and(|it| it.contains("they are off")),
            has_subgroups,
            "{warning:?}"
        );
        assert_eq!(Tier::Auto.resolve(&gpu), Ok(Tier::Portable));
    }
}
