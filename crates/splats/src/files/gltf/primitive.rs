//! The splats of one glTF primitive.

use glam::{Vec3, Vec4Swizzles};
use mesh_files::gltf::{Accessor, Buffers, Document, Primitive};

use super::error::file_error;
use super::extension::{ELLIPSE, Splatting};
use crate::files::decode::{color_from_dc, unit_quat};
use crate::files::job::Job;
use crate::files::text::quote;
use crate::files::{FileError, Result};
use crate::{Scene, Splat};

/// A primitive that has been checked, and not yet decoded.
pub(super) struct Source<'a> {
    /// The number of elements in each attribute.
    count: usize,
    /// The elements to draw. Without indices, each is drawn once.
    indices: Option<Accessor<'a>>,
    sh_degree: u32,
    linear: bool,
    data: Data<'a>,
}

enum Data<'a> {
    Attributes(Box<Attributes<'a>>),
    /// Drafts of the extension hold a whole SPZ file.
    Spz(&'a [u8]),
}

struct Attributes<'a> {
    center: Accessor<'a>,
    rotation: Accessor<'a>,
    scale: Accessor<'a>,
    /// Band 0, or in drafts the base colour and opacity.
    color: Accessor<'a>,
    color_is_dc: bool,
    opacity: Option<Accessor<'a>>,
    sh: Vec<Accessor<'a>>,
}

impl<'a> Source<'a> {
    pub(super) fn new(
        primitive: &Primitive,
        splatting: &Splatting,
        document: &Document,
        buffers: &'a Buffers,
    ) -> Result<Self> {
        if let Some(kernel) = splatting.kernel.as_ref().filter(|&k| k != ELLIPSE) {
            return Err(FileError::unsupported(format_args!("its kernel is {}", quote(kernel))));
        }
        let indices = primitive.indices().map(|accessor| buffers.accessor(accessor, 1..=1));
        let indices = indices.transpose().map_err(|error| file_error(error).within("indices"))?;
        let required = |name: &str| {
            find(primitive, name)
                .ok_or_else(|| FileError::invalid(format_args!("its splats have no {name}")))
        };
        let count = document.count(required("POSITION")?).map_err(file_error)?;
        let has_band = |degree: &u32| find(primitive, &sh_name(*degree, 0)).is_some();
        let sh_degree = (1..=Scene::MAX_SH_DEGREE).take_while(has_band).last().unwrap_or(0);
        let source =
            |data| Ok(Self { count, indices, sh_degree, linear: splatting.is_linear(), data });
        if let Some(view) = splatting.spz_view() {
            return source(Data::Spz(buffers.view(view).map_err(file_error)?));
        }

        let values = |name: &str, least| {
            let values = buffers.accessor(required(name)?, least..=4);
            let values = values.map_err(|error| file_error(error).within(name))?;
            if values.count() != count {
                let message =
                    format!("{name} has {} elements, and POSITION {count}", values.count());
                return Err(FileError::invalid(message));
            }
            Ok(values)
        };
        let color_is_dc = has_band(&0) || find(primitive, "COLOR_0").is_none();
        let has_opacity = color_is_dc || find(primitive, "OPACITY").is_some();
        let sh_names = (1..=sh_degree).flat_map(|l| (0..=2 * l).map(move |n| sh_name(l, n)));
        source(Data::Attributes(Box::new(Attributes {
            center: values("POSITION", 3)?,
            rotation: values("ROTATION", 4)?,
            scale: values("SCALE", 3)?,
            color: values(&if color_is_dc { sh_name(0, 0) } else { "COLOR_0".to_owned() }, 3)?,
            color_is_dc,
            opacity: has_opacity.then(|| values("OPACITY", 1)).transpose()?,
            sh: sh_names.map(|name| values(&name, 3)).collect::<Result<_>>()?,
        })))
    }

    pub(super) fn count(&self) -> u64 {
        self.indices.as_ref().map_or(self.count, Accessor::count) as u64
    }

    pub(super) fn sh_degree(&self) -> u32 {
        self.sh_degree
    }

    pub(super) fn decode(&self, job: &mut Job) -> Result<Scene> {
        let mut scene = match &self.data {
            Data::Attributes(attributes) => {
                attributes.check_scales()?;
                self.build(job, self.sh_degree, |index, sh| attributes.decode(index, sh))?
            }
            Data::Spz(bytes) => {
                let all = self.decode_spz(bytes, job).map_err(|e| e.within("its SPZ data"))?;
                if self.indices.is_some() { self.select(&all, job)? } else { all }
            }
        };
        if self.linear {
            scene.edit_in_parallel(0..scene.len(), |_, splat, sh| {
                encode_srgb(splat, sh);
                true
            });
        }
        Ok(scene)
    }

