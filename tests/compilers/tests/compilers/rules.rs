//! WGSL that today's compilers accept, but that fails somewhere that we cannot test.

use naga::{
    Binding, Block, BuiltIn, Expression, Function, Statement, TypeInner, valid::FunctionInfo,
};

use crate::shaders::{self, Shader, assert_none};

/// Fails if `rule` finds fault with any shader.
#[track_caller]
fn assert_kept(rule: fn(&Shader) -> Option<String>) {
    assert_none(shaders::all().iter().filter_map(|shader| Some((&*shader.name, rule(shader)?))));
}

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

/// DirectX 12 can get `num_workgroups` wrong in an indirect dispatch. gpu-core's `grid_` corrects it.
fn raw_num_workgroups(shader: &Shader) -> Option<String> {
    let Shader { module, info, .. } = shader;
    for (index, entry) in module.entry_points.iter().enumerate() {
        let Function { arguments, expressions, body, .. } = &entry.function;
        let is_the_builtin = |expression: &Expression| {
            matches!(*expression, Expression::FunctionArgument(which)
                if arguments[which as usize].binding == Some(Binding::BuiltIn(BuiltIn::NumWorkGroups)))
        };
        let Some(value) = expressions.fetch_if(is_the_builtin) else { continue };
        let mut corrected = 0;
        walk(body, &mut |statement| {
            if let Statement::Call { function, arguments, .. } = statement {
                let name = module.functions[*function].name.as_deref();
                corrected += usize::from(name == Some("grid_") && arguments.contains(&value));
            }
        });
        if info.get_entry_point(index)[value].ref_count > corrected {
            return Some(format!("`{}` trusts num_workgroups", entry.name));
        }
    }
    None
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn no_shader_trusts_num_workgroups() {
    assert_kept(raw_num_workgroups);
}

#[test]
fn a_planted_use_of_num_workgroups_is_found() {
    let shader = |grid: &str| {
        let wgsl = format!(
            "var<private> seen: vec3u;
            fn grid_(given: vec3u) -> vec3u {{ return given; }}
            @compute @workgroup_size(1) fn main(@builtin(num_workgroups) raw: vec3u) {{ seen = {grid}; }}"
        );
        Shader::new("planted", &wgsl)
    };
    assert!(raw_num_workgroups(&shader("grid_(raw) + raw")).is_some());
    assert_eq!(raw_num_workgroups(&shader("grid_(raw)")), None);
}

#[test]
#[ignore = "run by scripts/test-compilers"]
fn no_shader_has_a_uniform_load_of_an_atomic() {
    assert_kept(uniform_load_of_an_atomic);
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
