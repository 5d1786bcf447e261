//! Reading glTF's animations.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;

use super::buffers::Buffers;
use super::json::{self, item};
use super::scene::Scene;
use crate::error::{Result, bail, ensure};
use crate::rig::{Animation, Channel, Interpolation, Target};
use crate::text::quoted;

/// The extension that gives a channel's target as a JSON pointer.
pub(super) const POINTER: &str = "KHR_animation_pointer";

/// The most numbers in the keys of all a file's animations: 1 GiB of them.
const MAX_NUMBERS: usize = 1 << 28;

#[derive(Deserialize)]
struct StoredAnimation {
    #[serde(default)]
    name: Value,
    channels: Vec<StoredChannel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct StoredChannel {
    sampler: usize,
    target: StoredTarget,
}

#[derive(Deserialize)]
struct StoredTarget {
    node: Option<usize>,
    path: String,
    #[serde(default)]
    extensions: Value,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

/// Reads every animation. The mesh is usable without them, so a damaged one is skipped with a
/// warning.
///
/// `morph_weights` maps each rig node that has morph targets to its range of the rig's morph
/// weights.
pub(super) fn read_all(
    scene: &Scene<'_>,
    buffers: &Buffers<'_>,
    morph_weights: &HashMap<usize, Range<usize>>,
    warnings: &mut Vec<String>,
) -> Vec<Animation> {
    let mut reader = Reader { scene, buffers, morph_weights, numbers_read: 0 };
    let mut animations = Vec::new();
    for (index, stored) in buffers.root.animations.iter().enumerate() {
        match reader.animation(stored) {
            Ok(animation) => animations.push(animation),
            Err(error) => warnings.push(format!("skipped animation {index}: {error}")),
        }
    }
    animations
}

struct Reader<'a> {
    scene: &'a Scene<'a>,
    buffers: &'a Buffers<'a>,
    morph_weights: &'a HashMap<usize, Range<usize>>,
    /// The total over all animations so far, which [`MAX_NUMBERS`] limits.
    numbers_read: usize,
}

impl Reader<'_> {
    fn animation(&mut self, stored: &Value) -> Result<Animation> {
        let stored: StoredAnimation = json::parse(stored)?;
        let (mut channels, mut duration) = (Vec::new(), 0.0_f32);
        for channel in &stored.channels {
            let sampler = item(&stored.samplers, "sampler", channel.sampler)?;
            let times = self.read_numbers(sampler.input, 1)?;
            let Some(&last) = times.last() else { continue };
            ensure!(times.is_sorted(), Invalid, "the times in accessor {} fall", sampler.input);
            duration = duration.max(last);
            if let Some(target) = self.target(&channel.target)? {
                channels.push(self.channel(target, times, sampler)?);
            }
        }
        let name = stored.name.as_str().unwrap_or_default().to_owned();
        Ok(Animation { name, duration, channels })
    }

    /// The property that a channel animates, or `None` if it does not affect geometry, as with a
    /// colour.
    fn target(&self, stored: &StoredTarget) -> Result<Option<Target>> {
        let pointed = stored.extensions[POINTER]["pointer"].as_str().and_then(|pointer| {
            let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
            Some((node.parse().ok()?, path))
        });
        let Some((node, path)) = stored.node.map(|node| (node, &*stored.path)).or(pointed) else {
            return Ok(None);
        };
        let rig_node = self.scene.rig_node(node)?;
        Ok(match path {
            "translation" => Some(Target::Translation(rig_node)),
            "rotation" => Some(Target::Rotation(rig_node)),
            "scale" => Some(Target::Scale(rig_node)),
            "weights" => {
                let weights =
                    self.morph_weights.get(&rig_node).filter(|weights| !weights.is_empty());
                weights.cloned().map(Target::MorphWeights)
            }
            _ => None,
        })
    }

    fn channel(&mut self, target: Target, times: Vec<f32>, sampler: &Sampler) -> Result<Channel> {
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => bail!(Unsupported, "{} is not an interpolation", quoted(other)),
        };
        let is_scalar = matches!(target, Target::MorphWeights(_));
        let values =
            self.read_numbers(sampler.output, if is_scalar { 1 } else { target.width() })?;
        let needed = times.len().saturating_mul(interpolation.values_per_key() * target.width());
        ensure!(
            values.len() == needed,
            Invalid,
            "accessor {} has {} numbers, and its keys need {needed}",
            sampler.output,
            values.len()
        );
        Ok(Channel { target, interpolation, times, values })
    }

    /// The components of all an accessor's elements, of which each must have `width`.
    fn read_numbers(&mut self, index: usize, width: usize) -> Result<Vec<f32>> {
        let accessor = self.buffers.accessor_or_zeros(index, width..=width)?;
        let total = accessor.count().saturating_mul(width).saturating_add(self.numbers_read);
        ensure!(total <= MAX_NUMBERS, TooLarge, "keys are past the limit of {MAX_NUMBERS} numbers");
        self.numbers_read = total;
        let elements = (0..accessor.count()).map(|at| accessor.get(at).to_array());
        let numbers: Vec<_> =
            elements.flat_map(|element| element.into_iter().take(width)).collect();
        let finite = numbers.iter().all(|number| number.is_finite());
        ensure!(finite, Invalid, "accessor {index} has a number that is not finite");
        Ok(numbers)
    }
}
