//! The tree's three searches, after a build and after a refit.

use gpu_spatial::gpu_core::glam::{Vec3, Vec4Swizzles};
use gpu_spatial::gpu_core::{Buffer, Kernel, Shader, Split};
use gpu_spatial::{Aabb, Groups, Tree, TreeBuilder, TreeSlot};
use proptest::collection::vec;
use proptest::prelude::*;
use test_support::{FutureExt, baseline_gpu, fresh_gpu};

use crate::searches::{Lister, Query, sorted};
use crate::{check, lattice, len, read, scattered, scrambled, upload, zeroed};

const OVERLAPPING: &str = "space_overlapping(query.a, query.b)";
const NEAREST: &str = "space_nearest(query.a, query.reach)";
const ALONG_RAY: &str = "space_along_ray(query.a, query.b, query.reach)";

struct Fixture {
    builder: TreeBuilder,
    tree: Tree,
}

impl Fixture {
    fn new() -> Self {
        let gpu = baseline_gpu();
        Self { builder: TreeBuilder::new(&gpu).unwrap(), tree: Tree::new(&gpu).unwrap() }
    }

    fn build(&mut self, boxes: &[Aabb], groups: Groups<'_>) {
        let Self { builder, tree } = self;
        baseline_gpu()
            .submit(|batch| builder.build(batch, tree, &upload(boxes), len(boxes), groups))
            .unwrap();
    }

    fn refit(&mut self, boxes: &[Aabb]) {
        baseline_gpu()
            .submit(|batch| self.builder.refit(batch, &self.tree, &upload(boxes)))
            .unwrap();
    }

    fn order(&self) -> Vec<u32> {
        let wgsl = "fn main(thread: Thread) {
            if thread.index < tree_count() { order[thread.index] = tree_item(thread.index); }
        }";
        let shader = Shader::new("order", wgsl).slot("tree", TreeSlot).write::<u32>("order");
        let order = zeroed::<u32>(self.tree.count());
        let kernel = Kernel::new(&baseline_gpu(), &shader).unwrap();
        kernel.run(order.capacity(), &[("tree", &self.tree), ("order", &order)]).unwrap();
        read(&order)
    }
}

fn is_nonempty(aabb: &Aabb) -> bool {
    aabb.low.xyz().cmple(aabb.high.xyz()).all()
}

fn overlaps(query: &Query, aabb: &Aabb) -> bool {
    query.a.cmple(query.b).all()
        && query.a.cmple(aabb.high.xyz()).all()
        && query.b.cmpge(aabb.low.xyz()).all()
}

fn is_near(query: &Query, aabb: &Aabb) -> bool {
    let closest = query.a.clamp(aabb.low.xyz(), aabb.high.xyz());
    query.reach >= 0.0 && closest.distance_squared(query.a) <= query.reach * query.reach
}

/// If a ray meets a box, it does so where it starts or where it crosses the plane of a face.
fn is_on_ray(query: &Query, aabb: &Aabb) -> bool {
    let (origin, direction) = (query.a.as_dvec3(), query.b.as_dvec3());
    let [low, high] = [aabb.low, aabb.high].map(|corner| corner.xyz().as_dvec3());
    let crossings = [low, high].map(|corner| ((corner - origin) / direction).to_array());
    crossings.as_flattened().iter().chain(&[0.0]).any(|&t| {
        let point = origin + t * direction;
        (0.0..=query.reach.into()).contains(&t) && point.clamp(low, high).distance(point) < 1e-9
    })
}

type Wanted = fn(&Query, &Aabb) -> bool;

fn brute_force(query: &Query, boxes: &[Aabb], wanted: Wanted) -> Vec<u32> {
    let found = (0..).zip(boxes).filter(|(_, aabb)| is_nonempty(aabb) && wanted(query, aabb));
    found.map(|(item, _)| item).collect()
}

/// Mostly small, some flat, a few large, and a few empty in each way.
fn any_box() -> impl Strategy<Value = Aabb> + Clone {
    let sized = |size| (lattice(-16..=16), size).prop_map(|(low, size)| Aabb::new(low, low + size));
    prop_oneof![
        20 => sized(lattice(0..=6)),
        2 => sized(lattice(-4..=30)),
        1 => Just(Aabb::new(Vec3::new(0.0, f32::NAN, 0.0), Vec3::ONE)),
        1 => Just(Aabb::new(Vec3::INFINITY, Vec3::NEG_INFINITY)),
    ]
}

