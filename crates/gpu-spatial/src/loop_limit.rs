//! Detecting that the driver cut a search short, as older versions of lavapipe do once a shader has
//! run too many loop iterations.

use gpu_core::slot::Declaration;

/// Declares `loops_have_run_out_`, which costs nothing on other drivers.
pub(crate) fn declare(declaration: &mut Declaration<'_>) {
    let limited = declaration.gpu().max_loop_iterations().is_some();
    declaration.wgsl(&format!("const LOOPS_ARE_LIMITED_ = {limited};"));
    declaration.wgsl(include_str!("loop_limit.wgsl"));
}
