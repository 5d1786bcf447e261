//! Reductions of a buffer to one value.

mod passes;

use std::marker::PhantomData;

use gpu_core::{Arg, Batch, Buffer, Count, Element, Gpu, Kernel, Result, Shader, check_range};

use crate::order::Comparison;
use crate::support::{Roles, UserFunctions, fit};
use crate::{Order, Scalar};
use passes::{Passes, Recipe};

/// Combines the elements of a buffer into one: their sum, or by a function of your own.
///
/// The order of the operations depends only on the count, so a float result has the same bits on
/// every run. It takes two dispatches, and scratch for 2,048 elements.
#[derive(Debug)]
pub struct Reduce<T: Element> {
    passes: Passes<T>,
}

impl<T: Scalar> Reduce<T> {
    /// A reduction that adds. Integers wrap around.
    ///
    /// # Errors
    ///
    /// If the device refuses a kernel or the scratch.
    pub fn sum(gpu: &Gpu) -> Result<Self> {
        const SUM: &str = "
            fn identity_() -> Value_ { return Value_(); }
            fn combine_(first: Value_, second: Value_) -> Value_ { return first + second; }";
        Self::build(gpu, true, |shader| Kernel::new(gpu, &shader.source("sum", SUM)))
    }
}

impl<T: Element> Reduce<T> {
    /// Compiles the kernels around `operator`, which has any slots that it needs and these functions,
    /// where `T` is the element's WGSL type:
    ///
    /// ```wgsl
    /// fn identity() -> T
    /// fn combine(first: T, second: T) -> T
    /// ```
    ///
    /// `combine` must be associative, and leave a value alone when the other is the identity. It need
    /// not be commutative. The reduction itself binds two storage buffers.
    ///
    /// # Errors
    ///
    /// If the WGSL does not compile or lacks those functions, or if 128 elements do not fit in
    /// workgroup memory: at default limits, an element has at most 128 bytes.
    pub fn new(gpu: &Gpu, operator: &Shader) -> Result<Self> {
        let ty = T::WGSL;
        let operator = UserFunctions {
            shader: operator,
            signatures: &format!(
                "`fn identity() -> {ty}` and `fn combine(first: {ty}, second: {ty}) -> {ty}`"
            ),
            calls: "
                fn identity_() -> Value_ { return identity(); }
                fn combine_(first: Value_, second: Value_) -> Value_ { return combine(first, second); }",
        };
        Self::build(gpu, false, |shader| operator.kernel(gpu, shader))
    }

    fn build(gpu: &Gpu, commutes: bool, build: impl Fn(Shader) -> Result<Kernel>) -> Result<Self> {
        const LOAD: &str = "fn load_(index: u32) -> Value_ { return input_[index]; }";
        const STORE: &str = "fn store_(span: u32, value: Value_) { output_[0] = value; }";
        let recipe = Recipe {
            commutes,
            load: Shader::new("load", LOAD).read::<T>("input_"),
            store: Shader::new("store", STORE).write::<T>("output_"),
        };
        Ok(Self { passes: Passes::new(gpu, &recipe, build)? })
    }

    /// Records combining the first `count` elements of `input` into the first of `output`. No elements
    /// give the identity. `args` fills the slots of your functions.
    ///
    /// A count that the GPU wrote is clamped to the capacity of `input`.
    ///
    /// # Errors
    ///
    /// If `input` is too short for the count, `output` is empty, or `args` does not fit the slots.
    pub fn reduce<'c>(
        &self,
        batch: &mut Batch<'_>,
        input: &Buffer<T>,
        output: &Buffer<T>,
        count: impl Into<Count<'c>>,
        args: &[Arg<'_>],
    ) -> Result<()> {
        check_range(output, ..1_u32, output.capacity())?;
        let load = [args, &[("input_", input)]].concat();
        let store = [args, &[("output_", output)]].concat();
        self.passes.record(batch, fit(count.into(), input)?, &load, &store)
    }
}

/// Finds the smallest and the largest element of a buffer, and where they are, in one read of it.
///
/// Floats compare as in [`f32::total_cmp`]. Of equal elements, the first is found.
#[derive(Debug)]
pub struct MinMax<T: Scalar> {
    passes: Passes<[u32; 4]>,
    element: PhantomData<T>,
}

impl<T: Scalar> MinMax<T> {
    /// Compiles the kernels.
    ///
    /// # Errors
    ///
    /// If the device refuses a kernel or the scratch.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        const LOAD: &str =
            "fn load_(index: u32) -> vec4u { return vec2u(ordered(input[index]), index).xyxy; }";
        const STORE: &str = "
            fn store_(span: u32, found: vec4u) {
                positions[0] = found.y;
                positions[1] = found.w;
                if found.y != NO_INDEX {
                    values[0] = input[found.y];
                    values[1] = input[found.w];
                }
            }";
        let recipe = Recipe {
            commutes: true,
            load: Comparison::shader::<T>().source("load", LOAD),
            store: Shader::new("store", STORE).write::<u32>("values").write::<u32>("positions"),
        };
        let passes = Passes::new(gpu, &recipe, |shader| {
            let shader = shader.source("min_max.wgsl", include_str!("min_max.wgsl"));
            Kernel::new(gpu, &shader.read::<u32>("input"))
        })?;
        Ok(Self { passes, element: PhantomData })
    }

    /// Records searching the first `count` elements of `input`. The first two elements of `values`
    /// get the minimum and the maximum, and those of `positions` get their indices.
    ///
    /// With no elements, both positions are `u32::MAX` and `values` is untouched. A count that the GPU
    /// wrote is clamped to the capacity of `input`.
    ///
    /// # Errors
    ///
    /// If `input` is too short for the count, an output has fewer than two elements, or a buffer is
    /// given twice.
    pub fn find<'c>(
        &self,
        batch: &mut Batch<'_>,
        input: &Buffer<T>,
        values: &Buffer<T>,
        positions: &Buffer<u32>,
        count: impl Into<Count<'c>>,
    ) -> Result<()> {
        check_range(values, ..2_u32, values.capacity())?;
        check_range(positions, ..2_u32, positions.capacity())?;
        Roles::new(batch.gpu())
            .add("the input", input)?
            .add("the values", values)?
            .add("the positions", positions)?;
        let order = Comparison::new::<T>(Order::ascending())?.param();
        let (input, values) = (&input.cast::<u32>()?, &values.cast::<u32>()?);
        self.passes.record(
            batch,
            fit(count.into(), input)?,
            &[("input", input), ("order", &order)],
            &[("input", input), ("values", values), ("positions", positions)],
        )
    }
}
