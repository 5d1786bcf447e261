//! The exact tests against searches in double precision, and the boxes of triangles.

use gpu_spatial::gpu_core::glam::{DVec3, Vec3, Vec4, Vec4Swizzles};
use gpu_spatial::gpu_core::{Kernel, Shader};
use gpu_spatial::{Aabb, Positions, TriangleBoxes, geometry_functions};
use proptest::prelude::*;
use test_support::baseline_gpu;

use crate::{check, lattice, len, read, scattered, upload, zeroed};

/// Runs `body` on the points `p` of each case, and gives the two vectors that it returns.
fn evaluator<const N: usize>(body: &str) -> impl Fn(&[[Vec3; N]]) -> Vec<[Vec4; 2]> {
    let wgsl = format!(
        "fn evaluate(p: array<vec3f, {N}>) -> array<vec4f, 2> {{ {body} }}
        fn main(thread: Thread) {{
            if thread.index >= thread.count {{ return; }}
            var p: array<vec3f, {N}>;
            for (var i = 0u; i < {N}u; i++) {{ p[i] = points[{N}u * thread.index + i].xyz; }}
            results[thread.index] = evaluate(p);
        }}"
    );
    let shader = Shader::new("evaluate", wgsl).include(&geometry_functions());
    let shader = shader.read::<Vec4>("points").write::<[Vec4; 2]>("results");
    let kernel = Kernel::new(&baseline_gpu(), &shader).unwrap();
    move |cases| {
        let points: Vec<_> = cases.as_flattened().iter().map(|point| point.extend(0.0)).collect();
        let results = zeroed::<[Vec4; 2]>(len(cases));
        kernel.run(len(cases), &[("points", &upload(&points)), ("results", &results)]).unwrap();
        read(&results)
    }
}

/// Four points and their scale. They are often coincident, collinear or parallel, exactly or
/// nearly.
fn four_points() -> impl Strategy<Value = ([Vec3; 4], f32)> {
    let anywhere =
        || prop::array::uniform4([-1.0..1.0_f32, -1.0..1.0, -1.0..1.0].prop_map(Vec3::from));
    let coarse = prop_oneof![
        prop::array::uniform4(lattice(0..=1)),
        (prop::array::uniform4(-3..4_i16), lattice(-1..=1))
            .prop_map(|(steps, line)| steps.map(|step| line * f32::from(step))),
    ];
    let noise = prop::sample::select(&[0.0, 1e-7, 1e-5, 1e-3, 1.0][..]);
    let scale = prop::sample::select(&[1e-4, 1.0, 1e4][..]);
    (coarse, anywhere(), noise, scale).prop_map(
        |(coarse, anywhere, noise, scale): (_, _, f32, f32)| {
            (std::array::from_fn(|i| (coarse[i] + anywhere[i] * noise) * scale), scale)
        },
    )
}

/// The least value of a convex function between 0 and 1, by ternary search.
fn minimum(function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let third = (high - low) / 3.0;
        if function(low + third) < function(high - third) { high -= third } else { low += third }
    }
    function(low)
}

#[track_caller]
fn assert_close(found: f32, expected: f64, scale: f32) {
    let error = (f64::from(found) - expected).abs();
    assert!(error <= 4e-6 * f64::from(scale), "{found} is not {expected}");
}

#[test]
fn the_closest_point_of_a_triangle_is_on_it_and_none_is_closer() {
    let evaluate = evaluator(
        "let found = closest_on_triangle(p[0], p[1], p[2], p[3]);
        return array(vec4f(found.position, found.distance), vec4f(found.weights, 0.0));",
    );
    check(1500, four_points(), |(points, scale)| {
        let [found, weights] = evaluate(&[points])[0];
        let [point, a, b, c] = points.map(|point| point.as_dvec3());
        assert_close(
            found.w,
            minimum(|s| minimum(|t| a.lerp(b, s).lerp(c, t).distance(point))),
            scale,
        );
        assert_close(found.w, found.xyz().as_dvec3().distance(point), scale);
        assert!(weights.min_element() >= 0.0 && (weights.element_sum() - 1.0).abs() < 1e-6);
        let weights = weights.as_dvec4();
        let weighted = a * weights.x + b * weights.y + c * weights.z;
        assert_close(0.0, weighted.distance(found.xyz().as_dvec3()), scale);
    });
}

