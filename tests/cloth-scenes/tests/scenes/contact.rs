//! Cloth passes through nothing, in any frame.

use cloth::Collider;
use cloth::glam::{Affine3A, Vec3};
use cloth_scenes::{
    COTTON, FRAME, Kind, Scene, carried, carried_to, crossing_edges, dropped_on, layers, pile,
    table, tube, twist,
};
use mesh_files::Model;
use pollster::block_on;
use test_support::{data, data_test, gpu};

use crate::{assert_taut, cases, is_software};

const KINDS: [Kind; 2] = [Kind::Sheet, Kind::Mesh];

/// Sheets only on a software adapter, for scenes that take it minutes.
fn affordable_kinds() -> &'static [Kind] {
    if is_software() { &KINDS[..1] } else { &KINDS }
}

#[track_caller]
fn assert_no_overflows(scene: &Scene) {
    assert_eq!(block_on(scene.cloth.overflows().read(..)).unwrap(), [0]);
}

/// Runs some frames. After each, the cloth has crossed neither itself nor the `obstacle`, which is
/// then at `place`. Returns the mean height in each frame.
#[track_caller]
fn assert_no_crossings(
    scene: &mut Scene,
    frames: u32,
    obstacle: (&[Vec3], &[u32]),
    place: impl Fn(u32) -> Vec3,
) -> Vec<f32> {
    let mut heights = Vec::new();
    for frame in 1..=frames {
        let points: Vec<_> = scene.run(1).unwrap().iter().map(|at| at - place(frame)).collect();
        let cloth = (&points[..], scene.cloth.topology().indices());
        let crossings = [(cloth, cloth), (cloth, obstacle), (obstacle, cloth)];
        let crossings = crossings.map(|(edges, triangles)| crossing_edges(edges, triangles).len());
        assert_eq!(crossings, [0; 3], "frame {frame} of {} vertices", points.len());
        heights.push(points.iter().map(|point| point.y).sum::<f32>() / points.len() as f32);
    }
    assert_no_overflows(scene);
    heights
}

/// Compares the fall from the first of some `heights` to the last with that of free, damped cloth.
#[track_caller]
fn assert_falls_freely(heights: &[f32]) {
    let rate = COTTON.damping;
    let fallen = |frames: usize| {
        let time = frames as f32 * FRAME;
        9.81 / rate * (time + (-rate * time).exp_m1() / rate)
    };
    let ratio = (heights[0] - heights[heights.len() - 1]) / (fallen(heights.len()) - fallen(1));
    assert!((ratio - 1.0).abs() <= 0.02, "it fell {ratio} times as far as it should");
}

#[test]
fn a_pile_crosses_nothing_and_comes_to_rest() {
    for case @ (kind, side) in cases(affordable_kinds(), &[32], &[64, 224]) {
        let mut scene = pile(&gpu(), kind, side).unwrap();
        let seen = scene.watch(240).unwrap();
        println!("{case:?}: {} m/s", seen.final_speed);
        assert_eq!(seen.crossings, 0, "{case:?}");
        assert_taut(&seen.strain, case);
        assert!(seen.final_speed < 0.01, "{case:?}: {} m/s", seen.final_speed);
        assert_no_overflows(&scene);
    }
}

#[test]
fn a_twist_crosses_nothing() {
    for case @ (kind, rows) in cases(&KINDS, &[32], &[64, 224]) {
        let mut scene = twist(&gpu(), kind, rows).unwrap();
        let seen = scene.watch(180).unwrap();
        assert_eq!(seen.crossings, 0, "{case:?}");
        if case == (Kind::Sheet, 32) {
            // Its percentile is of ten samples, and varies by a point from one driver to another.
            assert!(
                seen.strain.mean() <= 0.5 && seen.strain.percentile() <= 7.5,
                "{}",
                seen.strain
            );
        } else {
            assert_taut(&seen.strain, case);
        }
        assert_no_overflows(&scene);
    }
}

#[test]
fn a_coarse_sheet_stays_on_a_table_and_on_a_thin_rod() {
    let prism = |around, radius, half: f32, place: Affine3A| {
        let rings = [(half, 0.0), (half, radius), (-half, radius), (-half, 0.0)];
        let (points, indices) = tube(around, &rings.map(Into::into));
        (points.iter().map(|&point| place.transform_point3(point)).collect::<Vec<_>>(), indices)
    };
    let quarter = std::f32::consts::FRAC_PI_2;
    let centre = Affine3A::from_translation(Vec3::Y * -0.25);
    let cube =
        prism(4, 0.25 * 2_f32.sqrt(), 0.25, centre * Affine3A::from_rotation_y(quarter / 2.0));
    let rod = prism(12, 0.005, 1.0, Affine3A::from_rotation_z(quarter));
    let shapes = [
        (
            Collider::cuboid(
                centre.translation.into(),
                cloth::glam::Quat::IDENTITY,
                Vec3::splat(0.25),
            ),
            cube,
        ),
        (Collider::capsule(-Vec3::X, Vec3::X, 0.005), rod),
    ];
    for kind in KINDS {
        for (collider, (points, indices)) in &shapes {
            let mut scene = table(&gpu(), kind, &[*collider]).unwrap();
            let heights = assert_no_crossings(&mut scene, 90, (points, indices), |_| Vec3::ZERO);
            assert_falls_freely(&heights[..12]);
            assert!(heights[89] > -0.35, "{kind:?} has slipped off {collider:?}");
        }
    }
}

#[data_test]
fn a_sheet_that_is_dropped_on_the_bunny_crosses_nothing() {
    let bunny = Model::open(data("meshes/stanford-bunny.obj")).unwrap().mesh;
    let bunny = (&bunny.positions[..], &bunny.indices[..]);
    for (kind, side) in cases(&[Kind::Sheet], &[24], &[64, 128]) {
        let mut scene = dropped_on(&gpu(), kind, side, bunny).unwrap();
        assert_falls_freely(&assert_no_crossings(&mut scene, 40, bunny, |_| Vec3::ZERO)[..7]);
    }
}

#[test]
fn a_skirt_is_carried_at_ten_metres_a_second() {
    for (_, around) in cases(&[Kind::Mesh], &[24], &[48, 96]) {
        let (mut scene, (points, indices)) = carried(&gpu(), around).unwrap();
        let heights = assert_no_crossings(&mut scene, 150, (&points, &indices), carried_to);
        // At a steady speed it hangs again, with its middle 0.2 m down.
        assert!(heights[149] < -0.15, "{around}: {} m", heights[149]);
    }
}

#[test]
fn four_layers_are_as_high_as_four_thicknesses() {
    for case @ (kind, side) in cases(affordable_kinds(), &[16], &[128]) {
        for thickness in [0.001, 0.004] {
            let mut scene = layers(&gpu(), kind, side, thickness).unwrap();
            let seen = scene.watch(30).unwrap();
            let top = &seen.positions[seen.positions.len() * 3 / 4..];
            let mut heights: Vec<_> = top.iter().map(|point| point.y).collect();
            heights.sort_by(f32::total_cmp);
            let layers = heights[heights.len() / 2] / thickness;
            println!("{case:?}, {thickness} m: {layers} thicknesses");
            assert_eq!(seen.crossings, 0, "{case:?}");
            assert!((3.0..=5.0).contains(&layers), "{case:?}: {layers} times {thickness} m");
        }
    }
}
