// One thread updates one word of `merged`: those of its bytes that lie in the range `params.bytes`
// (start, end) are replaced by bytes of `source`, where the range begins at `params.source_start`.
//
// Both buffers hold texture rows of `params.row_size` bytes, `params.row_stride` apart. Byte
// positions are counted as if there were no padding between rows.

// The index of the word that holds a byte position, allowing for the padding.
fn word_of(byte: u32) -> u32 {
    return (byte / params.row_size * params.row_stride + byte % params.row_size) / 4u;
}

fn main(thread: Thread) {
    if thread.index >= thread.count { return; }
    let first = (params.bytes.x / 4u + thread.index) * 4u;
    var word = merged[word_of(first)];
    @unroll for (var i = 0u; i < 4u; i++) {
        if first + i >= params.bytes.x && first + i < params.bytes.y {
            let byte = first + i - params.bytes.x + params.source_start;
            word = insertBits(word, source[word_of(byte)] >> (byte % 4u * 8u), i * 8u, 8u);
        }
    }
    merged[word_of(first)] = word;
}