/// Each item has a box to build with, a box to refit to and a group, which may be past the last.
fn matches_brute_force(start: &str, wanted: Wanted, query: impl Strategy<Value = Query>) {
    let (mut fixture, lister) = (Fixture::new(), Lister::new(TreeSlot, start, ""));
    let item = (any_box(), any_box(), 0..7_u32);
    let items = prop_oneof![vec(item.clone(), 0..20), vec(item, 0..700)];
    let query = (query, prop::option::of((0..7_u32, 0..9_u32)))
        .prop_map(|(query, groups)| query.only(groups.map(|(first, end)| first..end)));
    let mut total = 0;
    check(48, (items, 1..7_u32, vec(query, 40)), |(items, group_count, queries)| {
        let (before, after, groups): (Vec<_>, Vec<_>, Vec<_>) = items.into_iter().collect();
        let mut compare = |tree: &Tree, boxes: &[Aabb]| {
            for (query, found) in queries.iter().zip(lister.list(tree, &queries, len(boxes))) {
                let mut expected = brute_force(query, boxes, wanted);
                expected.retain(|&item| query.wants(groups[item as usize].min(group_count - 1)));
                total += expected.len();
                assert_eq!(sorted(found), expected, "{query:?}");
            }
        };
        fixture.build(&before, Groups::new(&upload(&groups), group_count));
        compare(&fixture.tree, &before);
        fixture.refit(&after);
        compare(&fixture.tree, &after);
    });
    assert!(total > 1000, "the queries found only {total} items");
}

fn any_reach() -> impl Strategy<Value = f32> {
    prop_oneof![9 => (-1..16_i16).prop_map(|quarters| f32::from(quarters) / 4.0), 1 => Just(f32::MAX)]
}

#[test]
fn overlaps_match_brute_force() {
    let query = prop_oneof![
        9 => (lattice(-20..=16), lattice(-1..=20)).prop_map(|(a, size)| Query::new(a, a + size, 0.0)),
        1 => Just(Query::new(Vec3::MIN, Vec3::MAX, 0.0)),
    ];
    matches_brute_force(OVERLAPPING, overlaps, query);
}

#[test]
fn boxes_near_a_point_match_brute_force() {
    let query = (lattice(-20..=20), any_reach());
    let query = query.prop_map(|(point, reach)| Query::new(point, Vec3::ZERO, reach));
    matches_brute_force(NEAREST, is_near, query);
}

#[test]
fn boxes_along_a_ray_match_brute_force_where_it_grazes_them_too() {
    let direction = prop_oneof![lattice(-1..=1), lattice(-7..=7)];
    let query = (lattice(-16..=16), direction, any_reach());
    let query = query.prop_map(|(origin, direction, reach)| Query::new(origin, direction, reach));
    matches_brute_force(ALONG_RAY, is_on_ray, query);
}

fn cube(low: Vec3) -> Aabb {
    Aabb::new(low, low + 0.5)
}

#[test]
fn every_size_of_node_and_tile_holds_all_its_items() {
    let (mut fixture, lister) = (Fixture::new(), Lister::new(TreeSlot, OVERLAPPING, ""));
    let sizes = [8, 64, 512, 4096, 32_768].into_iter().flat_map(|size| [size - 1, size, size + 1]);
    // The first takes three passes, and the others then reuse its memory.
    for count in [(1 << 21) + 1, 0, 1].into_iter().chain(sizes) {
        let boxes: Vec<_> = (0..count).map(|item| cube(scattered(item, 200))).collect();
        fixture.build(&boxes, Groups::NONE);
        let order = fixture.order();
        let probes = order.iter().step_by(order.len() / 12 + 1).chain(order.last());
        let mut queries = vec![Query::new(Vec3::ZERO, Vec3::splat(4.0), 0.0)];
        queries.extend(probes.map(|&item| {
            let low = boxes[item as usize].low.xyz();
            Query::new(low - 2.0, low + 2.0, 0.0)
        }));
        for (query, found) in queries.iter().zip(lister.list(&fixture.tree, &queries, 200)) {
            assert_eq!(sorted(found), brute_force(query, &boxes, overlaps), "{count} items");
        }
        assert!(sorted(order).into_iter().eq(0..count));

        let bounds = read(fixture.tree.bounds())[0];
        let around = |a: Aabb, b: Aabb| Aabb { low: a.low.min(b.low), high: a.high.max(b.high) };
        assert_eq!(is_nonempty(&bounds).then_some(bounds), boxes.into_iter().reduce(around));
    }
}

#[test]
fn items_at_one_point_are_all_found() {
    let (mut fixture, point) = (Fixture::new(), Vec3::new(1.0, -2.0, 3.0));
    fixture.build(&[Aabb::new(point, point); 5000], Groups::NONE);
    for start in [OVERLAPPING, NEAREST, ALONG_RAY] {
        let queries = [Query::new(point, point, 0.0)];
        let found = Lister::new(TreeSlot, start, "").list(&fixture.tree, &queries, 5000).remove(0);
        assert!(sorted(found).into_iter().eq(0..5000), "{start}");
    }
}

#[test]
fn an_infinite_box_is_found_everywhere_and_hides_no_other() {
    let (mut fixture, lister) = (Fixture::new(), Lister::new(TreeSlot, NEAREST, ""));
    fixture.build(&[cube(Vec3::ZERO), Aabb::new(Vec3::NEG_INFINITY, Vec3::INFINITY)], Groups::NONE);
    let queries = [0.0, 1e17].map(|x| Query::new(Vec3::X * x, Vec3::ZERO, 1.0));
    let found: Vec<_> = lister.list(&fixture.tree, &queries, 2).into_iter().map(sorted).collect();
    assert_eq!(found, [vec![0, 1], vec![1]]);
}

