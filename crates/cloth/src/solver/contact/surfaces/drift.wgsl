// One workgroup writes one garment's entry in `drifts`, which is its bulk motion: along each axis,
// the displacement nearest to zero in the range of a sample of its `particles`. That is zero if any
// part is at rest, and the common motion if the garment falls or is carried.
//
// A search starts with this kernel, so its first thread also empties `candidates` and `pairs`. If
// `params.keeps_behind`, the VERTEX_BEHIND pairs at the start of the list stay.

const SAMPLES_PER_THREAD = 4u;
const HUGE = 1e30;

var<workgroup> lows: array<vec3f, BLOCK>;
var<workgroup> highs: array<vec3f, BLOCK>;

fn main(thread: Thread, group: Workgroup) {
    if group.index >= group.count { return; }
    let g = group.index;
    let local = thread.local_index;
    var low = vec3f(HUGE);
    var high = vec3f(-HUGE);
    @unroll for (var k = 0u; k < SAMPLES_PER_THREAD; k++) {
        let i = u32(f32(garments[g].particles - 1u) * f32(local * SAMPLES_PER_THREAD + k) / f32(BLOCK * SAMPLES_PER_THREAD - 1u));
        let displacement = unpack(particles[garments[g].first_particle + i]).displacement;
        low = min(low, displacement);
        high = max(high, displacement);
    }
    lows[local] = low;
    highs[local] = high;
    for (var half = BLOCK / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if local < half {
            lows[local] = min(lows[local], lows[local + half]);
            highs[local] = max(highs[local], highs[local + half]);
        }
    }
    if local == 0u { drifts[g] = vec4f(clamp(vec3f(), lows[0], highs[0]), 0.0); }
    if thread.index == 0u {
        candidates[0] = vec2u();
        pairs[0][0].x = pairs[0][0].y * params.keeps_behind;
    }
}
