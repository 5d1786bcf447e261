//! Packing splats on the CPU, as `splat.wgsl` does on the GPU.

use glam::{UVec3, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};
use half::f16;

use super::Band;
use crate::{Scene, Splat};

// These four are explained in `splat.wgsl`, and must equal the constants there.
const SCALE_STEPS: f32 = 1024.0;
const SCALE_BIAS: f32 = 40.0;
const ROTATION_STEPS: f32 = 23169.0;
const ROTATION_BIAS: f32 = 16384.0;

/// The name and the words of every column that `scene` has, up to band `degree`.
pub(crate) fn columns(scene: &Scene, degree: u32) -> Vec<(String, Vec<u32>)> {
    let (a, b): (Vec<_>, Vec<_>) = scene.splats().iter().map(texels).unzip();
    let mut columns = vec![
        ("splats.a".to_owned(), a.into_flattened()),
        ("splats.b".to_owned(), b.into_flattened()),
    ];
    for band in Band::up_to(degree) {
        for (channel, words) in band.channels() {
            let mut column = Vec::with_capacity(scene.len() * words.len());
            for index in 0..scene.len() {
                let sh = scene.sh(index).get(band.coefficients()).unwrap_or_default();
                let values: &[f32] = bytemuck::cast_slice(sh);
                let value =
                    |at: usize| values.get(at).copied().filter(|v| !v.is_nan()).unwrap_or(0.0);
                column
                    .extend(words.clone().map(|word| halves(value(2 * word), value(2 * word + 1))));
            }
            columns.push((format!("{}.{channel}", band.name()), column));
        }
    }
    columns
}

/// Two `f16` in one word, clamped so that neither becomes infinite.
fn halves(low: f32, high: f32) -> u32 {
    let half = |value: f32| {
        u32::from(f16::from_f32(value.clamp(f16::MIN.into(), f16::MAX.into())).to_bits())
    };
    half(low) | half(high) << 16
}

/// The two texels of a splat. One that is not finite comes out transparent.
fn texels(splat: &Splat) -> ([u32; 4], [u32; 4]) {
    if !splat.is_finite() {
        return Default::default();
    }
    let octaves = splat.scale.abs().map(f32::log2) + SCALE_BIAS;
    let scale =
        (octaves * SCALE_STEPS + 0.5).clamp(Vec3::ZERO, Vec3::splat(u16::MAX.into())).as_uvec3();

    let q = Vec4::from(splat.rotation).normalize_or(Vec4::W);
    let (index, largest, rest) = match q.abs().max_position() {
        0 => (0, q.x, q.yzw()),
        1 => (1, q.y, q.xzw()),
        2 => (2, q.z, q.xyw()),
        _ => (3, q.w, q.xyz()),
    };
    let steps = (rest * largest.signum() * ROTATION_STEPS + ROTATION_BIAS + 0.5).as_uvec3();
    let turn = steps * 2 + UVec3::new(0, index & 1, index >> 1);

    let codes = scale.xz().extend(turn.y) | UVec3::new(scale.y, turn.x, turn.z) << 16_u32;
    let [x, y, z] = splat.center.to_array().map(f32::to_bits);
    (
        [x, y, z, halves(splat.color.z, splat.opacity)],
        [halves(splat.color.x, splat.color.y), codes.x, codes.y, codes.z],
    )
}
