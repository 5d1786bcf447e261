//! The self-test's verdicts, with faults planted in its shaders.

use gpu_core::self_test::Verdict;
use gpu_core::{Error, Gpu, SELF_TEST, Tier, wgpu};
use test_support::{FutureExt, fresh_gpu};

fn verdicts(gpu: &Gpu) -> Vec<Verdict> {
    SELF_TEST.iter().map(|check| check.run(gpu).block_on()).collect()
}

#[test]
fn a_fault_in_the_subgroup_tier_falls_back() {
    let gpu = fresh_gpu(false);
    let had_subgroups = Tier::Auto.resolve(&gpu) == Ok(Tier::Subgroup);
    assert_eq!(had_subgroups, gpu.features().contains(wgpu::Features::SUBGROUP));
    gpu.edit_shaders(|_, wgsl| {
        *wgsl = wgsl.replace("subgroupExclusiveAdd", "subgroupInclusiveAdd")
    });
    match &verdicts(&gpu)[..] {
        [Verdict::Passed, Verdict::FellBack(Error::WrongAnswer { .. })] if had_subgroups => {}
        [Verdict::Passed, Verdict::Passed] if !had_subgroups => {}
        other => panic!("{other:?}"),
    }
    assert_eq!(Tier::Auto.resolve(&gpu), Ok(Tier::Portable));
    assert_eq!(Tier::Subgroup.resolve(&gpu).is_ok(), had_subgroups, "a caller may still insist");
    assert_eq!(verdicts(&gpu), [Verdict::Passed, Verdict::Passed]);
}

#[test]
fn a_fault_in_both_tiers_fails_and_leaves_the_tier_alone() {
    let gpu = fresh_gpu(false);
    let tier = Tier::Auto.resolve(&gpu);
    gpu.edit_shaders(|_, wgsl| *wgsl = wgsl.replace("* 10u", "* 11u"));
    let [Verdict::Failed(error), Verdict::Passed] = &verdicts(&gpu)[..] else { panic!() };
    assert_eq!(error.to_string(), "wrong answer: the values: [0] is 860, not 712");
    assert_eq!(Tier::Auto.resolve(&gpu), tier);
}

#[test]
fn a_lost_device_fails_every_check() {
    let gpu = fresh_gpu(false);
    gpu.device().destroy();
    assert_eq!(verdicts(&gpu), vec![Verdict::Failed(Error::DeviceLost); SELF_TEST.len()]);
}
