//! A load that runs in the background: on threads natively, and between frames in a browser.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::Duration;

use gpu_core::wgpu::WasmNotSend;

use crate::FileError;

pub(crate) enum Progress<T> {
    Running,
    /// The load has passed its deadline, and continues. `poll` returns this only once.
    Late(FileError),
    Done(Result<T, FileError>),
}

pub(crate) struct Task<T> {
    shared: Arc<Shared<T>>,
}

/// The progress that has not been polled yet, and the waker to call when it changes.
struct Shared<T>(Mutex<(Progress<T>, Option<Waker>)>);

impl<T> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, (Progress<T>, Option<Waker>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, progress: Progress<T>) {
        let mut state = self.lock();
        state.0 = progress;
        let waker = state.1.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<T: Send + 'static> Task<T> {
    /// Starts `load`. `name` labels the errors for being late or failing to run.
    pub(crate) fn start(
        name: String,
        late_after: Duration,
        load: impl AsyncFnOnce() -> Result<T, FileError> + WasmNotSend + 'static,
    ) -> Self {
        let shared = Arc::new(Shared(Mutex::new((Progress::Running, None))));
        let problem = format!("it has not arrived after {late_after:?}");
        let late = FileError::from(io::Error::new(io::ErrorKind::TimedOut, problem)).within(&name);
        run(&shared, &name, (late_after, late), load);
        Self { shared }
    }

    /// Takes the latest progress without waiting. `waker` is woken when there is more.
    pub(crate) fn poll(&self, waker: &Waker) -> Progress<T> {
        let mut state = self.shared.lock();
        state.1 = Some(waker.clone());
        std::mem::replace(&mut state.0, Progress::Running)
    }

    /// Waits for the result, and fails as soon as the load is late.
    #[cfg(feature = "sog")]
    pub(crate) async fn wait(self) -> Result<T, FileError> {
        use std::task::Poll;

        std::future::poll_fn(|context| match self.poll(context.waker()) {
            Progress::Running => Poll::Pending,
            Progress::Late(error) => Poll::Ready(Err(error)),
            Progress::Done(result) => Poll::Ready(result),
        })
        .await
    }
}

/// A source may block, so a second thread watches the time.
#[cfg(not(target_arch = "wasm32"))]
fn run<T: Send + 'static>(
    shared: &Arc<Shared<T>>,
    name: &str,
    (late_after, late): (Duration, FileError),
    load: impl AsyncFnOnce() -> Result<T, FileError> + Send + 'static,
) {
    use std::sync::mpsc::{RecvTimeoutError, channel};

    let spawn = |job: Box<dyn FnOnce() + Send>| {
        std::thread::Builder::new().name("splat stream".to_owned()).spawn(job).map(drop)
    };
    let (sender, receiver) = channel();
    let lost = FileError::from(io::Error::other("its source panicked")).within(name);
    let watched = shared.clone();
    let watch = move || {
        let result = match receiver.recv_timeout(late_after) {
            Err(RecvTimeoutError::Timeout) => {
                watched.publish(Progress::Late(late));
                receiver.recv().ok()
            }
            result => result.ok(),
        };
        watched.publish(Progress::Done(result.unwrap_or(Err(lost))));
    };
    let work = move || drop(sender.send(pollster::block_on(load())));
    if let Err(error) = spawn(Box::new(work)).and_then(|()| spawn(Box::new(watch))) {
        shared.publish(Progress::Done(Err(FileError::from(error).within(name))));
    }
}

#[cfg(target_arch = "wasm32")]
fn run<T: 'static>(
    shared: &Arc<Shared<T>>,
    _: &str,
    (late_after, late): (Duration, FileError),
    load: impl AsyncFnOnce() -> Result<T, FileError> + 'static,
) {
    // The timer holds only a weak reference, so it reports nothing once the load has ended.
    let running = Arc::new(shared.clone());
    let watched = Arc::downgrade(&running);
    wasm_bindgen_futures::spawn_local(async move {
        // Yield to the browser first. A chunk in memory never awaits, and packing it would delay
        // this frame.
        super::web::sleep(Duration::ZERO).await;
        running.publish(Progress::Done(load().await));
    });
    if late_after == Duration::MAX {
        return;
    }
    wasm_bindgen_futures::spawn_local(async move {
        super::web::sleep(late_after).await;
        if let Some(shared) = watched.upgrade() {
            shared.publish(Progress::Late(late));
        }
    });
}
