//! Ctrl-C and SIGTERM, which end the program at once, whatever it is doing, and leave nothing behind.

use std::ffi::c_int;
use std::io::{self, Write};

use crate::leftovers;

/// Installs the handlers before it returns, and starts the thread that waits for a signal.
pub(super) fn watch() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let signal = {
        let _inside = runtime.enter();
        listen()?
    };
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || end(runtime.block_on(signal)))?;
    Ok(())
}

/// Resolves at the first signal, to the exit status that shells report for it: 128 plus its number.
#[cfg(unix)]
fn listen() -> io::Result<impl Future<Output = c_int> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut int, mut term) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = int.recv() => 130,
            _ = term.recv() => 143,
        }
    })
}

#[cfg(windows)]
fn listen() -> io::Result<impl Future<Output = c_int> + use<>> {
    let mut ctrl_c = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        ctrl_c.recv().await;
        130
    })
}

fn end(status: c_int) {
    #[expect(unsafe_code, reason = "the standard library has no exit that skips the exit handlers")]
    unsafe extern "C" {
        safe fn _exit(status: c_int) -> !;
    }
    let _guard = leftovers::remove_all();
    let _ = writeln!(io::stderr(), "error: interrupted");
    // A driver's exit handlers can crash or wait while other threads are still inside it.
    _exit(status)
}
