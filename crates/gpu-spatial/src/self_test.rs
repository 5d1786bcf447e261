//! This crate's kernels against known answers.

use gpu_core::glam::{UVec2, Vec2, Vec3, Vec4};
use gpu_core::self_test::{Check, expect_each, expect_equal, scrambled};
use gpu_core::{Buffer, Gpu, Kernel, Result, Shader};

use crate::{Grid, GridBuilder, Groups, Keep, PairFinder, Pairs, Positions};
use crate::{Tree, TreeBuilder, TreeSlot, TriangleBoxes, geometry_functions};

/// This crate's [self-test](gpu_core::self_test): a tree over triangles with its three searches, and
/// a grid of points, against searches by brute force.
pub const SELF_TEST: &[Check] =
    &[Check::new("tree", |gpu| Box::pin(tree(gpu))), Check::new("grid", |gpu| Box::pin(grid(gpu)))];

/// More than one workgroup can refit, so that both refit kernels run.
const TRIANGLES: u32 = 5003;
const QUERIES: u32 = 100;
const POINTS: u32 = 1000;

/// From a point above triangle `i`: the nearest of the odd triangles, the first hit of a ray straight
/// down, and the distance from a line there to an edge.
const SEARCH: &str = "
    fn main(thread: Thread) {
        if thread.index >= thread.count { return; }
        let point = corners[3u * thread.index].xyz + vec3f(0.25, 0.25, 0.5);
        var near = tree_nearest(point, 100.0);
        tree_only_groups(&near, 1u, 2u);
        while tree_next(&near) {
            let at = 3u * near.item;
            let found = closest_on_triangle(point, corners[at].xyz, corners[at + 1u].xyz, corners[at + 2u].xyz);
            near.reach = min(near.reach, found.distance);
        }
        let down = vec3f(0.0, 0.0, -1.0);
        var ray = tree_along_ray(point, down, 100.0);
        while tree_next(&ray) {
            let at = 3u * ray.item;
            let found = ray_hits_triangle(point, down, corners[at].xyz, corners[at + 1u].xyz, corners[at + 2u].xyz);
            if found.hit { ray.reach = min(ray.reach, found.distance); }
        }
        let edge = closest_on_segments(point, point + down, corners[3u * thread.index].xyz, corners[3u * thread.index + 1u].xyz);
        results[thread.index] = vec4f(near.reach, ray.reach, edge.distance, 0.0);
    }";

/// Points with integer coordinates from 0 to 15, so that rounding cannot decide whether two are a
/// pair.
fn points(count: u32) -> Vec<Vec3> {
    let coordinate = |index| (scrambled(index) >> 28) as f32;
    (0..count).map(|index| Vec3::from([0, 1, 2].map(|axis| coordinate(3 * index + axis)))).collect()
}

