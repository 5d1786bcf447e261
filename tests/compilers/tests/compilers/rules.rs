//! WGSL that today's compilers accept, but that fails somewhere that we cannot test.

use naga::{Block, Function, Statement, TypeInner, valid::FunctionInfo};

use crate::shaders::{self, Shader, assert_none};

/// Calls `visit` on the statements of `block`, nested ones too.
fn walk(block: &Block, visit: &mut impl FnMut(&Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::Block(inner) => walk(inner, visit),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => {
                walk(first, visit);
                walk(second, visit);
            }
            Statement::Switch { cases, .. } => {
                cases.iter().for_each(|case| walk(&case.body, visit))
            }
            _ => {}
        }
    }
}

fn functions(shader: &Shader) -> impl Iterator<Item = (&Function, &FunctionInfo)> {
    let Shader { module, info, .. } = shader;
    let entry_points = module.entry_points.iter().enumerate();
    (module.functions.iter().map(|(handle, function)| (function, &info[handle])))
        .chain(entry_points.map(|(index, entry)| (&entry.function, info.get_entry_point(index))))
}

/// `workgroupUniformLoad` of an atomic is a late addition to WGSL, which older browsers refuse.
fn uniform_load_of_an_atomic(shader: &Shader) -> Option<String> {
    let types = &shader.module.types;
    let mut found = None;
    for (function, info) in functions(shader) {
        walk(&function.body, &mut |statement| {
            if let Statement::WorkGroupUniformLoad { pointer, .. } = *statement
                && let TypeInner::Pointer { base, .. } = *info[pointer].ty.inner_with(types)
                && let TypeInner::Atomic(_) = types[base].inner
            {
                found = function.name.as_ref();
            }
        });
    }
    found.map(|name| format!("`{name}` calls workgroupUniformLoad on an atomic"))
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn no_shader_has_a_uniform_load_of_an_atomic() {
    assert_none(shaders::all().iter().filter_map(|shader| {
        uniform_load_of_an_atomic(shader).map(|fault| (shader.name.as_str(), fault))
    }));
}

#[test]
fn a_planted_uniform_load_of_an_atomic_is_found() {
    let shader = |element: &str| {
        let wgsl = format!(
            "var<workgroup> flags: array<{element}, 2>;
            fn wait() {{ loop {{ if workgroupUniformLoad(&flags[1]) == 0u {{ break; }} }} }}
            @compute @workgroup_size(64) fn main() {{ wait(); }}"
        );
        Shader::new("planted", &wgsl)
    };
    assert!(uniform_load_of_an_atomic(&shader("atomic<u32>")).unwrap().contains("`wait`"));
    assert_eq!(uniform_load_of_an_atomic(&shader("u32")), None);
}
