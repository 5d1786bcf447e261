// Tells each projection thread which splat to project, for an object with levels of detail: thread
// i takes the object's i-th chosen splat.
//
// Provides the same names as `assign_all.wgsl`. Expects `chosen.wgsl`, `params.share`, the page
// table `pages`, and `scene_splat` from a splat reader named `scene`.

struct Assignment {
    live: bool,
    splat: u32,
    place: u32,
    // Multiplies the splat's opacity while two levels cross-fade.
    fade: f32,
}

fn assignment(thread: Thread) -> Assignment {
    let share = params.share;
    let number = starts[share.leaves.x] + thread.index;
    var job = Assignment(number < share.shared_len, 0u, share.first + number, 0.0);
    if job.live && number < starts[share.leaves.y] {
        let chosen = find_chosen(number, share.leaves);
        job.splat = pages[chosen.address / PAGE] * PAGE + chosen.address % PAGE;
        job.fade = chosen.fade;
    } else {
        // The CPU sizes the frame before the GPU has chosen, so some places may stay unused. The
        // last object's spare threads fill them with transparent splats.
        job.live = job.live && share.is_last != 0u;
    }
    return job;
}

fn assigned_splat(job: Assignment) -> Splat {
    var splat = scene_splat(job.splat);
    // Round to the f16 that the projected record holds, so that the extent computed from the
    // opacity agrees with the stored value.
    splat.opacity = quantizeToF16(splat.opacity * job.fade);
    return splat;
}
