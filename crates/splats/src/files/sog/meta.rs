//! The `meta.json` of a SOG.

use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::image::Encoded;
use crate::Antialiasing;
use crate::files::decode::USUAL_DILATION;
use crate::files::{FileError, Result};

#[derive(Deserialize)]
pub(super) struct Meta {
    #[serde(default = "first_version")]
    pub(super) version: u32,
    count: Option<u64>,
    model: Option<String>,
    antialias: Option<bool>,
    pub(super) means: Attribute,
    quats: Attribute,
    pub(super) scales: Attribute,
    pub(super) sh0: Attribute,
    #[serde(rename = "shN")]
    pub(super) sh_n: Option<Attribute>,
}

fn first_version() -> u32 {
    1
}

impl Meta {
    /// The index of the SH palette among the images. The labels follow it.
    pub(super) const PALETTE: usize = 5;

    pub(super) fn open_images(
        &self,
        mut fetch: impl FnMut(&str) -> Result<Vec<u8>>,
    ) -> Result<Vec<Encoded>> {
        self.image_names()?.into_iter().map(|name| Encoded::new(name, fetch(name)?)).collect()
    }

    /// The low and high bytes of the centres, the rotations, scales and colours, and any SH.
    pub(super) fn image_names(&self) -> Result<Vec<&str>> {
        if !(1..=3).contains(&self.version) {
            let message = format!("SOG version {} is not one of 1 to 3", self.version);
            return Err(FileError::unsupported(message));
        }
        let required = [
            ("means", &self.means, 2),
            ("quats", &self.quats, 1),
            ("scales", &self.scales, 1),
            ("sh0", &self.sh0, 1),
        ];
        let optional = self.sh_n.as_ref().map(|sh_n| ("shN", sh_n, 2));
        let mut images = Vec::new();
        for (key, attribute, count) in required.into_iter().chain(optional) {
            let missing = || FileError::invalid(format_args!("`{key}.files` needs {count} names"));
            images.extend(
                attribute.files.get(..count).ok_or_else(missing)?.iter().map(String::as_str),
            );
        }
        Ok(images)
    }

    pub(super) fn count(&self) -> Result<u64> {
        let count = self.count.or(self.means.shape.first().copied());
        count.ok_or_else(|| FileError::invalid("meta.json has neither `count` nor `means.shape`"))
    }

    pub(super) fn is_flat(&self) -> bool {
        self.model.as_deref() == Some("2dgs")
    }

    pub(super) fn antialiasing(&self) -> Antialiasing {
        if self.model.as_deref() == Some("antialiased") || self.antialias == Some(true) {
            return Antialiasing::On { dilation: USUAL_DILATION };
        }
        Antialiasing::Off
    }
}

#[derive(Deserialize)]
pub(super) struct Attribute {
    files: Vec<String>,
    #[serde(default)]
    shape: Vec<u64>,
    mins: Option<Bound>,
    maxs: Option<Bound>,
    /// JavaScript writes an infinite or NaN entry as `null`.
    codebook: Option<Vec<Option<f32>>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Bound {
    Shared(f64),
    PerChannel(Vec<f64>),
}

impl Attribute {
    fn ends(&self, key: &str, channel: usize) -> Result<[f64; 2]> {
        let end = |bound: &Option<Bound>| match bound.as_ref()? {
            Bound::Shared(value) => Some(*value),
            Bound::PerChannel(values) => values.get(channel).copied(),
        };
        end(&self.mins).zip(end(&self.maxs)).map(Into::into).ok_or_else(|| {
            FileError::invalid(format_args!(
                "`{key}` lacks `mins` and `maxs` for channel {channel}"
            ))
        })
    }

    pub(super) fn range(&self, key: &str) -> Result<[DVec3; 2]> {
        let [x, y, z] = [self.ends(key, 0)?, self.ends(key, 1)?, self.ends(key, 2)?];
        Ok([0, 1].map(|end| DVec3::new(x[end], y[end], z[end])))
    }

    /// What each byte means in a channel. Bytes that a codebook lacks mean NaN.
    pub(super) fn channel(&self, key: &str, channel: usize) -> Result<[f32; 256]> {
        if let Some(codebook) = &self.codebook {
            return Ok(std::array::from_fn(|byte| {
                codebook.get(byte).copied().flatten().unwrap_or(f32::NAN)
            }));
        }
        let [min, max] = self.ends(key, channel)?;
        #[expect(clippy::cast_possible_truncation, reason = "scenes are f32")]
        Ok(std::array::from_fn(|byte| (min + (max - min) * byte as f64 / 255.0) as f32))
    }

    pub(super) fn values(&self, key: &str) -> Result<Values> {
        Ok(Values([self.channel(key, 0)?, self.channel(key, 1)?, self.channel(key, 2)?]))
    }
}

/// What each byte means in red, green and blue.
pub(super) struct Values([[f32; 256]; 3]);

impl Values {
    pub(super) fn map(self, function: impl Fn(f32) -> f32) -> Self {
        Self(self.0.map(|channel| channel.map(&function)))
    }

    pub(super) fn get(&self, pixel: [u8; 4]) -> Vec3 {
        let value = |channel: usize| self.0[channel][usize::from(pixel[channel])];
        Vec3::new(value(0), value(1), value(2))
    }
}
