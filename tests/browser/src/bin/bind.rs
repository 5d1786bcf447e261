//! `bind MODULE FOLDER`: writes a wasm module, and the JavaScript that loads it, for a web page.
//!
//! This is wasm-bindgen's own generator. Its version must be exactly that of the library in the
//! module, which building it from the workspace's lock file guarantees.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args_os().skip(1);
    let (module, folder) = args.next().zip(args.next()).ok_or("usage: bind MODULE FOLDER")?;
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .omit_default_module_path(false)
        .typescript(true)
        .remove_name_section(true)
        .generate(folder)?;
    Ok(())
}
