//! Devices that the tests of one process share.

use std::cell::RefCell;
use std::sync::LazyLock;

use gpu_core::{Gpu, wgpu};

/// A device for a `static`, opened on first use.
///
/// Dropping a device waits for its work, but a `static` is never dropped, and lavapipe crashes if the
/// process exits while it compiles a submitted kernel. So each thread that used the device waits for
/// it to be idle before the thread ends.
#[derive(Debug)]
pub struct SharedGpu(LazyLock<Gpu>);

impl SharedGpu {
    /// A device that `open` will make.
    pub const fn new(open: fn() -> Gpu) -> Self {
        Self(LazyLock::new(open))
    }

    /// The device.
    pub fn get(&self) -> Gpu {
        thread_local!(static USED: RefCell<Vec<WaitOnDrop>> = RefCell::default());
        let gpu = self.0.clone();
        USED.with_borrow_mut(|used| {
            if used.iter().all(|known| known.0.check_same("", &gpu).is_err()) {
                used.push(WaitOnDrop(gpu.clone()));
            }
        });
        gpu
    }
}

struct WaitOnDrop(Gpu);

impl Drop for WaitOnDrop {
    fn drop(&mut self) {
        // A device that fails here has no work left to wait for.
        let _ = self.0.device().poll(wgpu::PollType::wait_indefinitely());
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    #[test]
    fn a_thread_ends_only_after_the_work_that_it_submitted() {
        let (done, finished) = mpsc::channel();
        let submit = move || {
            for gpu in crate::gpus() {
                let done = done.clone();
                gpu.submit(|_| Ok(())).unwrap();
                gpu.queue().on_submitted_work_done(move || done.send(()).unwrap());
            }
        };
        std::thread::spawn(submit).join().unwrap();
        assert_eq!(finished.try_iter().count(), 2);
    }
}
