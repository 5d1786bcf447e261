//! `resident`: cloth, mesh normals and Gaussian splats, from the command line or in a window.

#![cfg_attr(
    target_arch = "wasm32",
    allow(dead_code, unused_imports, reason = "a browser has no command line")
)]

#[cfg(not(target_arch = "wasm32"))]
mod canvas;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
#[cfg(not(target_arch = "wasm32"))]
mod leftovers;
mod mesh;
#[cfg(not(target_arch = "wasm32"))]
mod output;
mod scenes;
mod viewer;

#[cfg(not(target_arch = "wasm32"))]
fn main() -> std::process::ExitCode {
    // Where this is unset, as in most containers, a Mesa layer that only reorders adapters prints
    // an alarming and irrelevant error about it.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        #[expect(unsafe_code, reason = "no other thread exists yet to read the environment")]
        unsafe {
            std::env::set_var("NODEVICE_SELECT", "1");
        }
    }
    cli::main()
}

#[cfg(target_arch = "wasm32")]
fn main() {
    viewer::page::start();
}
