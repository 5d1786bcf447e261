//! A primitive's entry for `KHR_gaussian_splatting`.

use serde::Deserialize;

use crate::Warning;

pub(super) const SPLATTING: &str = "KHR_gaussian_splatting";

/// The extension with which drafts embed a whole SPZ file.
pub(super) const SPZ: &str = "KHR_gaussian_splatting_compression_spz_2";

pub(super) const ELLIPSE: &str = "ellipse";
pub(super) const SRGB: &str = "srgb_rec709_display";
const LINEAR: &str = "lin_rec709_display";
pub(super) const BY_DISTANCE: &str = "cameraDistance";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Splatting {
    pub(super) kernel: Option<String>,
    color_space: Option<String>,
    projection: Option<String>,
    sorting_method: Option<String>,
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
struct Extensions {
    #[serde(rename = "KHR_gaussian_splatting_compression_spz_2")]
    spz: Option<Embedded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Embedded {
    buffer_view: usize,
}

impl Splatting {
    pub(super) fn is_linear(&self) -> bool {
        self.color_space.as_deref() == Some(LINEAR)
    }

    pub(super) fn sorts_by_distance(&self) -> bool {
        self.sorting_method.as_deref() == Some(BY_DISTANCE)
    }

    /// A warning for each setting that renderers will not follow exactly.
    pub(super) fn warnings(&self) -> impl Iterator<Item = Warning> {
        let settings = [
            ("colorSpace", &self.color_space, &[SRGB, LINEAR][..]),
            ("projection", &self.projection, &["perspective"]),
            ("sortingMethod", &self.sorting_method, &[BY_DISTANCE]),
        ];
        let unknown = settings.into_iter().filter_map(|(name, value, known)| {
            (!known.contains(&value.as_deref()?)).then_some(Warning::UnknownSetting(name))
        });
        self.is_linear().then_some(Warning::LinearColor).into_iter().chain(unknown)
    }

    /// The buffer view that holds an SPZ file, if there is one.
    pub(super) fn spz_view(&self) -> Option<usize> {
        self.extensions.spz.as_ref().map(|spz| spz.buffer_view)
    }
}
