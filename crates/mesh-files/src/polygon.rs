//! Cutting a polygon into triangles by clipping ears (Meisters, "Polygons have ears", 1975).

use std::collections::VecDeque;

use glam::{DVec2, DVec3};

/// The most corners in a polygon. Ear clipping takes quadratic time in the worst case.
pub(crate) const MAX_CORNERS: usize = 1 << 15;

/// A corner whose turn has a smaller sine than this is treated as straight. Clipping it would give
/// a sliver whose normal is rounding noise.
const MIN_TURN_SINE: f64 = 1e-4;

/// Appends `points.len() - 2` triangles, as indices into `points`, with the polygon's winding.
///
/// The polygon may be concave or non-planar, and may have holes joined to its outline by bridges.
/// One that crosses itself still gives that many triangles, but they may overlap.
pub(crate) fn triangulate(points: &[DVec3], triangles: &mut Vec<[usize; 3]>) {
    if points.len() == 3 {
        return triangles.push([0, 1, 2]);
    }
    let flat = project_to_plane(points);
    let mut outline: Vec<usize> = (0..flat.len()).collect();
    let corner = |at: usize| [at, at + 1, at + 2].map(|at| flat[at % flat.len()]);
    if !(0..flat.len()).all(|at| turns_left(corner(at), MIN_TURN_SINE)) {
        // Each threshold gets two passes, since where an outline touches itself, clipping one ear
        // can unblock a distant one. The last two accept slivers.
        for min_sine in [MIN_TURN_SINE, MIN_TURN_SINE, 0.0, 0.0] {
            outline = clip_ears(&flat, &outline, min_sine, triangles);
        }
    }
    // A fan covers what is left: a convex polygon, a last triangle, or an outline with no ears.
    triangles.extend(outline[1..].windows(2).map(|pair| [outline[0], pair[0], pair[1]]));
}

/// The points in the polygon's mean plane, where they run counter-clockwise.
fn project_to_plane(points: &[DVec3]) -> Vec<DVec2> {
    let origin = points[0];
    let area: DVec3 = points.windows(2).map(|p| (p[0] - origin).cross(p[1] - origin)).sum();
    let normal = area.normalize_or(DVec3::Z);
    let x = normal.any_orthonormal_vector();
    let y = normal.cross(x);
    points
        .iter()
        .map(|&point| DVec2::new((point - origin).dot(x), (point - origin).dot(y)))
        .collect()
}

fn turns_left([a, b, c]: [DVec2; 3], min_sine: f64) -> bool {
    (b - a).perp_dot(c - b) > min_sine * (b - a).length() * (c - b).length()
}

/// Clips ears from `outline` until one triangle or no ear is left, and returns the remaining
/// outline.
fn clip_ears(
    flat: &[DVec2],
    outline: &[usize],
    min_sine: f64,
    triangles: &mut Vec<[usize; 3]>,
) -> Vec<usize> {
    let count = outline.len();
    let point = |at: usize| flat[outline[at]];
    // A doubly linked list: each corner's previous and next, or `None` once it is clipped.
    let mut links: Vec<_> =
        (0..count).map(|at| Some([(at + count - 1) % count, (at + 1) % count])).collect();
    // If any corner lies inside a candidate ear, a reflex or straight one does, so only those are
    // tested. They are sorted by x to narrow the search.
    let mut reflex_corners: Vec<_> = (0..count)
        .filter(|&at| {
            !turns_left([at + count - 1, at, at + 1].map(|at| point(at % count)), min_sine)
        })
        .collect();
    reflex_corners.sort_by(|&a, &b| point(a).x.total_cmp(&point(b).x));

    let mut candidates: VecDeque<_> = (0..count).collect();
    let mut remaining = count;
    while remaining > 3
        && let Some(at) = candidates.pop_front()
    {
        let Some([before, after]) = links[at] else { continue };
        let ear @ [a, b, c] = [before, at, after].map(point);
        let is_ear = || {
            let margin = min_sine * a.distance(c);
            let (low, high) = (a.x.min(b.x).min(c.x) - margin, a.x.max(b.x).max(c.x) + margin);
            let first = reflex_corners.partition_point(|&reflex| point(reflex).x < low);
            !reflex_corners[first..]
                .iter()
                .take_while(|&&reflex| point(reflex).x <= high)
                .any(|&reflex| links[reflex].is_some() && blocks_ear(ear, point(reflex), min_sine))
        };
        let repeated = a == b;
        if repeated || (turns_left(ear, min_sine) && is_ear()) {
            triangles.push([before, at, after].map(|at| outline[at]));
            links[at] = None;
            links[before] = links[before].map(|[earlier, _]| [earlier, after]);
            links[after] = links[after].map(|[_, later]| [before, later]);
            candidates.extend([before, after]);
            remaining -= 1;
        }
    }
    outline.iter().zip(links).filter_map(|(&corner, link)| link.map(|_| corner)).collect()
}

