//! Running out of memory. The limit that brings this about holds for a whole process, so this test
//! has one to itself.

#![cfg(target_os = "linux")]

use std::process::Command;

use gpu_core::{Buffer, Error, Gpu, Result};
use test_support::{FutureExt, assert_error, fresh_gpu};

const WORDS: u32 = 30 << 20;

/// Lets this process's address space, which is all the memory that a software adapter has, grow by
/// `bytes` at most.
fn allow(bytes: Option<u64>) {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")).unwrap();
    let used = 1024 * size.trim().trim_end_matches(" kB").parse::<u64>().unwrap();
    let limit = bytes.map_or("unlimited".to_owned(), |bytes| (used + bytes).to_string());
    let args = [format!("--pid={}", std::process::id()), format!("--as={limit}:")];
    assert!(Command::new("prlimit").args(args).status().expect("util-linux's prlimit").success());
}

/// The first failure of `call`, with room for half a buffer more. A driver may have some to spare.
fn first_failure<T>(call: impl Fn() -> Result<T>) -> Result<Vec<T>> {
    allow(Some(2 * u64::from(WORDS)));
    let result = (0..16).map(|_| call()).collect();
    allow(None);
    result
}

fn works(gpu: &Gpu) -> Result<()> {
    assert_eq!(Buffer::from_slice(gpu, "small", &[7_u32])?.read(..).block_on()?, [7]);
    Ok(())
}

#[test]
#[ignore = "needs Debian's lavapipe, which reports a full address space; .ci/run runs it"]
fn exhausted_memory_is_an_error() {
    let gpu = fresh_gpu(true);
    works(&gpu).unwrap();
    let (buffer, data) =
        (Buffer::<u32>::new(&gpu, "kept", WORDS).unwrap(), vec![0; 4 * WORDS as usize]);

    // A buffer that does not fit leaves the device as it was.
    assert_error(
        first_failure(|| Buffer::<u32>::new(&gpu, "large", WORDS)),
        &["`large`", "Memory"],
    );
    works(&gpu).unwrap();

    // wgpu gives the device up when the queue's own memory runs out.
    let write = || gpu.enqueue("scene", |queue| queue.write_buffer(buffer.raw(), 0, &data));
    assert_error(first_failure(write), &["`scene`", "Memory"]);
    assert_eq!(works(&gpu), Err(Error::DeviceLost));
}
