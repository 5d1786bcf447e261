//! The grid's search, and its bound on work.

use gpu_spatial::gpu_core::glam::{Vec3, Vec4};
use gpu_spatial::gpu_core::{Buffer, Kernel, Shader};
use gpu_spatial::{Grid, GridBuilder, GridSlot, Groups, Positions};
use proptest::collection::vec;
use proptest::prelude::*;
use test_support::{FutureExt, baseline_gpu, fresh_gpu};

use crate::searches::{Lister, Query, sorted};
use crate::{check, lattice, len, read, scattered, upload, zeroed};

const WITHIN: &str = "space_within(query.a, query.reach)";

pub(crate) fn positions(points: &[Vec3]) -> Positions {
    let padded: Vec<_> = points.iter().map(|point| point.extend(f32::NAN)).collect();
    Positions::new(&upload(&padded), 0, 16, len(points)).unwrap()
}

pub(crate) struct Fixture {
    builder: GridBuilder,
    pub(crate) grid: Grid,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let gpu = baseline_gpu();
        Self { builder: GridBuilder::new(&gpu).unwrap(), grid: Grid::new(&gpu).unwrap() }
    }

    pub(crate) fn build(&mut self, points: &[Vec3], cell_size: f32, groups: Groups<'_>) {
        let Self { builder, grid } = self;
        baseline_gpu()
            .submit(|batch| builder.build(batch, grid, &positions(points), cell_size, groups))
            .unwrap();
    }
}

pub(crate) fn brute_force(points: &[Vec3], center: Vec3, radius: f32) -> Vec<u32> {
    let is_near = |point: Vec3| radius >= 0.0 && point.distance_squared(center) <= radius * radius;
    (0..len(points)).filter(|&item| is_near(points[item as usize])).collect()
}

/// A grid of few points has few keys, so the cells of one search collide many times over.
#[test]
fn each_point_within_the_radius_comes_once() {
    let (mut fixture, lister) = (Fixture::new(), Lister::new(GridSlot, WITHIN, ""));
    let point = || prop_oneof![30 => lattice(-12..=12), 1 => Just(Vec3::new(0.0, 0.0, f32::NAN))];
    let points = prop_oneof![vec((point(), 0..7_u32), 0..20), vec((point(), 0..7_u32), 0..600)];
    let query = (point(), -1..10_i16, prop::option::of((0..7_u32, 0..9_u32)));
    let query = query.prop_map(|(center, quarters, groups)| {
        let groups = groups.map(|(first, end)| first..end);
        Query::new(center, Vec3::ZERO, f32::from(quarters) / 4.0).only(groups)
    });
    let cell_size = prop::sample::select(&[0.5, 0.7, 1.0, 3.0, 100.0][..]);
    let mut total = 0;
    check(96, (points, 1..7_u32, cell_size, vec(query, 40)), |(points, count, size, queries)| {
        let (points, groups): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        // Smaller cells make rows longer than `group_stride`. With few points, that stays within
        // the budget.
        let size = if points.len() < 20 { size / 2.0 } else { size };
        fixture.build(&points, size, Groups::new(&upload(&groups), count));
        for (query, found) in queries.iter().zip(lister.list(&fixture.grid, &queries, 600)) {
            let mut expected = brute_force(&points, query.a, query.reach);
            expected.retain(|&item| query.wants(groups[item as usize].min(count - 1)));
            total += expected.len();
            assert_eq!(sorted(found), expected, "{query:?}");
        }
    });
    assert!(total > 1000, "the queries found only {total} points");
}

#[test]
fn grids_of_many_sizes_and_far_from_the_origin_give_the_same_order_every_time() {
    let (mut fixture, lister) = (Fixture::new(), Lister::new(GridSlot, WITHIN, ""));
    for (count, x) in [(70_000, -1e6), (0, 0.0), (1, 0.0), (255, 0.0), (256, 1e12), (257, 0.0)] {
        let points: Vec<_> = (0..count).map(|item| scattered(item, 30) + Vec3::X * x).collect();
        let centers = points.iter().take(50).chain([&Vec3::ZERO]);
        let queries: Vec<_> = centers.map(|&center| Query::new(center, Vec3::ZERO, 1.5)).collect();
        let [first, second] = [(); 2].map(|()| {
            fixture.build(&points, 1.5, Groups::NONE);
            lister.list(&fixture.grid, &queries, 200)
        });
        assert_eq!(first, second);
        for (query, found) in queries.iter().zip(first) {
            assert_eq!(sorted(found), brute_force(&points, query.a, 1.5), "{count} points");
        }
    }
}

#[test]
fn a_crowded_cell_cuts_a_search_short_and_says_so_and_the_search_can_go_on() {
    let wgsl = "fn main(thread: Thread) {
        if thread.index > 0u { return; }
        var search = grid_within(vec3f(0.5), 0.25);
        for (var round = 0u; round < 2u; round++) {
            var found = 0u;
            while grid_next(&search) { found += u32(all(search.position == vec3f(0.5))); }
            results[round] = vec3u(found, u32(search.cut_short), grid_item(grid_count() - 1u)).xyzz;
            search.budget = 10000u;
            search.cut_short = false;
        }
    }";
    let shader = Shader::new("crowd", wgsl).slot("grid", GridSlot).write::<[u32; 4]>("results");
    let (mut fixture, results) = (Fixture::new(), zeroed::<[u32; 4]>(2));
    fixture.build(&vec![Vec3::splat(0.5); 20_000], 1.0, Groups::NONE);
    let kernel = Kernel::new(&baseline_gpu(), &shader).unwrap();
    kernel.run(1, &[("grid", &fixture.grid), ("results", &results)]).unwrap();
    // The row of cells takes one step of the budget.
    let first = Grid::DEFAULT_BUDGET - 1;
    assert_eq!(read(&results), [[first, 1, 19_999, 19_999], [20_000 - first, 0, 19_999, 19_999]]);
}

#[test]
fn a_steady_build_creates_nothing() {
    let gpu = fresh_gpu(false);
    let (mut builder, mut grid) = (GridBuilder::new(&gpu).unwrap(), Grid::new(&gpu).unwrap());
    let points = Buffer::<Vec4>::new(&gpu, "points", 200).unwrap();
    let created = [(); 5].map(|()| {
        let positions = Positions::new(&points, 0, 16, 200).unwrap();
        gpu.submit(|batch| builder.build(batch, &mut grid, &positions, 1.0, Groups::NONE)).unwrap();
        gpu.idle().block_on().unwrap();
        gpu.statistics().objects_created
    });
    assert_eq!(created[2], created[4]);
}
