//! One-shot signals from wgpu's callbacks, and the polling that makes those callbacks run.

use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use crate::{Error, Result, lock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Done,
    /// The callback was dropped with its encoder.
    Dropped,
    Lost,
}

impl Outcome {
    pub(crate) fn into_result(self, what: &str) -> Result<()> {
        match self {
            Self::Done => Ok(()),
            Self::Dropped => Err(Error::Dropped { what: what.to_owned() }),
            Self::Lost => Err(Error::DeviceLost),
        }
    }
}

/// An outcome that arrives once, later.
#[derive(Clone, Debug, Default)]
pub(crate) struct Signal(Arc<Mutex<(Option<Outcome>, Vec<Waker>)>>);

impl Signal {
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        lock(&self.0).0
    }

    pub(crate) fn trigger(&self) -> Trigger {
        Trigger(self.clone())
    }

    fn set(&self, outcome: Outcome) {
        let wakers = {
            let mut state = lock(&self.0);
            state.0.get_or_insert(outcome);
            std::mem::take(&mut state.1)
        };
        wakers.into_iter().for_each(Waker::wake);
    }

    fn outcome_or_register(&self, waker: &Waker) -> Option<Outcome> {
        let mut state = lock(&self.0);
        if state.0.is_none() && !state.1.iter().any(|known| known.will_wake(waker)) {
            state.1.push(waker.clone());
        }
        state.0
    }
}

/// The half of a [`Signal`] that moves into a callback. Dropped unfired, it sets `Dropped`.
pub(crate) struct Trigger(Signal);

impl Trigger {
    pub(crate) fn fire(self, outcome: Outcome) {
        self.0.set(outcome);
    }
}

impl Drop for Trigger {
    fn drop(&mut self) {
        self.0.set(Outcome::Dropped);
    }
}

/// Runs a device's callbacks. It never polls with a wait, which would stall the host's `present`.
pub(crate) struct Poller {
    device: wgpu::Device,
    lost: Arc<AtomicBool>,
    #[cfg(target_arch = "wasm32")]
    queue: wgpu::Queue,
    #[cfg(not(target_arch = "wasm32"))]
    thread: Mutex<std::sync::Weak<thread::PollThread>>,
}

impl Poller {
    pub(crate) fn new(device: wgpu::Device, _queue: &wgpu::Queue) -> Self {
        Self {
            device,
            lost: Arc::default(),
            #[cfg(target_arch = "wasm32")]
            queue: _queue.clone(),
            #[cfg(not(target_arch = "wasm32"))]
            thread: Mutex::default(),
        }
    }

    /// The outcome of `signal` if it is there after one poll.
    pub(crate) fn check(&self, signal: &Signal) -> Option<Outcome> {
        signal.outcome().or_else(|| {
            let alive = poll(&self.device, &self.lost);
            signal.outcome().or((!alive).then_some(Outcome::Lost))
        })
    }

    pub(crate) async fn wait(&self, signal: &Signal) -> Outcome {
        if let Some(outcome) = self.check(signal) {
            return outcome;
        }
        // A browser runs callbacks by itself.
        #[cfg(target_arch = "wasm32")]
        crate::nudge::until(self.queue.clone(), signal.clone(), 0);
        #[cfg(not(target_arch = "wasm32"))]
        let thread = thread::PollThread::share(self);
        poll_fn(|context| {
            let outcome = signal.outcome_or_register(context.waker());
            #[cfg(not(target_arch = "wasm32"))]
            let outcome = outcome.or_else(|| thread.lost.outcome_or_register(context.waker()));
            outcome.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

/// Polls once, and returns whether the device is alive. wgpu panics in `poll` if the driver has
/// lost it.
fn poll(device: &wgpu::Device, lost: &AtomicBool) -> bool {
    let alive = !lost.load(Ordering::Relaxed)
        && catch_unwind(AssertUnwindSafe(|| device.poll(wgpu::PollType::Poll))).is_ok();
    lost.fetch_or(!alive, Ordering::Relaxed);
    alive
}

#[cfg(not(target_arch = "wasm32"))]
mod thread {
    use std::thread::{self, JoinHandle};
    use std::time::{Duration, Instant};

    use super::{Arc, AtomicBool, Ordering, Outcome, Poller, Signal, lock, poll};

    /// The pause between polls is the time waited so far over this, up to `LONGEST_PAUSE`. So a short
    /// wait ends promptly, and a long one costs little CPU time.
    const WAIT_PER_PAUSE: u32 = 16;
    const LONGEST_PAUSE: Duration = Duration::from_micros(500);

    /// A thread that polls the device for as long as some future holds this.
    pub(super) struct PollThread {
        pub(super) lost: Signal,
        stop: Arc<AtomicBool>,
        handle: Option<JoinHandle<()>>,
    }

    impl PollThread {
        pub(super) fn share(poller: &Poller) -> Arc<Self> {
            let mut running = lock(&poller.thread);
            running.upgrade().unwrap_or_else(|| {
                let started = Arc::new(Self::start(poller));
                *running = Arc::downgrade(&started);
                started
            })
        }

        fn start(poller: &Poller) -> Self {
            let (lost, stop) = (Signal::default(), Arc::<AtomicBool>::default());
            let (device, is_lost) = (poller.device.clone(), poller.lost.clone());
            let (trigger, stopped) = (lost.trigger(), stop.clone());
            let handle = thread::spawn(move || {
                let start = Instant::now();
                while !stopped.load(Ordering::Acquire) {
                    if !poll(&device, &is_lost) {
                        return trigger.fire(Outcome::Lost);
                    }
                    let pause = start.elapsed() / WAIT_PER_PAUSE;
                    thread::park_timeout(pause.min(LONGEST_PAUSE));
                }
            });
            Self { lost, stop, handle: Some(handle) }
        }
    }

    impl Drop for PollThread {
        // Joining takes one poll at most. It keeps a program that ends after its last read from
        // unloading the driver while this thread is still inside it.
        fn drop(&mut self) {
            self.stop.store(true, Ordering::Release);
            if let Some(handle) = self.handle.take()
                && handle.thread().id() != thread::current().id()
            {
                handle.thread().unpark();
                let _ = handle.join();
            }
        }
    }
}
