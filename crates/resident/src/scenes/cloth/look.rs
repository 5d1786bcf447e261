//! The colours and finishes of the cloth scene.

use glam::Vec3;

use super::Preset;
use crate::scenes::studio::{Dye, Finish};

/// The garments take these in turn. Each has another colour inside, so that a fold that turns over shows.
pub(super) const DYES: [Dye; 5] = [
    dye([0.24, 0.48, 0.86], [0.93, 0.55, 0.36]),
    dye([0.8, 0.17, 0.22], [0.95, 0.72, 0.36]),
    dye([0.2, 0.64, 0.5], [0.8, 0.88, 0.5]),
    dye([0.62, 0.42, 0.84], [0.95, 0.65, 0.78]),
    dye([0.92, 0.72, 0.24], [0.4, 0.72, 0.72]),
];
pub(super) const TRIM: Vec3 = Vec3::new(0.96, 0.87, 0.66);

/// The material of bodies and the sphere.
pub(super) const PORCELAIN: (Dye, Finish) = (
    dye([0.82, 0.82, 0.84], [0.7, 0.6, 0.55]),
    Finish { gloss: 0.3, roughness: [0.22; 2], sheen: 0.15 },
);
/// The material of the curtain's rail.
pub(super) const BRASS: (Dye, Finish) = (
    dye([0.62, 0.48, 0.26], [0.62, 0.48, 0.26]),
    Finish { gloss: 1.2, roughness: [0.4; 2], sheen: 0.3 },
);

const fn dye(front: [f32; 3], back: [f32; 3]) -> Dye {
    Dye { front: Vec3::from_array(front), back: Vec3::from_array(back), trim: None }
}

pub(super) fn finish(fabric: Preset) -> Finish {
    let (gloss, roughness, sheen) = match fabric {
        Preset::Cotton => (0.1, [0.7, 0.45], 0.45),
        Preset::Silk => (0.85, [0.7, 0.2], 0.3),
        Preset::Denim => (0.03, [0.8, 0.6], 0.25),
        Preset::Leather => (0.45, [0.28, 0.28], 0.1),
        Preset::Jersey => (0.02, [0.8, 0.8], 0.9),
    };
    Finish { gloss, roughness, sheen }
}
