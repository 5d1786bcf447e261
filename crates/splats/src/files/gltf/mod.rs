//! glTF with `KHR_gaussian_splatting`: every such primitive of the default scene, in one [`Scene`].

mod error;
mod extension;
mod primitive;
pub(super) mod write;

use std::io;

use glam::DAffine3;
use mesh_files::gltf::Document;

use self::error::file_error;
use self::extension::{SPLATTING, SPZ, Splatting};
use self::primitive::Source;
use super::decode::origin_near;
use super::job::{Input, Job, zeroed};
use super::{FileError, Result};
use crate::{Scene, SortBy, Warning};

/// The most primitives in a scene, each instance counted. Tiled scenes have thousands.
const MOST_PRIMITIVES: usize = 1 << 20;

pub(super) fn read(input: &mut dyn Input, job: &mut Job) -> Result<Scene> {
    let mut bytes = zeroed(job.limit.check("its contents", input.remaining()?)?)?;
    input.read_exact(&mut bytes)?;
    let document = Document::parse(&bytes).map_err(file_error)?;

    let primitives = document.primitives().map_err(file_error)?;
    if primitives.len() > MOST_PRIMITIVES {
        let message = format!("its scene has over {MOST_PRIMITIVES} primitives");
        return Err(FileError::unsupported(message));
    }
    let mut placed = Vec::new();
    for (primitive, transform) in primitives {
        let splatting = primitive.extension::<Splatting>(SPLATTING).map_err(file_error)?;
        placed.extend(splatting.map(|splatting| (primitive, splatting, transform)));
    }
    if placed.is_empty() {
        return Err(FileError::foreign(
            "this glTF is a mesh, not Gaussian splats: nothing in it uses KHR_gaussian_splatting",
        ));
    }
    document.check_extensions(&[SPLATTING, SPZ]).map_err(file_error)?;
    let fetch = |name: &str| match &mut job.companions {
        Some(fetch) => fetch(name),
        None => Err(io::Error::new(io::ErrorKind::NotFound, "it was not given with the file")),
    };
    let buffers = document.buffers(job.limit.0, fetch).map_err(file_error)?;
    let sources = || {
        placed
            .iter()
            .map(|(primitive, splatting, _)| Source::new(primitive, splatting, &document, &buffers))
    };
    let (mut count, mut sh_degree) = (0u64, 0);
    for source in sources() {
        let source = source?;
        count = count.saturating_add(source.count());
        sh_degree = sh_degree.max(source.sh_degree());
    }
    let count = job.check_size(count, sh_degree)?.max(1);

    let origin = origin_near(placed[0].2.translation);
    let (mut scene, mut done, mut dropped) = (Scene::default(), 0, 0);
    for (source, (.., transform)) in sources().zip(&placed) {
        let source = source?;
        let start = done as f32 / count as f32;
        done += source.count();
        job.span = start..done as f32 / count as f32;
        let mut part = source.decode(job)?;
        let transform = DAffine3::from_translation(-origin) * *transform;
        if transform != DAffine3::IDENTITY {
            part.transform(transform.as_affine3a());
            part.retain(|splat| splat.is_finite());
        }
        dropped += usize::try_from(source.count()).unwrap_or(usize::MAX).saturating_sub(part.len());
        if scene.is_empty() { scene = part } else { scene.append(&part) }
    }
    // An embedded SPZ is in glTF's axes, whatever it says.
    (job.span, job.stated_axes) = (0.0..1.0, None);
    scene.set_origin(origin);
    let splattings = || placed.iter().map(|(_, splatting, _)| splatting);
    if splattings().any(Splatting::sorts_by_distance) {
        scene.set_sort_by(SortBy::Distance);
    }
    // Replace the first primitive's count of dropped splats with the total.
    scene.warnings.retain(|warning| !matches!(warning, Warning::NonFinite(_)));
    scene.warnings.extend((dropped > 0).then_some(Warning::NonFinite(dropped)));
    splattings().flat_map(Splatting::warnings).for_each(|warning| scene.warn(warning));
    Ok(scene)
}
