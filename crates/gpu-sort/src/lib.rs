//! Radix sort, compaction and prefix sum on wgpu.
