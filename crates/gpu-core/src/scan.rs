//! A prefix sum across the threads of a workgroup, for any kernel.

use std::sync::atomic::Ordering;

use crate::slot::{Declaration, Slot};
use crate::{Error, Gpu, Result};

/// Which code path an algorithm takes. Every tier gives the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// Subgroups where the device has them and no [self-test](crate::self_test) has found them at
    /// fault, otherwise portable.
    #[default]
    Auto,
    /// Workgroup memory and barriers only.
    Portable,
    /// Subgroup operations, of any subgroup size.
    Subgroup,
}

impl Tier {
    /// The tier that this one means on `gpu`, never `Auto`.
    ///
    /// # Errors
    ///
    /// If this is `Subgroup` and the device does not have subgroups enabled.
    pub fn resolve(self, gpu: &Gpu) -> Result<Self> {
        match (self, gpu.features().contains(wgpu::Features::SUBGROUP)) {
            (Self::Auto, _) if gpu.0.avoids_subgroups.load(Ordering::Relaxed) => Ok(Self::Portable),
            (Self::Auto | Self::Subgroup, true) => Ok(Self::Subgroup),
            (Self::Subgroup, false) => {
                Err(Error::unsupported("the subgroup tier", "the SUBGROUP feature"))
            }
            _ => Ok(Self::Portable),
        }
    }
}

/// A slot that gives a kernel of [`THREADS`](Self::THREADS) threads an exclusive prefix sum. It
/// takes no argument. Under the name `scan`, it declares:
///
/// ```wgsl
/// fn scan_rank(thread: Thread) -> u32
/// fn scan_exclusive(thread: Thread, value: u32) -> Scan  // .prefix and .total
/// ```
///
/// The sum runs in the order of `scan_rank`, which need not be that of `thread.local_index`, so
/// pick each thread's item by its rank. Sums wrap around. The scan holds barriers: every thread of
/// the workgroup must reach it. It takes 256 bytes of workgroup memory with subgroups, else 1,152.
#[derive(Clone, Copy, Debug, Default)]
pub struct WorkgroupScan {
    tier: Tier,
}

impl WorkgroupScan {
    /// The workgroup size that a kernel with this slot must have.
    pub const THREADS: u32 = 256;

    /// A scan on this tier.
    pub fn new(tier: Tier) -> Self {
        Self { tier }
    }
}

impl Slot for WorkgroupScan {
    fn declare(&self, declaration: &mut Declaration<'_>) -> Result<()> {
        if declaration.workgroup_size() != [Self::THREADS, 1, 1] {
            let problem = format_args!("a scan needs `workgroup_size([{}])`", Self::THREADS);
            return Err(Error::invalid(format_args!("slot `{}`", declaration.name()), problem));
        }
        declaration.wgsl("struct Scan { prefix: u32, total: u32 }");
        if self.tier.resolve(declaration.gpu())? == Tier::Subgroup {
            declaration.subgroups();
            declaration.wgsl(include_str!("scan_subgroup.wgsl"));
        } else {
            declaration.wgsl(include_str!("scan_portable.wgsl"));
        }
        Ok(())
    }

    fn expects(&self) -> String {
        "no argument".to_owned()
    }
}
