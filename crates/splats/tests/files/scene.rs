//! Scenes in main memory.

use splats::glam::{Affine3A, Mat3, Quat, Vec3, vec3};
use splats::{Axes, Scene, Splat};
use test_support::assert_error;

use crate::make;

#[test]
fn coefficients_must_match_the_splats() {
    let splats = || make::scene(2, 0).splats().to_vec();
    assert_error(Scene::with_sh(splats(), 1, vec![Vec3::ZERO; 5]), &["need 6", "not 5"]);
    assert_error(Scene::with_sh(splats(), 5, Vec::new()), &["degree 5"]);
}

#[test]
fn axes_parse_and_stand_upright() {
    assert_eq!(Axes::RDF.to_y_up(), Mat3::from_diagonal(vec3(1.0, -1.0, -1.0)));
    assert_eq!(Axes::RDF.to(Axes::RFU) * vec3(1.0, 2.0, 3.0), vec3(1.0, 3.0, -2.0));
    assert_eq!("luf".parse::<Axes>().unwrap().to_string(), "LUF");
    assert_eq!("RUF".parse::<Axes>().unwrap().to_y_up().determinant(), -1.0);
    for text in ["RLU", "RU", "XYZ", "RUBB"] {
        assert_error(text.parse::<Axes>(), &[text]);
    }
}

#[test]
fn bounds_leave_out_strays_but_not_a_few_splats() {
    let round = |center| Splat::round(center, 0.5, Vec3::ONE);
    let lone = Scene::new(vec![round(Vec3::X)]).bounds().unwrap();
    assert_eq!((lone.center(), lone.max), (Vec3::X, vec3(1.5, 0.5, 0.5)));
    assert_eq!(Scene::default().bounds(), None);

    let mut scene = make::scene(100_000, 0);
    scene.splats_mut()[..500].fill(round(Vec3::splat(1e6)));
    let bounds = scene.bounds().unwrap();
    assert!(
        bounds.max.abs_diff_eq(Vec3::splat(5.0), 0.5) && bounds.center().length() < 0.3,
        "{bounds:?}"
    );
}

#[test]
fn appending_pads_the_lower_degree() {
    let (low, high) = (make::scene(2, 1), make::scene(3, 2));
    let mut scene = low.clone();
    scene.append(&high);
    scene.append(&low);
    let padded = [low.sh(1), &[Vec3::ZERO; 5]].concat();
    assert_eq!(
        (scene.len(), scene.sh(1), scene.sh(4), scene.sh(6)),
        (7, &*padded, high.sh(2), &*padded)
    );
}

/// The view-dependent colour of bands 1 to 4, from the recurrence of the Legendre polynomials.
fn sh_color(sh: &[Vec3], direction: Vec3) -> Vec3 {
    fn legendre(l: i32, m: i32, z: f32) -> f32 {
        let factor = |n: i32| n as f32;
        match l - m {
            ..0 => 0.0,
            0 => (0..m).map(|i| -factor(2 * i + 1) * (1.0 - z * z).sqrt()).product(),
            _ => {
                (factor(2 * l - 1) * z * legendre(l - 1, m, z)
                    - factor(l + m - 1) * legendre(l - 2, m, z))
                    / factor(l - m)
            }
        }
    }
    let azimuth = direction.y.atan2(direction.x);
    let basis = (1..=4).flat_map(|l| (-l..=l).map(move |m| (l, m))).map(|(l, m): (i32, i32)| {
        let ratio: f32 = (l - m.abs() + 1..=l + m.abs()).map(|n| n as f32).product();
        let norm = ((2 * l + 1) as f32 / ratio * if m == 0 { 1.0 } else { 2.0 }).sqrt();
        let (sin, cos) = (m.abs() as f32 * azimuth).sin_cos();
        norm * legendre(l, m.abs(), direction.z) * if m < 0 { sin } else { cos }
    });
    sh.iter().zip(basis).map(|(coefficient, basis)| *coefficient * basis).sum()
}

#[test]
fn a_transform_moves_shapes_and_turns_view_dependent_colour() {
    let mut scene = make::scene(50, 4);
    scene.splats_mut()[0].scale.y = 0.0;
    scene.splats_mut()[1].scale = Vec3::ZERO;
    let turn = Mat3::from_quat(Quat::from_scaled_axis(vec3(0.4, -1.1, 0.7)));
    let sheared = Mat3::from_cols(vec3(2.0, 0.5, 0.0), vec3(0.5, 1.0, 0.2), vec3(0.0, 0.2, 3.0));
    for (turn, stretch) in [(turn, Mat3::IDENTITY * 3.0), (-turn, Mat3::IDENTITY), (turn, sheared)]
    {
        let (linear, mut moved) = (turn * stretch, scene.clone());
        moved.transform(Affine3A::from_mat3_translation(linear, Vec3::Y));
        for (index, (before, after)) in scene.splats().iter().zip(moved.splats()).enumerate() {
            assert!(after.center.abs_diff_eq(linear * before.center + Vec3::Y, 1e-5));
            let covariance = linear * before.covariance() * linear.transpose();
            assert!(after.covariance().abs_diff_eq(covariance, 1e-5), "{before:?} to {after:?}");
            let direction = before.center.normalize();
            let color = sh_color(moved.sh(index), turn * direction);
            assert!(color.abs_diff_eq(sh_color(scene.sh(index), direction), 2e-3));
        }
    }
}
