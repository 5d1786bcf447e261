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
    order: Arc<Order<T>>,
}

/// The part of a [`Lazy`] that a warm-up can reach.
struct Order<T> {
    gpu: Gpu,
    build: Box<dyn Build<T>>,
    stage: Mutex<Stage<T>>,
}

enum Stage<T> {
    Waiting,
    Built(T),
    /// The value has moved into its `Lazy`.
    Collected,
}

trait Build<T>: Fn(&Gpu) -> Result<T> + WasmNotSendSync {}

impl<T, F: Fn(&Gpu) -> Result<T> + WasmNotSendSync> Build<T> for F {}

impl<T: WasmNotSendSync + 'static> Lazy<T> {
    /// Puts off calling `build`, which may itself make more lazy values.
    pub fn new(gpu: &Gpu, build: impl Fn(&Gpu) -> Result<T> + WasmNotSendSync + 'static) -> Self {
        let (build, stage) = (Box::new(build), Mutex::new(Stage::Waiting));
        let order = Arc::new(Order { gpu: gpu.clone(), build, stage });
        gpu.0.backlog.push(Arc::<Order<T>>::downgrade(&order));
        Self { value: OnceLock::new(), order }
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
        let mut stage = lock(&self.order.stage);
        self.order.advance(&mut stage)?;
        Ok(self.value.get_or_init(|| match std::mem::replace(&mut *stage, Stage::Collected) {
            Stage::Built(value) => value,
            _ => unreachable!("a value is collected once, under the lock"),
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

impl<T> Order<T> {
    /// Returns whether it built the value.
    fn advance(&self, stage: &mut Stage<T>) -> Result<bool> {
        let waits = matches!(stage, Stage::Waiting);
        if waits {
            *stage = Stage::Built((self.build)(&self.gpu)?);
        }
        Ok(waits)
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

impl<T: WasmNotSendSync> Warm for Order<T> {
    fn warm(&self) -> Result<bool> {
        self.advance(&mut lock(&self.stage))
    }
}

impl Backlog {
    fn push(&self, order: Weak<dyn Warm>) {
        let mut orders = lock(&self.0);
        // A program that never warms up would otherwise collect these without end.
        if orders.len() == orders.capacity() {
            orders.retain(|order| order.strong_count() > 0);
            let room = orders.len();
            orders.reserve(room);
        }
        orders.push(order);
    }

    /// Builds one value, and returns whether there was one left.
    fn warm_one(&self) -> Result<bool> {
        // Building may push, so the lock is not held meanwhile.
        let next = || lock(&self.0).pop();
        while let Some(order) = next() {
            if order.upgrade().map_or(Ok(false), |order| order.warm())? {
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