/// The points of a 16 × 16 × 16 lattice with a spacing of `scale`, shuffled.
fn shuffled_cells(scale: f32) -> Vec<Vec3> {
    let mut cells: Vec<u32> = (0..4096).collect();
    cells.sort_by_key(|&cell| scrambled(cell));
    let point = |cell: u32| Vec3::from([cell % 16, cell / 16 % 16, cell / 256].map(|v| v as f32));
    cells.into_iter().map(|cell| point(cell) * scale).collect()
}

#[test]
fn each_group_follows_a_curve_of_its_own_without_jumps() {
    let scales = [1024.0, 1.0 / 1024.0];
    let points = scales.map(shuffled_cells).concat();
    let boxes: Vec<_> = points.iter().map(|&point| Aabb::new(point, point)).collect();
    let groups: Vec<u32> = (0..8192).map(|item| item / 4096).collect();
    let mut fixture = Fixture::new();
    fixture.build(&boxes, Groups::new(&upload(&groups), 2));
    for (order, scale) in fixture.order().chunks(4096).zip(scales) {
        for pair in order.windows(2) {
            assert_eq!(points[pair[0] as usize].distance(points[pair[1] as usize]), scale);
        }
    }
}

#[test]
fn a_shrinking_reach_finds_the_nearest_after_few_items() {
    // Item `i` is the point (i, 0, 0), so the kernel knows how far it is.
    let points = (0..4000).map(|item| Vec3::X * item as f32);
    let mut fixture = Fixture::new();
    fixture.build(&points.map(|point| Aabb::new(point, point)).collect::<Vec<_>>(), Groups::NONE);
    let shrink = "search.reach = min(search.reach, abs(f32(search.item) - query.a.x));";
    let queries = [(2500.25, 1.0), (2500.25, -1.0), (-7.0, 1.0), (5000.0, -1.0)]
        .map(|(x, towards)| Query::new(Vec3::X * x, Vec3::X * towards, f32::MAX));
    for (start, nearest) in [(NEAREST, [2500, 2500, 0, 3999]), (ALONG_RAY, [2501, 2500, 0, 3999])] {
        let lists = Lister::new(TreeSlot, start, shrink).list(&fixture.tree, &queries, 4000);
        for (found, nearest) in lists.iter().zip(nearest) {
            assert!(found.len() <= 3 && found.last() == Some(&nearest), "{start}: {found:?}");
        }
    }
}

#[test]
fn two_trees_and_nested_searches_share_a_kernel() {
    let wgsl = "fn main(thread: Thread) {
        if thread.index > 0u { return; }
        var outer = tree_overlapping(vec3f(), vec3f(100.0));
        while tree_next(&outer) {
            var inner = other_nearest(vec3f(f32(outer.item), 0.0, 0.0), 0.0);
            while other_next(&inner) { partners[outer.item] = inner.item; }
        }
    }";
    let shader = Shader::new("two", wgsl).slot("tree", TreeSlot).slot("other", TreeSlot);
    let kernel = Kernel::new(&baseline_gpu(), &shader.write::<u32>("partners")).unwrap();
    let mut boxes: Vec<_> = (0..90).map(|item| cube(Vec3::X * item as f32)).collect();
    let mut fixture = Fixture::new();
    fixture.build(&boxes[..20], Groups::NONE);
    let first = std::mem::replace(&mut fixture.tree, Tree::new(&baseline_gpu()).unwrap());
    boxes.reverse();
    fixture.build(&boxes, Groups::NONE);
    let partners = zeroed::<u32>(20);
    kernel.run(1, &[("tree", &first), ("other", &fixture.tree), ("partners", &partners)]).unwrap();
    assert!(read(&partners).into_iter().eq((70..90).rev()));
}

#[test]
fn a_refit_takes_few_dispatches_and_a_steady_frame_creates_nothing() {
    let gpu = fresh_gpu(false);
    let (mut builder, mut tree) = (TreeBuilder::new(&gpu).unwrap(), Tree::new(&gpu).unwrap());
    let boxes = Buffer::<Aabb>::new(&gpu, "boxes", 40_000).unwrap();
    let groups = Buffer::new(&gpu, "groups", 40_000).unwrap();
    for (count, dispatches) in [(4096, 1), (40_000, 2)] {
        let mut frame = || {
            gpu.submit(|batch| {
                builder.build(batch, &mut tree, &boxes, count, Groups::new(&groups, 50))?;
                builder.refit(batch, &tree, &boxes)
            })
            .unwrap();
            gpu.idle().block_on().unwrap();
            gpu.statistics().objects_created
        };
        let created = [(); 5].map(|()| frame());
        assert_eq!(created[2], created[4]);

        let timed = gpu.submit(|batch| {
            batch.time(Split::Kernels, |batch| builder.refit(batch, &tree, &boxes))
        });
        assert_eq!(timed.unwrap().wait().block_on().unwrap().spans().len(), dispatches);
    }
}
