//! Turning a lost device and exhausted memory into errors, with no handler on the device.
//!
//! Left alone, wgpu panics when memory runs out, and ignores all work once the device is lost.

use std::pin::{Pin, pin};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};
use std::task::{Context, Poll, Waker};

use wgpu::ErrorFilter::{self, Internal, OutOfMemory, Validation};

use crate::signal::Outcome;
use crate::{Error, Gpu, Result, lock};

const IN_BROWSER: bool = cfg!(target_arch = "wasm32");

impl Gpu {
    /// Creates a raw wgpu object, and returns wgpu's refusal as an error instead of a panic.
    ///
    /// A browser answers later. There, a lack of memory fails the calls that follow, and any other
    /// refusal goes to the console, so check limits before calling this.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] with wgpu's message, or [`Error::DeviceLost`].
    pub fn create<T>(&self, label: &str, create: impl FnOnce(&wgpu::Device) -> T) -> Result<T> {
        self.0.created.fetch_add(1, Ordering::Relaxed);
        let create = || create(self.device());
        let object = match IN_BROWSER {
            true => self.catch(label, [OutOfMemory], create),
            false => self.catch(label, [Validation, Internal, OutOfMemory], create),
        }?;
        self.check_device().map(|()| object)
    }

    /// Has `write` use the queue, which allocates memory for every write and submit.
    ///
    /// # Errors
    ///
    /// If the device is lost, or that memory runs out, where wgpu would panic.
    pub fn enqueue<T>(&self, label: &str, write: impl FnOnce(&wgpu::Queue) -> T) -> Result<T> {
        let value = self.catch_out_of_memory(label, write)?;
        self.check_device().map(|()| value)
    }

    /// Calls `write`, and returns a lack of memory as an error. Natively wgpu then gives the device
    /// up, so later calls fail too.
    pub(crate) fn catch_out_of_memory<T>(
        &self,
        label: &str,
        write: impl FnOnce(&wgpu::Queue) -> T,
    ) -> Result<T> {
        match IN_BROWSER {
            true => Ok(write(self.queue())),
            false => self.catch(label, [OutOfMemory], || write(self.queue())),
        }
    }

    /// Fails if the device is known to be lost or, in a browser, to have run out of memory.
    pub(crate) fn check_device(&self) -> Result<()> {
        if IN_BROWSER {
            return self.0.error_scopes.check();
        }
        // wgpu does not say whether a device is lost, but only a live one reports an invalid sampler.
        let scope = self.device().push_error_scope(Validation);
        let bad = wgpu::SamplerDescriptor { lod_min_clamp: -1.0, ..Default::default() };
        drop(self.device().create_sampler(&bad));
        match peek(pin!(scope.pop())) {
            Poll::Ready(None) => Err(Error::DeviceLost),
            _ => Ok(()),
        }
    }

    /// Fails unless a read that ended with `outcome` holds what the GPU computed.
    pub(crate) fn check_read(&self, outcome: Outcome) -> Result<()> {
        self.0.error_scopes.check()?;
        // A failed read is a browser's only sign of a lost device.
        if IN_BROWSER && outcome == Outcome::Lost {
            self.0.error_scopes.first_error.get_or_init(|| Error::DeviceLost);
        }
        outcome.into_result("the read")
    }

    /// Runs `call` inside an error scope for each of `filters`.
    fn catch<T, const N: usize>(
        &self,
        label: &str,
        filters: [ErrorFilter; N],
        call: impl FnOnce() -> T,
    ) -> Result<T> {
        let mut scopes = filters.map(|filter| self.device().push_error_scope(filter));
        // Scopes end in reverse order, even if `call` panics.
        scopes.reverse();
        let value = call();
        let results = scopes.map(|scope| self.0.error_scopes.add(label, scope.pop()));
        results.into_iter().collect::<Result<()>>().map(|()| value)
    }
}

/// Polls `future` once, without waiting.
fn peek<F: Future + ?Sized>(future: Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

fn refusal(label: &str, error: &wgpu::Error) -> Error {
    let message = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
    Error::Refused { label: label.to_owned(), message }
}

/// The results of popped error scopes. A browser delivers them after the call has returned, and
/// natively each is ready at once.
///
/// An object that got no memory invalidates every submit that uses it, and reads then give stale
/// data. So the first late error is kept, and fails every later call.
#[derive(Default)]
pub(crate) struct ErrorScopes {
    pending: Mutex<Vec<PendingScope>>,
    first_error: OnceLock<Error>,
}

/// The label of a call, and the result of its error scope.
type PendingScope = (String, Pin<Box<dyn ScopeResult>>);

trait ScopeResult: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend {}

impl<F: Future<Output = Option<wgpu::Error>> + wgpu::WasmNotSend> ScopeResult for F {}

impl ErrorScopes {
    /// Returns the scope's error if it is ready, and otherwise keeps the scope for `check`.
    fn add(&self, label: &str, scope: impl ScopeResult + 'static) -> Result<()> {
        let mut scope = Box::pin(scope);
        match peek(scope.as_mut()) {
            Poll::Ready(Some(error)) => return Err(refusal(label, &error)),
            Poll::Ready(None) => {}
            Poll::Pending => lock(&self.pending).push((label.to_owned(), scope)),
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        lock(&self.pending).retain_mut(|(label, scope)| {
            let state = peek(scope.as_mut());
            if let Poll::Ready(Some(error)) = &state {
                self.first_error.get_or_init(|| refusal(label, error));
            }
            state.is_pending()
        });
        self.first_error.get().cloned().map_or(Ok(()), Err)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::AtomicBool;

    use super::*;

    #[test]
    fn a_late_lack_of_memory_fails_every_later_call() {
        let (error_scopes, arrived) = (ErrorScopes::default(), Arc::new(AtomicBool::new(false)));
        let seen = arrived.clone();
        let scope = std::future::poll_fn(move |_| match seen.load(Ordering::Relaxed) {
            true => Poll::Ready(Some(wgpu::Error::OutOfMemory { source: "none left".into() })),
            false => Poll::Pending,
        });
        assert_eq!((error_scopes.add("scene", scope), error_scopes.check()), (Ok(()), Ok(())));
        arrived.store(true, Ordering::Relaxed);
        for _ in 0..2 {
            test_support::assert_error(error_scopes.check(), &["`scene`", "Memory"]);
        }
    }
}