/// Whether `point` is inside the ear or on the new edge from `c` to `a`. The two sides of a bridge
/// to a hole share their ends, so a duplicate of one of the ear's own corners does not count.
fn blocks_ear([a, b, c]: [DVec2; 3], point: DVec2, min_sine: f64) -> bool {
    (b - a).perp_dot(point - a) >= 0.0
        && (c - b).perp_dot(point - b) >= 0.0
        && !turns_left([a, c, point], min_sine)
        && ![a, b, c].contains(&point)
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use proptest::prelude::*;

    use super::*;

    /// Rotates `outline` into 3D, starts it at corner `start`, and asserts that its triangles all
    /// have its winding and add up to its area.
    fn assert_covers(outline: &[DVec2], start: usize) {
        let mut outline = outline.to_vec();
        let count = outline.len();
        outline.rotate_left(start % count);
        let turn = DQuat::from_scaled_axis(DVec3::new(0.3, 2.0, -1.0));
        let rounded = |point: &DVec2| (turn * point.extend(1.0)).as_vec3().as_dvec3();
        let mut triangles = Vec::new();
        triangulate(&outline.iter().map(rounded).collect::<Vec<_>>(), &mut triangles);

        assert_eq!(triangles.len(), count - 2);
        let area = |[a, b, c]: [DVec2; 3]| (b - a).perp_dot(c - a);
        let areas: Vec<_> = triangles.iter().map(|t| area(t.map(|at| outline[at]))).collect();
        assert!(areas.iter().all(|&area| area > 0.0), "{areas:?} for {outline:?}");
        let whole: f64 = (0..count).map(|at| outline[at].perp_dot(outline[(at + 1) % count])).sum();
        assert!((areas.iter().sum::<f64>() - whole).abs() < 1e-9 * whole);
    }

    #[test]
    fn straight_corners_and_holes_give_no_slivers() {
        let straight = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]];
        let frame =
            [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0], [1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
        for outline in [&straight[..], &frame, &[[0, 0], [2, 1], [4, 0], [2, 3]]] {
            let outline: Vec<_> = outline.iter().map(|p| DVec2::from(p.map(f64::from))).collect();
            (0..outline.len()).for_each(|start| assert_covers(&outline, start));
        }
    }

    proptest! {
        #[test]
        fn stars_are_covered(radii in prop::collection::vec(0.1..1.0, 4..60), start: usize) {
            let step = std::f64::consts::TAU / radii.len() as f64;
            let ray = |(at, radius): (usize, &f64)| DVec2::from_angle(at as f64 * step) * radius;
            assert_covers(&radii.iter().enumerate().map(ray).collect::<Vec<_>>(), start);
        }

        #[test]
        fn skylines_are_covered(heights in prop::collection::vec(1..5_u8, 1..20), start: usize) {
            let mut outline = vec![DVec2::ZERO, DVec2::new(heights.len() as f64, 0.0)];
            for (x, &height) in heights.iter().enumerate().rev() {
                outline.extend([x + 1, x].map(|x| DVec2::new(x as f64, height.into())));
            }
            outline.dedup();
            assert_covers(&outline, start);
        }
    }
}
