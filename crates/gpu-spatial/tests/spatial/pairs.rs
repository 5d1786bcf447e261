//! Lists of pairs, with enough room and without.

use gpu_spatial::gpu_core::glam::{UVec2, Vec3};
use gpu_spatial::gpu_core::{Kernel, Shader};
use gpu_spatial::{Aabb, GridSlot, Groups, Keep, PairFinder, PairReport, Pairs, Tree, TreeBuilder};
use proptest::collection::vec;
use proptest::prelude::*;
use test_support::{FutureExt, assert_error, baseline_gpu};

use crate::grid::{Fixture, positions};
use crate::{check, lattice, len, read, upload};

/// Pairs the points within a distance of 1: Euclidean with the grid, and on every axis with the
/// tree.
struct Finder {
    finder: PairFinder,
    grid: Fixture,
    builder: TreeBuilder,
    tree: Tree,
}

impl Finder {
    fn new() -> Self {
        let gpu = baseline_gpu();
        Self {
            finder: PairFinder::new(&gpu).unwrap(),
            grid: Fixture::new(),
            builder: TreeBuilder::new(&gpu).unwrap(),
            tree: Tree::new(&gpu).unwrap(),
        }
    }

    /// The queries are the first `count` points.
    fn find(
        &mut self,
        with_tree: bool,
        points: &[Vec3],
        count: u32,
        keep: Keep,
        pairs: &mut Pairs,
    ) -> PairReport {
        let Self { finder, grid, builder, tree } = self;
        let report = baseline_gpu().submit(|batch| {
            if with_tree {
                let boxes: Vec<_> = points.iter().map(|&low| Aabb::new(low, low + 1.0)).collect();
                let boxes = upload(&boxes);
                builder.build(batch, tree, &boxes, len(points), Groups::NONE)?;
                finder.overlapping(batch, pairs, tree, &boxes, count, keep)?;
            } else {
                grid.build(points, 1.0, Groups::NONE);
                let queries = positions(&points[..count as usize]);
                finder.within(batch, pairs, &grid.grid, &queries, 1.0, keep)?;
            }
            pairs.record_report(batch)
        });
        report.unwrap().wait().block_on().unwrap()
    }
}

#[test]
fn pairs_match_brute_force_and_a_full_list_says_what_it_needed() {
    let (gpu, mut finder) = (baseline_gpu(), Finder::new());
    let mut roomy = Pairs::new(&gpu, 40_000).unwrap();
    let points = prop_oneof![vec(lattice(0..=4), 0..3), vec(lattice(-8..=8), 0..200)];
    let keep = prop::sample::select(&[Keep::All, Keep::Others, Keep::Later][..]);
    check(
        64,
        (any::<bool>(), points, keep, 0..3_u32),
        |(with_tree, points, keep, shortfall_root)| {
            let count = len(&points);
            let is_pair = |pair: &UVec2| {
                let gap = points[pair.x as usize] - points[pair.y as usize];
                let near =
                    if with_tree { gap.abs().max_element() } else { gap.length_squared() } <= 1.0;
                near && (keep == Keep::All
                    || pair.y > pair.x
                    || keep == Keep::Others && pair.y < pair.x)
            };
            let every = (0..count * count).map(|index| UVec2::new(index / count, index % count));
            let expected: Vec<_> = every.filter(is_pair).collect();

            finder.find(with_tree, &points, count, keep, &mut roomy);
            let found = roomy.read().block_on().unwrap();
            let mut sorted = found.clone();
            sorted.sort_by_key(UVec2::to_array);
            assert_eq!(sorted, expected);

            let capacity = len(&expected).saturating_sub(shortfall_root * shortfall_root);
            let mut tight = Pairs::new(&gpu, capacity).unwrap();
            let report = finder.find(with_tree, &points, count, keep, &mut tight);
            assert_eq!(
                (report.kept, report.needed, report.cut_short),
                (capacity, len(&expected), 0)
            );
            let (counter, word) = tight.count().word().unwrap();
            assert_eq!(read(counter)[word as usize], capacity);
            let kept = &found[..capacity as usize];
            assert_eq!(read(tight.buffer()), kept);
            for (query, &start) in (0..=count).zip(&read(tight.starts())) {
                assert_eq!(start as usize, kept.partition_point(|pair| pair.x < query));
            }
            if capacity < len(&expected) {
                assert_error(tight.read().block_on(), &["number of pairs", "capacity"]);
            }
        },
    );
}

