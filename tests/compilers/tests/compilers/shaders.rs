//! The shaders to compile, and the report of those that were refused.

use std::collections::HashSet;
use std::sync::LazyLock;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use crate::setting;

/// The end of a file's name if the device that assembled it has subgroups.
const WITH_SUBGROUPS: &str = ".subgroups.wgsl";

pub(crate) struct Shader {
    pub(crate) name: String,
    pub(crate) wgsl: String,
    pub(crate) module: naga::Module,
    pub(crate) info: ModuleInfo,
}

impl Shader {
    pub(crate) fn new(name: &str, wgsl: &str) -> Self {
        let module = naga::front::wgsl::parse_str(wgsl)
            .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(wgsl)));
        let info = Validator::new(ValidationFlags::all(), Capabilities::all())
            .validate(&module)
            .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(wgsl)));
        Self { name: name.to_owned(), wgsl: wgsl.to_owned(), module, info }
    }

    pub(crate) fn uses_subgroups(&self) -> bool {
        self.wgsl.contains("@builtin(subgroup_size)")
    }

    /// Whether a device without subgroups builds it. Other devices tune even the portable tier their own way.
    pub(crate) fn is_for_any_device(&self) -> bool {
        !self.uses_subgroups() && !self.name.ends_with(WITH_SUBGROUPS)
    }

    /// That is an option of the pipeline, so gpu-core notes it in the text.
    pub(crate) fn zeroes_workgroup_memory(&self) -> bool {
        self.wgsl.contains("// Workgroup memory starts as zero.")
    }
}

/// The shaders in `RESIDENT_SHADERS` whose names contain `RESIDENT_SHADER_FILTER`, each text once.
pub(crate) fn all() -> &'static [Shader] {
    static ALL: LazyLock<Vec<Shader>> = LazyLock::new(|| {
        let (folder, filter) = (setting("RESIDENT_SHADERS"), setting("RESIDENT_SHADER_FILTER"));
        let files = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        let mut paths: Vec<_> =
            files.filter(|path| path.extension().is_some_and(|end| end == "wgsl")).collect();
        // Of two files with one text, the one that more compilers must take is kept.
        paths.sort_by_key(|path| (path.to_string_lossy().ends_with(WITH_SUBGROUPS), path.clone()));
        let (mut shaders, mut seen) = (Vec::new(), HashSet::new());
        for path in paths {
            let name = path.file_name().unwrap().to_string_lossy();
            let wgsl = std::fs::read_to_string(&path).unwrap();
            if name.contains(&filter) && seen.insert(wgsl.clone()) {
                shaders.push(Shader::new(&name, &wgsl));
            }
        }
        assert!(!shaders.is_empty(), "{folder} has no .wgsl file with {filter:?} in its name");
        shaders
    });
    &ALL
}

/// Fails if there are any `faults`, each of which is a shader's name and what is wrong with it.
#[track_caller]
pub(crate) fn assert_none<'a>(faults: impl IntoIterator<Item = (&'a str, String)>) {
    let describe = |(name, fault): (&str, String)| format!("\n{name}: {:.1200}\n", fault.trim());
    let faults: Vec<_> = faults.into_iter().map(describe).collect();
    assert!(faults.is_empty(), "{} refused:\n{}", faults.len(), faults.concat());
}

/// A planted fault.
pub(crate) fn with_too_much_workgroup_memory() -> Shader {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        var<workgroup> words: array<u32, 17000>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) index: u32) {
            words[data[index]] = index;
            workgroupBarrier();
            data[index] = words[index];
        }";
    Shader::new("planted", wgsl)
}
