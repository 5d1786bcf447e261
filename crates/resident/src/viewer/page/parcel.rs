//! Serialising scenes and meshes for workers, which share no memory. A *parcel* is one line of
//! JSON, followed by raw arrays.

use anyhow::{Context, Result};
use bytemuck::Pod;
use glam::{Quat, Vec3};
use mesh_files::{Mesh, Model};
use serde::{Deserialize, Serialize};
use splats::{Antialiasing, Scene, SortBy, Splat};

use crate::viewer::files::{Contents, Export, Opened, Source};

#[derive(Default, Serialize, Deserialize)]
struct Header {
    name: String,
    warnings: Vec<String>,
    /// Each mesh file's name, with its numbers of vertices and indices. A file with a rig has no
    /// arrays here: the receiver reads it again.
    meshes: Vec<(String, Option<[usize; 2]>)>,
    scene: Option<SceneHeader>,
}

#[derive(Serialize, Deserialize)]
struct SceneHeader {
    count: usize,
    degree: u32,
    axes: String,
    /// As bits, since JSON's numbers are not read back exactly.
    origin: [u64; 3],
    dilation: Option<f32>,
    sorts_by_distance: bool,
}

/// A [`Splat`] without its padding.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Record {
    center: Vec3,
    scale: Vec3,
    rotation: [f32; 4],
    color: Vec3,
    opacity: f32,
}

pub(super) fn pack_opened(Opened { name, contents, warnings }: &Opened) -> Vec<u8> {
    let mut header = Header { name: name.clone(), warnings: warnings.clone(), ..Header::default() };
    let models = match contents {
        Contents::Splats(scene) => return pack_scene(header, scene),
        Contents::Meshes(models) => models,
        Contents::Streamed(_) => unreachable!("the stage opens streamed scenes itself"),
    };
    let mut arrays = Vec::new();
    for (name, Model { mesh, rig, .. }) in models {
        header.meshes.push((
            name.clone(),
            rig.is_none().then_some([mesh.positions.len(), mesh.indices.len()]),
        ));
        if rig.is_none() {
            arrays.extend_from_slice(bytemuck::cast_slice(&mesh.positions));
            arrays.extend_from_slice(bytemuck::cast_slice(&mesh.indices));
        }
    }
    [line(&header), arrays].concat()
}

pub(super) fn unpack_opened(parcel: Vec<u8>, source: &dyn Source) -> Result<Opened> {
    let (Header { name, warnings, meshes, scene }, mut arrays) = split(&parcel)?;
    if let Some(scene) = scene {
        return Ok(Opened {
            name,
            contents: Contents::Splats(unpack_scene(scene, arrays)?),
            warnings,
        });
    }
    let model = |(name, counts): (String, Option<[usize; 2]>)| {
        let Some([vertices, indices]) = counts else {
            return source.model(&name).map(|model| (name, model));
        };
        let mut model = Model::default();
        model.mesh = Mesh::new(take(&mut arrays, vertices)?, take(&mut arrays, indices)?);
        Ok((name, model))
    };
    Ok(Opened {
        name,
        contents: Contents::Meshes(meshes.into_iter().map(model).collect::<Result<_>>()?),
        warnings,
    })
}

pub(super) fn pack_export(Export { name, scene }: &Export) -> Vec<u8> {
    pack_scene(Header { name: name.clone(), ..Header::default() }, scene)
}

pub(super) fn unpack_export(parcel: Vec<u8>) -> Result<Export> {
    let (Header { name, scene, .. }, arrays) = split(&parcel)?;
    Ok(Export { name, scene: unpack_scene(scene.context("a parcel has no splats")?, arrays)? })
}

fn pack_scene(mut header: Header, scene: &Scene) -> Vec<u8> {
    header.scene = Some(SceneHeader {
        count: scene.len(),
        degree: scene.sh_degree(),
        axes: scene.axes().to_string(),
        origin: scene.origin().to_array().map(f64::to_bits),
        dilation: scene.antialiasing().is_on().then(|| scene.antialiasing().dilation()),
        sorts_by_distance: scene.sort_by() == SortBy::Distance,
    });
    let mut parcel = line(&header);
    parcel.reserve_exact(scene.byte_len().try_into().unwrap_or(0));
    for &Splat { center, scale, rotation, color, opacity } in scene.splats() {
        parcel.extend_from_slice(bytemuck::bytes_of(&Record {
            center,
            scale,
            rotation: rotation.into(),
            color,
            opacity,
        }));
    }
    (0..scene.len())
        .for_each(|index| parcel.extend_from_slice(bytemuck::cast_slice(scene.sh(index))));
    parcel
}

fn unpack_scene(header: SceneHeader, mut arrays: &[u8]) -> Result<Scene> {
    let splat = |Record { center, scale, rotation, color, opacity }| Splat {
        center,
        scale,
        rotation: Quat::from_array(rotation),
        color,
        opacity,
    };
    let splats = take(&mut arrays, header.count)?.into_iter().map(splat).collect();
    let mut scene = Scene::with_sh(splats, header.degree, bytemuck::pod_collect_to_vec(arrays))?;
    scene.set_axes(header.axes.parse()?);
    scene.set_origin(header.origin.map(f64::from_bits).into());
    scene.set_antialiasing(
        header.dilation.map_or(Antialiasing::Off, |dilation| Antialiasing::On { dilation }),
    );
    scene.set_sort_by(if header.sorts_by_distance { SortBy::Distance } else { SortBy::Z });
    Ok(scene)
}

fn line(header: &Header) -> Vec<u8> {
    (serde_json::to_string(header).expect("a header is plain data") + "\n").into_bytes()
}

fn split(parcel: &[u8]) -> Result<(Header, &[u8])> {
    let end = parcel.iter().position(|&byte| byte == b'\n').context("a parcel has no header")?;
    Ok((serde_json::from_slice(&parcel[..end])?, &parcel[end + 1..]))
}

fn take<T: Pod>(arrays: &mut &[u8], count: usize) -> Result<Vec<T>> {
    let bytes = arrays.split_off(..count * size_of::<T>()).context("a parcel is cut short")?;
    Ok(bytemuck::pod_collect_to_vec(bytes))
}
