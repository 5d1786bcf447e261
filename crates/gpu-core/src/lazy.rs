//! Compiling that is put off until it is needed, or until the caller warms it up.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use wgpu::WasmNotSendSync;

use crate::{Gpu, Kernel, Result, Shader, lock};

/// A kernel, or anything that holds pipelines, that is built by its first use or by
/// [`Gpu::warm_up`], whichever comes first.
pub struct Lazy<T> {
    value: OnceLock<T>,
    deferred: Arc<Deferred<T>>,
}

/// The part of a [`Lazy`] that it shares with the [`Backlog`], so that a warm-up can build it.
struct Deferred<T> {
    gpu: Gpu,
    build: Box<dyn Build<T>>,
    state: Mutex<State<T>>,
}

enum State<T> {
    Waiting,
    Built(T),
    /// The value has moved into its `Lazy`.
    Taken,
}

trait Build<T>: Fn(&Gpu) -> Result<T> + WasmNotSendSync {}

impl<T, F: Fn(&Gpu) -> Result<T> + WasmNotSendSync> Build<T> for F {}

impl<T: WasmNotSendSync + 'static> Lazy<T> {
    /// Puts off calling `build`, which may itself make more lazy values.
    pub fn new(gpu: &Gpu, build: impl Fn(&Gpu) -> Result<T> + WasmNotSendSync + 'static) -> Self {
        let (build, state) = (Box::new(build), Mutex::new(State::Waiting));
        let deferred = Arc::new(Deferred { gpu: gpu.clone(), build, state });
        gpu.0.backlog.push(Arc::<Deferred<T>>::downgrade(&deferred));
        Self { value: OnceLock::new(), deferred }
    }

    /// The value, built now if it has to be.
    ///
    /// # Errors
    ///
    /// If building fails. The next call tries again.
    pub fn get(&self) -> Result<&T> {
        if let Some(value) = self.value.get() {
            return Ok(value);
        }
        let mut state = lock(&self.deferred.state);
        self.deferred.build_once(&mut state)?;
        Ok(self.value.get_or_init(|| match std::mem::replace(&mut *state, State::Taken) {
            State::Built(value) => value,
            _ => unreachable!("a value is taken once, under the lock"),
        }))
    }

    /// As [`get`](Self::get), to change the value.
    ///
    /// # Errors
    ///
    /// If building fails.
    pub fn get_mut(&mut self) -> Result<&mut T> {
        self.get()?;
        Ok(self.value.get_mut().expect("`get` has filled it"))
    }

    /// The value, if [`get`](Self::get) or [`get_mut`](Self::get_mut) has given it out before.
    pub fn used(&self) -> Option<&T> {
        self.value.get()
    }
}

impl Lazy<Kernel> {
    /// Puts off compiling `shader`.
    pub fn kernel(gpu: &Gpu, shader: Shader) -> Self {
        Self::new(gpu, move |gpu| Kernel::new(gpu, &shader))
    }
}

impl<T: fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Lazy").field(&self.value.get()).finish()
    }
}

impl<T> Deferred<T> {
    /// Returns whether it built the value.
    fn build_once(&self, state: &mut State<T>) -> Result<bool> {
        let is_waiting = matches!(state, State::Waiting);
        if is_waiting {
            *state = State::Built((self.build)(&self.gpu)?);
        }
        Ok(is_waiting)
    }
}

/// A [`Lazy`] value for each key, such as the kernels for each kind of target.
pub struct Variants<K, V> {
    gpu: Gpu,
    build: Arc<dyn BuildVariant<K, V>>,
    values: HashMap<K, Lazy<V>>,
}

trait BuildVariant<K, V>: Fn(&Gpu, K) -> Result<V> + WasmNotSendSync {}

impl<K, V, F: Fn(&Gpu, K) -> Result<V> + WasmNotSendSync> BuildVariant<K, V> for F {}

impl<K, V> Variants<K, V>
where
    K: Copy + Eq + Hash + WasmNotSendSync + 'static,
    V: WasmNotSendSync + 'static,
{
    /// [`Gpu::warm_up`] builds the values of the `expected` keys. Any other waits for its first use.
    pub fn new(
        gpu: &Gpu,
        expected: impl IntoIterator<Item = K>,
        build: impl Fn(&Gpu, K) -> Result<V> + WasmNotSendSync + 'static,
    ) -> Self {
        let mut new = Self { gpu: gpu.clone(), build: Arc::new(build), values: HashMap::new() };
        expected.into_iter().for_each(|key| new.expect(key));
        new
    }

    /// Adds `key` to those that a warm-up builds.
    pub fn expect(&mut self, key: K) {
        self.entry(key);
    }

    /// The value for `key`, built now if it has to be.
    ///
    /// # Errors
    ///
    /// If building fails. The next call tries again.
    pub fn get(&mut self, key: K) -> Result<&V> {
        self.entry(key).get()
    }

    fn entry(&mut self, key: K) -> &Lazy<V> {
        self.values.entry(key).or_insert_with(|| {
            let build = self.build.clone();
            Lazy::new(&self.gpu, move |gpu| build(gpu, key))
        })
    }
}

impl<K: fmt::Debug, V: fmt::Debug> fmt::Debug for Variants<K, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(&self.values).finish()
    }
}

/// The lazy values that no warm-up has seen yet. It keeps none of them alive.
#[derive(Default)]
pub(crate) struct Backlog(Mutex<Vec<Weak<dyn Warm>>>);

trait Warm: WasmNotSendSync {
    /// Returns whether there was anything to build.
    fn warm(&self) -> Result<bool>;
}

impl<T: WasmNotSendSync> Warm for Deferred<T> {
    fn warm(&self) -> Result<bool> {
        self.build_once(&mut lock(&self.state))
    }
}

impl Backlog {
    fn push(&self, deferred: Weak<dyn Warm>) {
        let mut entries = lock(&self.0);
        // A program that never warms up would otherwise accumulate dead entries.
        if entries.len() == entries.capacity() {
            entries.retain(|deferred| deferred.strong_count() > 0);
            let room = entries.len();
            entries.reserve(room);
        }
        entries.push(deferred);
    }

    /// Builds one value, and returns whether there was one left.
    fn warm_one(&self) -> Result<bool> {
        // Building may add to the backlog, so the lock is not held meanwhile.
        let next = || lock(&self.0).pop();
        while let Some(deferred) = next() {
            if deferred.upgrade().map_or(Ok(false), |deferred| deferred.warm())? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Gpu {
    /// Compiles every pipeline that the objects now alive on this `Gpu` have put off, so that no
    /// frame has to. **Submits** empty batches.
    ///
    /// It waits for the device after each [`Lazy`] value, so a browser goes on drawing its page.
    /// Natively the compiling happens on the thread that awaits this, which may be any thread.
    /// Objects can be used meanwhile, and a later call compiles only what is new.
    ///
    /// # Errors
    ///
    /// If a pipeline does not compile, or the device is lost. Calling again goes on with the rest.
    pub async fn warm_up(&self) -> Result<()> {
        self.grid_pipeline()?;
        self.idle().await?;
        while self.0.backlog.warm_one()? {
            self.idle().await?;
        }
        Ok(())
    }
}
