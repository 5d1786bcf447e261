//! Compiles the shaders that the other tests leave behind with other platforms' compilers.
//!
//! `scripts/test-compilers` installs those and runs this. Each check also has a planted fault, which
//! it must refuse.

mod amd;
mod direct3d;
mod queue;
mod rules;
mod shaders;
mod tint;

/// The value of an environment variable.
fn setting(variable: &str) -> String {
    std::env::var(variable).unwrap_or_else(|_| panic!("scripts/test-compilers sets {variable}"))
}

/// A file in the folder where the compilers are installed.
fn tool(name: &str) -> std::path::PathBuf {
    std::path::Path::new(&setting("RESIDENT_COMPILERS")).join(name)
}