#[test]
fn the_closest_points_of_two_segments_are_on_them_and_none_are_closer() {
    let evaluate = evaluator(
        "let found = closest_on_segments(p[0], p[1], p[2], p[3]);
        let gap = distance(found.first, found.second);
        return array(vec4f(found.first, found.distance), vec4f(found.along, gap, 0.0));",
    );
    check(1500, four_points(), |(points, scale)| {
        let [found, along] = evaluate(&[points])[0];
        let [a, b, c, d] = points.map(|point| point.as_dvec3());
        assert_close(found.w, minimum(|s| minimum(|t| a.lerp(b, s).distance(c.lerp(d, t)))), scale);
        assert!((0.0..=1.0).contains(&along.x) && (0.0..=1.0).contains(&along.y));
        let (first, second) = (a.lerp(b, along.x.into()), c.lerp(d, along.y.into()));
        assert_close(found.w, first.distance(second), scale);
        assert_close(along.z, first.distance(second), scale);
        assert_close(0.0, first.distance(found.xyz().as_dvec3()), scale);
    });
}

const CAST: &str = "let found = ray_hits_triangle(p[0], p[1], p[2], p[3], p[4]);
    return array(vec4f(found.weights, found.distance), vec4f(f32(found.hit)));";

#[test]
fn rays_hit_where_they_meet_a_triangles_plane_inside_it() {
    let (evaluate, mut hits) = (evaluator(CAST), 0);
    check(1500, prop::array::uniform5(lattice(-3..=3)), |points| {
        let [found, hit] = evaluate(&[points])[0];
        let [origin, direction, a, b, c] = points.map(|point| point.as_dvec3());
        let normal = (b - a).cross(c - a);
        let along = (a - origin).dot(normal) / direction.dot(normal);
        let point = origin + along * direction;
        let area =
            |p: DVec3, q: DVec3| (p - point).cross(q - point).dot(normal) / normal.dot(normal);
        let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
        if !along.is_finite() {
            // The ray is parallel to the plane, or there is none.
            return assert_eq!(hit.x, 0.0);
        }
        // On the boundary rounding may go either way.
        let clearance = weights.min_element().min(along);
        assert!(clearance.abs() < 1e-9 || (hit.x == 1.0) == (clearance > 0.0));
        if hit.x == 1.0 {
            hits += 1;
            assert_close(found.w, along, 10.0);
            assert_close(0.0, found.xyz().as_dvec3().distance(weights), 10.0);
        }
    });
    assert!(hits > 30, "only {hits} rays hit");
}

#[test]
fn no_ray_slips_between_the_triangles_of_a_fan() {
    let mut cases = Vec::new();
    for ray in 0..3000 {
        let jitter = |salt: u32| scattered(8 * ray + salt, 1000) / 3001.0;
        let hub = jitter(0);
        let rim = [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y];
        let rim: [_; 4] = std::array::from_fn(|i| 2.0 * rim[i] + jitter(1 + len(&rim[..i])));
        let origin = Vec3::Z * 5.0 + 3.0 * jitter(5);
        let target = hub.lerp(rim[0], (ray % 10) as f32 / 11.0);
        cases.extend((0..4).map(|i| [origin, target - origin, hub, rim[i], rim[(i + 1) % 4]]));
    }
    for (ray, fan) in evaluator(CAST)(&cases).chunks(4).enumerate() {
        assert!(fan.iter().any(|[_, hit]| hit.x == 1.0), "ray {ray}");
    }
}

#[test]
fn triangle_boxes_follow_the_layout_and_are_empty_for_broken_triangles() {
    let points = [[0.0, 1.0, 2.0], [3.0, -1.0, 2.0], [1.0, 0.0, 5.0], [f32::NAN, 0.0, 0.0]];
    let vertices = upload(points.map(|[x, y, z]| [9.0, 9.0, x, y, z]).as_flattened());
    let positions = Positions::new(&vertices, 8, 20, 4).unwrap();
    let (indices, boxes) = (upload(&[0, 1, 2, 1, 1, 1, 0, 1, 3, 0, 1, 4]), zeroed::<Aabb>(4));
    let writer = TriangleBoxes::new(&baseline_gpu()).unwrap();
    baseline_gpu()
        .submit(|batch| writer.write(batch, &positions, &indices, &boxes, 4, 0.5))
        .unwrap();
    let boxes = read(&boxes);
    assert_eq!(boxes[0], Aabb::new(Vec3::new(-0.5, -1.5, 1.5), Vec3::new(3.5, 1.5, 5.5)));
    assert_eq!(boxes[1], Aabb::new(Vec3::new(2.5, -1.5, 1.5), Vec3::new(3.5, -0.5, 2.5)));
    assert!(boxes[2..].iter().all(|aabb| aabb.low.x > aabb.high.x));
}
