//! The two dispatches of every reduction: one reduces each span of items, and one reduces the results.

use gpu_core::{Arg, Batch, Buffer, Count, Element, Gpu, Kernel, Result, Shader, Size};

use crate::support::check_count;

/// Few enough threads that a 4×4 matrix for each fits in workgroup memory at default limits.
const REDUCERS: u32 = 128;
/// The same on every device, since the spans decide the order in which floats are added.
const MOST_SPANS: u32 = 2048;

const TO_SPANS: &str = "
fn items_(group: Workgroup) -> u32 { return group.items; }
fn store_(span: u32, value: Value_) { spans_[span] = value; }";
const FROM_SPANS: &str = "
fn items_(group: Workgroup) -> u32 {
    let size = span_size_(group.items, MOST_SPANS_);
    return (group.items + size - 1u) / size;
}
fn load_(index: u32) -> Value_ { return spans_[index]; }";

/// What sets one reduction apart from another.
pub(super) struct Recipe {
    /// Whether the items may be combined out of order.
    pub(super) commutes: bool,
    /// Has `load_`, and the slots that it reads.
    pub(super) load: Shader,
    /// Has `store_`, and the slots that it writes.
    pub(super) store: Shader,
}

/// A reduction whose values are `V`s.
#[derive(Debug)]
pub(super) struct Passes<V: Element> {
    to_spans: Kernel,
    from_spans: Kernel,
    spans: Buffer<V>,
    tile: u32,
}

impl<V: Element> Passes<V> {
    /// `build` adds `identity_` and `combine_` to a shader, and compiles it.
    pub(super) fn new(
        gpu: &Gpu,
        recipe: &Recipe,
        build: impl Fn(Shader) -> Result<Kernel>,
    ) -> Result<Self> {
        // A longer run of neighbours would spread one load of a subgroup over more cache lines.
        let items_per_thread: u32 = if recipe.commutes { 16 } else { 8 };
        let shader = |label, wgsl, spans: u32| {
            Shader::new(label, include_str!("reduce.wgsl"))
                .source("value", format!("alias Value_ = {};", V::WGSL))
                .source(label, wgsl)
                .constant("REDUCERS_", REDUCERS)
                .constant("ITEMS_", items_per_thread)
                .constant("COMMUTES_", recipe.commutes)
                .constant("SPANS_", spans)
                .constant("MOST_SPANS_", MOST_SPANS)
                .workgroup_size([REDUCERS])
                .zero_workgroup_memory(false)
        };
        let to_spans = shader("reduce items", TO_SPANS, MOST_SPANS).write::<V>("spans_");
        let from_spans = shader("reduce spans", FROM_SPANS, 1).read::<V>("spans_");
        Ok(Self {
            spans: Buffer::new(gpu, "span values", MOST_SPANS)?,
            to_spans: build(to_spans.include(&recipe.load))?,
            from_spans: build(from_spans.include(&recipe.store))?,
            tile: REDUCERS * items_per_thread,
        })
    }

    /// `load` and `store` fill the slots of the first and of the second dispatch.
    pub(super) fn record(
        &self,
        batch: &mut Batch<'_>,
        count: Count<'_>,
        load: &[Arg<'_>],
        store: &[Arg<'_>],
    ) -> Result<()> {
        check_count(count)?;
        let spans: &[Arg<'_>] = &[("spans_", &self.spans)];
        let size = |workgroups| Size::workgroups_over([workgroups, 1, 1], count);
        let workgroups = count.max().div_ceil(self.tile).min(MOST_SPANS);
        batch.stage("reduce", |batch| {
            self.to_spans.dispatch(batch, size(workgroups), &[spans, load].concat())?;
            self.from_spans.dispatch(batch, size(1), &[spans, store].concat())
        })
    }
}
