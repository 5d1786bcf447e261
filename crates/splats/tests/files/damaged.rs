//! Truncated and mutated files.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use splats::{FileErrorKind, Scene, SceneReader};
use test_support::assert_error;

use crate::make::{self, Files, Ply, Spz, read_files, replace};

#[test]
fn every_truncation_is_refused() {
    for whole in make::samples() {
        for (part, (name, bytes)) in whole.iter().enumerate() {
            // Text that loses the end of its last number is still valid, as is any whole .splat record.
            let last_number =
                bytes.iter().rposition(|&byte| byte == b' ').filter(|_| name == "ascii.ply");
            let lengths = (0..last_number.unwrap_or(bytes.len())).step_by(1 + bytes.len() / 300);
            for length in lengths.filter(|length| name != "a.splat" || length % 32 != 0) {
                let mut files = whole.clone();
                files[part].1.truncate(length);
                let Err(error) = read_files(SceneReader::new(), &files) else {
                    panic!("{name} was read from its first {length} bytes");
                };
                // The very start may not be enough to tell the format by.
                let recognisable = length >= 16;
                assert!(
                    !recognisable || error.kind() == FileErrorKind::Truncated,
                    "{length}: {error}"
                );
            }
        }
    }
}

/// A reader that trusted these counts would fail as too large or out of memory, not as truncated.
#[test]
fn a_false_count_is_refused_before_any_allocation() {
    let ply = Ply::of(&make::scene(3, 1));
    let mut files = Vec::new();
    for count in ["4000000000", "18446744073709551615"] {
        for bytes in [ply.binary(), ply.encode("ascii")] {
            files.push(replace(&bytes, "vertex 3", &format!("vertex {count}")));
        }
    }
    let mut spz = Spz::new(3).joined();
    spz[8..12].fill(255);
    files.extend([make::gzip(&spz), spz]);
    for bytes in files {
        assert_error(Scene::from_bytes("a", &bytes), &["truncated", "splats"]);
    }
}

#[derive(Clone, Debug)]
enum Mutation {
    Overwrite(Vec<u8>),
    Insert(Vec<u8>),
    Remove(usize),
    Flip(u8),
    /// Replaces the next run of digits, which in a text header is a count, an index or a size.
    Number(u64),
}

impl Mutation {
    fn apply(&self, bytes: &mut Vec<u8>, at: usize) {
        let from = |count: usize| at..bytes.len().min(at + count);
        let (range, new) = match self {
            Self::Overwrite(new) => (from(new.len()), new.clone()),
            Self::Insert(new) => (from(0), new.clone()),
            Self::Remove(count) => (from(*count), Vec::new()),
            Self::Flip(bit) => (from(1), bytes[from(1)].iter().map(|b| b ^ (1 << bit)).collect()),
            Self::Number(number) => {
                let start = at + bytes[at..].iter().take_while(|b| !b.is_ascii_digit()).count();
                let digits = bytes[start..].iter().take_while(|b| b.is_ascii_digit()).count();
                (start..start + digits, number.to_string().into_bytes())
            }
        };
        bytes.splice(range, new);
    }
}

fn mutation() -> impl Strategy<Value = Mutation> {
    let bytes = || prop::collection::vec(prop_oneof![any::<u8>(), Just(0), Just(255)], 1..9);
    let number = prop_oneof![0..20u64, (0..64u32).prop_map(|shift| u64::MAX >> shift)];
    prop_oneof![
        bytes().prop_map(Mutation::Overwrite),
        bytes().prop_map(Mutation::Insert),
        (1..40usize).prop_map(Mutation::Remove),
        (0..8u8).prop_map(Mutation::Flip),
        number.prop_map(Mutation::Number),
    ]
}

static SAMPLES: LazyLock<Vec<Files>> = LazyLock::new(make::samples);

proptest! {
    #[test]
    fn mutated_files_give_an_error_or_a_sound_scene(
        mutations in prop::collection::vec((any::<[Index; 2]>(), any::<bool>(), mutation()), 1..4),
    ) {
        for mut files in SAMPLES.clone() {
            for ([part, at], in_header, mutation) in &mutations {
                let bytes = &mut part.get_mut(&mut files).1;
                let reach = if *in_header { bytes.len().min(80) } else { bytes.len() };
                mutation.apply(bytes, at.index(reach + 1));
            }
            match read_files(SceneReader::new(), &files) {
                Ok(scene) => {
                    for (index, splat) in scene.splats().iter().enumerate() {
                        prop_assert!(splat.is_finite() && splat.rotation.is_normalized());
                        prop_assert!(scene.sh(index).iter().all(|value| value.is_finite()));
                    }
                }
                Err(error) => prop_assert!(!error.to_string().contains('\n')),
            }
        }
    }
}