/// Each triangle is half of a unit square in a plane of constant z, with its right angle at one of
/// the points.
async fn tree(gpu: &Gpu) -> Result<()> {
    let points = points(TRIANGLES);
    let corners = points.iter().flat_map(|&p| [p, p + Vec3::X, p + Vec3::Y].map(|p| p.extend(0.0)));
    let corners = Buffer::from_slice(gpu, "corners", &corners.collect::<Vec<_>>())?;
    let indices = Buffer::from_slice(gpu, "indices", &Vec::from_iter(0..3 * TRIANGLES))?;
    let groups = Buffer::from_slice(gpu, "groups", &Vec::from_iter((0..TRIANGLES).map(|i| i % 2)))?;
    let boxes = Buffer::new(gpu, "boxes", TRIANGLES)?;
    let results = Buffer::<Vec4>::new(gpu, "results", QUERIES)?;
    let shader =
        Shader::new("search", SEARCH).slot("tree", TreeSlot).include(&geometry_functions());
    let search = Kernel::new(gpu, &shader.read::<Vec4>("corners").write::<Vec4>("results"))?;
    let (mut builder, mut tree) = (TreeBuilder::new(gpu)?, Tree::new(gpu)?);
    let (mut finder, mut pairs) = (PairFinder::new(gpu)?, Pairs::new(gpu, 100 * QUERIES)?);
    let triangle_boxes = TriangleBoxes::new(gpu)?;
    gpu.submit(|batch| {
        let positions = Positions::new(&corners, 0, 16, 3 * TRIANGLES)?;
        triangle_boxes.write(batch, &positions, &indices, &boxes, TRIANGLES, 2.0)?;
        builder.build(batch, &mut tree, &boxes, TRIANGLES, Groups::new(&groups, 2))?;
        triangle_boxes.write(batch, &positions, &indices, &boxes, TRIANGLES, 0.0)?;
        builder.refit(batch, &tree, &boxes)?;
        finder.overlapping(batch, &mut pairs, &tree, &boxes, QUERIES, Keep::Others)?;
        search.dispatch(
            batch,
            QUERIES,
            &[("tree", &tree), ("corners", &corners), ("results", &results)],
        )
    })?;

    let touch = |gap: Vec3| gap.z == 0.0 && gap.abs().max_element() <= 1.0;
    expect_equal("the overlaps", &sorted(&pairs).await?, &pairs_where(&points, QUERIES, touch))?;
    let expected = Vec::from_iter(points[..QUERIES as usize].iter().map(|corner| {
        let point = corner + Vec3::new(0.25, 0.25, 0.5);
        let odd = points.iter().skip(1).step_by(2);
        let nearest = odd.map(|&other| distance_to_triangle(point - other)).fold(100.0, f32::min);
        Vec4::new(nearest, 0.5, 0.25, 0.0)
    }));
    expect_each("the searches", &results.read(..).await?, &expected, |a, b| a.abs_diff_eq(*b, 1e-4))
}

/// The distance from `point` to the triangle whose corners are the origin, (1, 0, 0) and (0, 1, 0).
fn distance_to_triangle(point: Vec3) -> f32 {
    let mut closest = point.truncate().max(Vec2::ZERO);
    if closest.element_sum() > 1.0 {
        closest.x = ((point.x - point.y + 1.0) / 2.0).clamp(0.0, 1.0);
        closest.y = 1.0 - closest.x;
    }
    point.distance(closest.extend(0.0))
}

async fn grid(gpu: &Gpu) -> Result<()> {
    let points = points(POINTS);
    let floats = Vec::from_iter(points.iter().flat_map(Vec3::to_array));
    let positions = Positions::new(&Buffer::from_slice(gpu, "points", &floats)?, 0, 12, POINTS)?;
    let (mut builder, mut grid) = (GridBuilder::new(gpu)?, Grid::new(gpu)?);
    let (mut finder, mut pairs) = (PairFinder::new(gpu)?, Pairs::new(gpu, 20 * POINTS)?);
    gpu.submit(|batch| {
        builder.build(batch, &mut grid, &positions, 1.5, Groups::NONE)?;
        finder.within(batch, &mut pairs, &grid, &positions, 1.5, Keep::Others)
    })?;
    let expected = pairs_where(&points, POINTS, |gap| gap.length() <= 1.5);
    expect_equal("the neighbours", &sorted(&pairs).await?, &expected)
}

async fn sorted(pairs: &Pairs) -> Result<Vec<UVec2>> {
    let mut pairs = pairs.read().await?;
    pairs.sort_by_key(UVec2::to_array);
    Ok(pairs)
}

fn pairs_where(points: &[Vec3], queries: u32, near: impl Fn(Vec3) -> bool) -> Vec<UVec2> {
    let mut pairs = Vec::new();
    for (query, &center) in (0..queries).zip(points) {
        let found = (0..).zip(points).filter(|&(item, &p)| item != query && near(p - center));
        pairs.extend(found.map(|(item, _)| UVec2::new(query, item)));
    }
    pairs
}
