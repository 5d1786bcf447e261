//! gpu-sort's primitives, beside CUB and lampshade.

mod input;
#[cfg(feature = "peers")]
mod lampshade;
mod radix;
mod reductions;
mod scans;
mod segmented;
mod wide;

use anyhow::Result;
use gpu_core::wgpu::DeviceType;
use resident_benches::{Suite, peer};

/// The cases that CUB has too.
const SHARED_CASES: [&str; 11] = [
    "sort-pairs",
    "sort-keys",
    "sort-pairs-64",
    "sort-segmented",
    "sort-segmented-short",
    "sort-segmented-long",
    "scan",
    "compact",
    "compact-keys",
    "reduce",
    "histogram",
];

fn main() -> Result<()> {
    let mut suite = Suite::new()?;
    // `main` is the size of the cases that are run at only one.
    let (powers, main): (&[u32], u32) = if suite.gpu().info().device_type == DeviceType::Cpu {
        println!("skipped the large sizes: this is a software adapter");
        (&[14, 16], 1 << 16)
    } else {
        (&[16, 20, 22, 24, 26], 1 << 24)
    };
    let sizes: Vec<u32> = powers.iter().map(|power| 1 << power).collect();
    let cases: Vec<(&str, u32)> = SHARED_CASES
        .into_iter()
        .filter(|case| suite.wants(case))
        .flat_map(|case| sizes.iter().map(move |&size| (case, size)))
        .filter(|&(case, size)| match case {
            "sort-pairs" => true,
            "sort-keys" | "scan" | "compact" => [1 << 20, main].contains(&size),
            _ => size == main,
        })
        .collect();

    // nvcc takes a while, and leaves the GPU alone.
    let folder = tempfile::tempdir()?;
    let cub = (!cases.is_empty() && peer::has_toolchain("cub", "nvcc")).then(|| {
        let path = folder.path().to_owned();
        let source = include_str!("../../peers/cub_sort.cu");
        std::thread::spawn(move || peer::build_cuda(&path, "cub_sort", source, &[]))
    });

    let mut sorts = radix::Sorts::new(&suite)?;
    for &(case, size) in &cases {
        match case {
            "scan" => scans::prefix_sum(&mut suite, size)?,
            "compact" | "compact-keys" => scans::compact(&mut suite, case, size)?,
            "reduce" => reductions::sum(&mut suite, size)?,
            "histogram" => reductions::histogram(&mut suite, size)?,
            "sort-pairs-64" => wide::pairs(&mut suite, size)?,
            "sort-segmented" => segmented::pairs(&mut suite, case, size, 4096)?,
            "sort-segmented-short" => segmented::pairs(&mut suite, case, size, 32)?,
            "sort-segmented-long" => segmented::pairs(&mut suite, case, size, 1 << 20)?,
            _ => sorts.random(&mut suite, case, size)?,
        }
    }
    sorts.variants(&mut suite, main)?;
    if suite.wants("top-k") {
        reductions::top_k(&mut suite, main)?;
        radix::Sorts::keys_for_top_k(&mut suite, main)?;
    }
    if cfg!(not(feature = "peers")) {
        println!("skipped lampshade: it is built with the feature `peers`");
    }

    if let Some(build) = cub {
        let mut cub = build.join().expect("building does not panic")?;
        cub.args(cases.iter().flat_map(|(case, size)| [case.to_string(), size.to_string()]));
        for record in peer::records(&mut cub)? {
            suite.add(record);
        }
    }
    suite.finish()
}
