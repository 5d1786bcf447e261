use gpu_core::{Buffer, Kernel, Shader, Size, Tier, WorkgroupScan};
use test_support::{assert_error, baseline_gpu, gpu};

use crate::{contents, words};

fn shader(tier: Tier) -> Shader {
    // Two scans in a row, so that the second would show any race with the first.
    let wgsl = "fn main(thread: Thread, group: Workgroup) {
        let item = group.index * 256u + scan_rank(thread);
        let sums = scan_exclusive(thread, values[item]);
        let ones = scan_exclusive(thread, 1u);
        results[item] = vec4u(sums.prefix, sums.total, ones.prefix, ones.total);
    }";
    Shader::new("scan", wgsl)
        .workgroup_size([WorkgroupScan::THREADS])
        .zero_workgroup_memory(false)
        .slot("scan", WorkgroupScan::new(tier))
        .read::<u32>("values")
        .write::<[u32; 4]>("results")
}

#[test]
fn every_tier_matches_a_running_sum() {
    let data: Vec<u32> = (0..2048_u32).map(|i| i.wrapping_mul(2_654_435_761) >> (i % 32)).collect();
    let mut expected = Vec::new();
    for block in data.chunks(256) {
        let sum = |values: &[u32]| values.iter().fold(0_u32, |sum, &value| sum.wrapping_add(value));
        expected.extend((0..256).map(|rank| [sum(&block[..rank as usize]), sum(block), rank, 256]));
    }
    for (gpu, tier) in [(gpu(), Tier::Auto), (gpu(), Tier::Portable), (baseline_gpu(), Tier::Auto)]
    {
        let (values, results) =
            (words(&gpu, &data), Buffer::<[u32; 4]>::new(&gpu, "results", 2048).unwrap());
        let kernel = Kernel::new(&gpu, &shader(tier)).unwrap();
        kernel.run(2048, &[("values", &values), ("results", &results)]).unwrap();
        assert_eq!(contents(&results), expected, "{:?}", tier.resolve(&gpu));
    }
}

#[test]
fn totals_are_right_before_a_loop_of_scans_and_in_it() {
    // The shape of a device-wide prefix sum, which uses a total that no thread's prefix goes with.
    let wgsl = "fn main(thread: Thread, group: Workgroup) {
        let rank = scan_rank(thread);
        var carry = scan_exclusive(thread, values[rank]).total;
        for (var start = 256u; start < group.items; start += 256u) {
            let scan = scan_exclusive(thread, values[start + rank]);
            results[start + rank] = carry + scan.prefix;
            carry += scan.total;
        }
    }";
    let gpu = gpu();
    let shader = Shader::new("running scan", wgsl)
        .workgroup_size([WorkgroupScan::THREADS])
        .slot("scan", WorkgroupScan::default())
        .read::<u32>("values")
        .write::<u32>("results");
    let (values, results) = (words(&gpu, &[3; 1024]), words(&gpu, &[0; 1024]));
    let size = Size::workgroups_over([1, 1, 1], 1024);
    Kernel::new(&gpu, &shader)
        .unwrap()
        .run(size, &[("values", &values), ("results", &results)])
        .unwrap();
    assert_eq!(contents(&results)[256..], (256..1024).map(|at| 3 * at).collect::<Vec<u32>>());
}

#[test]
fn a_scan_that_cannot_work_is_refused() {
    let gpu = baseline_gpu();
    assert_eq!(Tier::Auto.resolve(&gpu), Ok(Tier::Portable));
    assert_error(Kernel::new(&gpu, &shader(Tier::Subgroup)), &["SUBGROUP"]);
    assert_error(
        Kernel::new(&gpu, &shader(Tier::Auto).workgroup_size([64])),
        &["workgroup_size([256])"],
    );
}