    /// The scene of the elements that are drawn, each from `decode`.
    fn build(
        &self,
        job: &mut Job,
        sh_degree: u32,
        decode: impl Fn(usize, &mut [Vec3]) -> Splat + Sync,
    ) -> Result<Scene> {
        let Some(indices) = &self.indices else {
            return job.build(0.0..1.0, (self.count, sh_degree), decode);
        };
        let index = |at: usize| indices.index(at).filter(|&index| index < self.count);
        if let Some(at) = (0..indices.count()).find(|&at| index(at).is_none()) {
            let message =
                format!("index {at} is {}, and POSITION has {}", indices.get(at).x, self.count);
            return Err(FileError::invalid(message));
        }
        job.build(0.0..1.0, (indices.count(), sh_degree), |at, sh| {
            decode(index(at).unwrap_or(0), sh)
        })
    }

    /// The splats of an SPZ file that the indices name.
    fn select(&self, all: &Scene, job: &mut Job) -> Result<Scene> {
        if all.len() < self.count {
            return Err(FileError::invalid("its indexed SPZ data has infinite or NaN values"));
        }
        // Decoding the SPZ has already reported all of this primitive's progress.
        job.span.start = job.span.end;
        let mut scene = self.build(job, all.sh_degree(), |index, sh| {
            sh.copy_from_slice(all.sh(index));
            all.splats()[index]
        })?;
        scene.set_antialiasing(all.antialiasing());
        Ok(scene)
    }

    #[cfg(not(feature = "spz"))]
    fn decode_spz(&self, _: &[u8], _: &mut Job) -> Result<Scene> {
        Err(FileError::missing_feature("SPZ", "spz"))
    }

    #[cfg(feature = "spz")]
    fn decode_spz(&self, bytes: &[u8], job: &mut Job) -> Result<Scene> {
        let scene = crate::files::spz::read(&mut std::io::Cursor::new(bytes), job)?;
        // The size limit was checked against the accessor's count.
        if scene.len() > self.count || (scene.len() < self.count && scene.warnings().is_empty()) {
            let message = format!("it has {} splats, and POSITION {}", scene.len(), self.count);
            return Err(FileError::invalid(message));
        }
        Ok(scene)
    }
}

impl Attributes<'_> {
    /// Refuses scales that are mostly negative. Some drafts stored logarithms, which would be drawn
    /// as huge splats.
    fn check_scales(&self) -> Result<()> {
        let sample = self.scale.count().min(256);
        if 2 * (0..sample).filter(|&i| self.scale.get(i).min_element() < 0.0).count() > sample {
            return Err(FileError::unsupported(
                "SCALE is negative: it must be linear, not a logarithm",
            ));
        }
        Ok(())
    }

    fn decode(&self, index: usize, sh: &mut [Vec3]) -> Splat {
        for (coefficient, values) in sh.iter_mut().zip(&self.sh) {
            *coefficient = values.get(index).xyz();
        }
        let color = self.color.get(index);
        Splat {
            center: self.center.get(index).xyz(),
            scale: self.scale.get(index).xyz().abs(),
            rotation: unit_quat(self.rotation.get(index).into()),
            color: if self.color_is_dc { color_from_dc(color.xyz()) } else { color.xyz() },
            opacity: self.opacity.as_ref().map_or(color.w, |values| values.get(index).x),
        }
    }
}

/// An attribute under its name in the extension, in its drafts, or in core glTF.
fn find(primitive: &Primitive, name: &str) -> Option<usize> {
    let with_prefix = |prefix| primitive.attribute(&format!("{prefix}{name}"));
    ["KHR_gaussian_splatting:", "_", ""].into_iter().find_map(with_prefix)
}

pub(super) fn sh_name(degree: u32, coefficient: u32) -> String {
    format!("SH_DEGREE_{degree}_COEF_{coefficient}")
}

/// Converts from linear light to sRGB. The higher SH bands are offsets from the base colour, so
/// they are scaled by the transfer function's slope there.
fn encode_srgb(splat: &mut Splat, sh: &mut [Vec3]) {
    const STEP: f32 = 0.05;
    let encode = |color: Vec3| {
        color.map(|c| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 })
    };
    let base = splat.color.max(Vec3::ZERO);
    let slope = (encode(base + STEP) - encode(base)) / STEP;
    sh.iter_mut().for_each(|coefficient| *coefficient *= slope);
    splat.color = encode(base);
}
