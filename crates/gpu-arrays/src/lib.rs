#![doc = include_str!("../README.md")]

mod arrays;
mod bundle;
mod column;
mod format;
mod kind;
mod layout;
mod reader;
mod self_test;
mod store;
mod table;
mod wgsl;
mod writer;

pub use gpu_core::{self, Contents, Error, Result};

pub use arrays::Arrays;
pub use bundle::{Bundle, Channel, Packing};
pub use column::Column;
pub use format::Format;
pub use kind::{Kind, Plain, Storage};
pub use reader::{Reader, Source};
pub use self_test::SELF_TEST;
pub use store::{Store, Target};
pub use writer::{
    ComputeWriter, ComputeWriterOptions, FragmentWriter, MAX_OUTPUT_CHANNELS, Write, WriteRange,
    Writer,
};
