//! Counts how often each byte occurs in a text, with one thread for each word of it.

use gpu_core::{Buffer, Gpu, Kernel, Shader};

const WGSL: &str = "
    fn main(thread: Thread) {
        if thread.index >= thread.count { return; }
        let word = text[thread.index];
        @unroll for (var byte = 0u; byte < 4u; byte++) {
            atomicAdd(&counts[extractBits(word, 8u * byte, 8u)], 1u);
        }
    }";

#[tokio::main(flavor = "current_thread")]
async fn main() -> gpu_core::Result<()> {
    let gpu = Gpu::new().await?;
    let count =
        Kernel::new(&gpu, &Shader::new("count", WGSL).read::<u32>("text").atomic::<u32>("counts"))?;

    let bytes = b"keep it resident".repeat(10_000);
    let words: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let text = Buffer::from_slice(&gpu, "text", &words)?;
    let counts = Buffer::<u32>::new(&gpu, "counts", 256)?;
    count.run(text.capacity(), &[("text", &text), ("counts", &counts)])?;

    let times = counts.read(..).await?[usize::from(b'e')];
    println!("`e` occurs {times} times");
    assert_eq!(times, 40_000);
    Ok(())
}
