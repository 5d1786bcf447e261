//! Warnings for garments that the solver leaves visibly softer than their fabric.

use cloth::{Environment, Fabric};
use gpu_core::Result;

use super::{Scene, Subject};

/// The least share of its fabric's bending stiffness that a garment should get.
const LEAST_BENDING: f32 = 0.9;
/// The most extra strain, beyond its fabric's own, that a garment's weight should cause.
const MOST_STRETCH: f32 = 0.005;

/// A sentence for each garment of `scene` that falls short of the fabric in its controls.
pub(crate) fn shortfalls(scene: &mut Scene, subject: &Subject) -> Result<Vec<String>> {
    let (asked, mut sentences) = (scene.controls.fabric.fabric(), Vec::new());
    for (&id, piece) in scene.garments.iter().zip(&subject.pieces) {
        scene.cloth.garment_mut(id)?.set_fabric(asked)?;
        let shortfall = describe(asked, scene.cloth.effective_fabric(id)?, piece.length);
        sentences.extend(shortfall.map(|how| format!("{}: {how}", piece.name)));
    }
    Ok(sentences)
}

/// How a garment that hangs `length` metres falls short, if that matters.
fn describe(asked: Fabric, got: Fabric, length: f32) -> Option<String> {
    let bending = got.bending_stiffness / asked.bending_stiffness;
    let mean_tension = asked.density * Environment::default().gravity.length() * length / 2.0;
    let stretch = mean_tension * (got.stretch_compliance - asked.stretch_compliance);
    let bends = (bending < LEAST_BENDING).then(|| {
        format!("has {:.0}% of the fabric's bending stiffness", (100.0 * bending).floor())
    });
    let stretches = (stretch > MOST_STRETCH).then(|| {
        format!("stretches {:.2}% more than the fabric under its own weight", 100.0 * stretch)
    });
    let both: Vec<_> = bends.into_iter().chain(stretches).collect();
    (!both.is_empty()).then(|| format!("it {}", both.join(", and ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_shortfall_that_matters_is_described() {
        let asked = Fabric::COTTON;
        let bending = |share| asked.bending_stiffness(share * asked.bending_stiffness);
        assert_eq!(describe(asked, bending(0.91), 2.0), None);
        assert!(describe(asked, bending(0.885), 2.0).unwrap().contains("has 88% of"));
        // 2 m of cotton has a mean tension of 1.962 N/m.
        let looser = asked.stretch_compliance(asked.stretch_compliance + 0.003);
        assert_eq!(describe(asked, looser, 1.6), None);
        assert!(describe(asked, looser, 2.0).unwrap().contains("stretches 0.59% more"));
    }

    #[cfg(not(target_arch = "wasm32"))]
    #[test]
    fn the_curtain_is_cotton_at_every_default_resolution() {
        for resolution in [52, 256, 708] {
            let gpu = test_support::gpu();
            let subject =
                crate::scenes::cloth::SceneKind::Curtain.subject(&gpu, resolution).unwrap();
            let mut scene = Scene::new(&gpu, crate::canvas::TARGET, &subject).unwrap();
            assert_eq!(shortfalls(&mut scene, &subject).unwrap(), [""; 0], "at {resolution}");
        }
    }
}