#[test]
fn queries_in_a_crowd_are_reported_and_the_next_search_resets_the_report() {
    let (mut finder, mut pairs) = (Finder::new(), Pairs::new(&baseline_gpu(), 40_000).unwrap());
    let mut points = vec![Vec3::splat(0.5); 17_000];
    points[1] = Vec3::splat(50.0);
    for with_tree in [false, true] {
        assert_eq!(finder.find(with_tree, &points, 3, Keep::All, &mut pairs).cut_short, 2);
        assert_error(pairs.read().block_on(), &["2 of the queries", "cut short"]);
        finder.find(with_tree, &points[..2], 2, Keep::All, &mut pairs);
        assert_eq!(pairs.read().block_on().unwrap(), [UVec2::ZERO, UVec2::ONE]);
    }
}

/// Debian's lavapipe ends the loops of these searches. Other drivers finish them.
#[test]
fn a_search_that_the_driver_ends_is_reported() {
    let (gpu, mut finder) = (baseline_gpu(), Finder::new());
    let mut pairs = Pairs::new(&gpu, 100).unwrap();
    // The last two queries overlap every box, and `Keep::Later` discards nearly all of those pairs.
    let count = 40_000;
    let boxes = vec![Aabb::new(Vec3::ZERO, Vec3::ONE); count as usize];
    let mut queries = vec![Aabb::new(Vec3::ONE, Vec3::ZERO); count as usize - 2];
    queries.extend(&boxes[..2]);
    let (boxes, queries) = (upload(&boxes), upload(&queries));
    let Finder { finder, builder, tree, .. } = &mut finder;
    gpu.submit(|batch| {
        builder.build(batch, tree, &boxes, count, Groups::NONE)?;
        finder.overlapping(batch, &mut pairs, tree, &queries, count, Keep::Later)
    })
    .unwrap();
    match pairs.read().block_on() {
        Ok(found) => assert_eq!(found, [UVec2::new(count - 2, count - 1)]),
        error => {
            assert!(gpu.max_loop_iterations().is_some());
            assert_error(error, &["cut short"]);
        }
    }
}

#[test]
fn a_search_of_a_grid_is_complete_or_says_that_it_was_cut_short() {
    let (gpu, mut fixture) = (baseline_gpu(), Fixture::new());
    let wgsl = "fn main(thread: Thread) {
        var search = grid_within(vec3f(0.5), 0.1);
        search.budget = 1000000u;
        var found = 0u;
        while grid_next(&search) { found++; }
        result[0] = vec2u(found, u32(grid_cut_short(search)));
    }";
    let shader = Shader::new("crowd", wgsl).slot("grid", GridSlot).write::<UVec2>("result");
    let kernel = Kernel::new(&gpu, &shader.workgroup_size([1])).unwrap();
    for (count, ended) in [(10_000, false), (70_000, gpu.max_loop_iterations().is_some())] {
        fixture.build(&vec![Vec3::splat(0.5); count as usize], 1.0, Groups::NONE);
        let result = upload(&[UVec2::ZERO]);
        kernel.run(1, &[("grid", &fixture.grid), ("result", &result)]).unwrap();
        let [found, cut_short] = read(&result)[0].to_array();
        assert_eq!(cut_short == 1, found != count);
        assert!(ended || found == count);
    }
}
