// A thread takes one bin, finds its list from `offsets` and `first_blocks`, and writes the `jobs` that blend it.
//
// A job is a bin, as a column and a row of 16 bits each; the start and the end of its entries; and, for
// the first piece of a list that is cut, the number of pieces. The first `params.pieces` jobs are kept
// for pieces. The rest are roughly in order of falling length, so that no long one starts last: each
// workgroup orders an even sample of the picture, and the samples are interleaved.

// Its bin lies outside every picture.
const NO_JOB = vec4u(0xffffffffu, 0u, 0u, 0u);

var<workgroup> column_starts: array<u32, 256>;
var<workgroup> keys: array<array<u32, 32>, 8>;

// How many threads of the workgroup have a longer list, or as long a one and a lower index.
fn rank_by_length(local_index: u32, length: u32) -> u32 {
    let key = (min(length, 0xffffffu) << 8u) | (255u - local_index);
    keys[local_index / 32u][local_index % 32u] = key;
    workgroupBarrier();
    var rank = 0u;
    for (var row = 0u; row < 8u; row++) {
        @unroll for (var i = 0u; i < 32u; i++) {
            rank += u32(keys[row][i] > key);
        }
    }
    return rank;
}

// Takes `pieces` of the jobs that are kept for them, counting them in `totals`.
fn cut(job: vec4u, pieces: u32) {
    let first = atomicAdd(&totals[PIECES], pieces);
    let length = (job.z - job.y + pieces - 1u) / pieces;
    for (var piece = 0u; piece < pieces; piece++) {
        let span = min(job.y + vec2u(piece, piece + 1u) * length, job.zz);
        jobs[first + piece] = vec4u(job.x, span, select(0u, pieces, piece == 0u));
    }
}

fn main(thread: Thread, group: Workgroup) {
    let index = thread.local_index * group.count + group.index;
    let bin = vec2u(index % params.lines, min(index / params.lines, params.rows - 1u));
    let line = bin.x * params.stride;
    let span = vec2u(offsets[line + first_blocks[bin.y]], offsets[line + first_blocks[bin.y + 1u]]);

    let column = scan_rank(thread);
    let in_column = offsets[min(column, params.lines - 1u) * params.stride + first_blocks[params.rows]];
    let entries = scan_exclusive(thread, select(0u, in_column, column < params.lines));
    column_starts[column] = entries.prefix;
    workgroupBarrier();

    var job = select(NO_JOB, vec4u(bin.x | (bin.y << 16u), column_starts[bin.x] + span, 0u), index < group.items);
    // No piece is under three quarters of this length, so all fit in `params.pieces` jobs.
    let piece_length = max(MIN_PIECE, (entries.total / params.pieces + 1u) * 4u / 3u + 2u);
    let pieces = (job.z - job.y + piece_length / 2u) / piece_length;
    if pieces > 1u {
        cut(job, pieces);
        job = NO_JOB;
    }
    jobs[params.pieces + rank_by_length(thread.local_index, job.z - job.y) * group.count + group.index] = job;
}
