//! Which of the extensions that a file requires matter to its geometry.

use std::collections::HashSet;

use serde_json::Value;

use crate::error::{Result, ensure};
use crate::text::quoted;

/// Extensions that need no handling to read the geometry, wherever the file uses them.
const IGNORABLE: [&str; 9] = [
    "KHR_mesh_quantization",
    "KHR_lights_punctual",
    "KHR_techniques_webgl",
    "KHR_technique_webgl",
    "KHR_xmp_json_ld",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_structural_metadata",
];

/// The name prefixes of whole families of such extensions.
const IGNORABLE_PREFIXES: [&str; 3] = ["KHR_materials_", "KHR_texture_", "EXT_texture_"];

/// The top-level sections of a file that affect only its appearance.
const APPEARANCE_SECTIONS: [&str; 5] = ["materials", "textures", "images", "samplers", "cameras"];

/// The top-level sections that can affect geometry.
const GEOMETRY_SECTIONS: [&str; 8] =
    ["scenes", "nodes", "meshes", "skins", "animations", "accessors", "bufferViews", "buffers"];

/// Checks the `required` extensions. An unknown one is accepted only if the file uses it in a
/// section for appearance and in none for geometry.
pub(super) fn check(required: &[String], handled: &[&str], json: &str) -> Result<()> {
    let is_known = |name: &str| {
        handled.contains(&name)
            || IGNORABLE.contains(&name)
            || IGNORABLE_PREFIXES.iter().any(|family| name.starts_with(family))
    };
    let mut unknown = required.iter().filter(|name| !is_known(name)).peekable();
    if unknown.peek().is_none() {
        return Ok(());
    }
    let root: Value = serde_json::from_str(json).unwrap_or_default();
    let [for_appearance, for_geometry] =
        [&APPEARANCE_SECTIONS[..], &GEOMETRY_SECTIONS].map(|sections| used_in(&root, sections));
    for name in unknown {
        ensure!(
            for_appearance.contains(name.as_str()) && !for_geometry.contains(name.as_str()),
            Unsupported,
            "it needs the extension {}, which is not read; export it without",
            quoted(name)
        );
    }
    Ok(())
}

/// The names of the extensions that these sections of `root` use, at any depth.
fn used_in<'a>(root: &'a Value, sections: &[&str]) -> HashSet<&'a str> {
    let mut pending: Vec<_> = sections.iter().map(|&section| &root[section]).collect();
    let mut names = HashSet::new();
    while let Some(value) = pending.pop() {
        let extensions = value["extensions"].as_object().into_iter().flatten();
        names.extend(extensions.map(|(name, _)| name.as_str()));
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => pending.extend(members.values()),
            _ => {}
        }
    }
    names
}
