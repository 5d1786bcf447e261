//! Files that are cut short or corrupted.

use proptest::prelude::*;

use crate::make::{Gltf, SHIRT_AND_HAT};
use crate::{FORMATS, mesh, read, written};
use mesh_files::{ErrorKind, Format, Model};

const STL_HEADER_AND_COUNT: usize = 84;

#[test]
fn every_truncation_of_a_binary_file_is_refused() {
    for (format, name) in [(Format::Ply, "a.ply"), (Format::Stl, "a.stl"), (Format::Glb, "a.glb")] {
        let bytes = written(&mesh(SHIRT_AND_HAT), format);
        for length in 0..bytes.len() {
            let error = Model::from_bytes(name, &bytes[..length]).unwrap_err();
            // An STL cut within its header cannot be told from text of another format.
            assert!(
                length <= STL_HEADER_AND_COUNT || error.kind() == ErrorKind::Truncated,
                "{length}: {error}"
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn a_corrupted_file_is_refused_or_gives_a_sound_mesh(
        sample in 0..=FORMATS.len(),
        edits in prop::collection::vec((any::<usize>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4),
    ) {
        let mut bytes = match FORMATS.get(sample) {
            Some(&format) => written(&mesh(SHIRT_AND_HAT), format),
            None => Gltf::leg().text().into_bytes(),
        };
        for (at, byte) in edits {
            let at = at % bytes.len();
            bytes[at] = byte;
        }
        if let Ok(model) = read(&bytes) {
            // Writing checks every index and number.
            written(&model.mesh, Format::Glb);
            let posed = model.rig.map(|rig| rig.pose().positions().len());
            prop_assert!(posed.is_none_or(|count| count == model.mesh.positions.len()));
        }
    }
}
