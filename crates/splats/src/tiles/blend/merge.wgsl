// A thread reads one pixel of every piece of a list from `partial_colors` and `partial_depths`, blends
// them in order, and writes the picture. Only the workgroups of a list's first piece have work.

fn main(thread: Thread, group: Workgroup) {
    let job = job_of(group);
    let within = thread.local_id.xy;
    var pixel = Pixel(vec3f(), 1.0, 0.0);
    for (var piece = 0u; piece < job.pieces && pixel.transmittance > MIN_TRANSMITTANCE; piece++) {
        let index = partial_index(job.index + piece, job.tile, within);
        let next = partial_colors[index];
        pixel.color += pixel.transmittance * next.rgb;
        if WRITES_DEPTH {
            pixel.z_sum += pixel.transmittance * partial_depths[index];
        }
        pixel.transmittance *= next.a;
    }
    if job.pieces != 0u {
        write_pixel(job.tile * TILE + within, pixel);
    }
}
