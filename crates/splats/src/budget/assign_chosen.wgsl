// What `assign_all.wgsl` declares, for an object whose splats the GPU chose.

struct Assignment {
    live: bool,
    splat: u32,
    place: u32,
    fade: f32,
}

fn assignment(thread: Thread) -> Assignment {
    let share = params.share;
    let number = starts[share.leaves.x] + thread.index;
    var job = Assignment(number < share.room, 0u, share.first + number, 0.0);
    if job.live && number < starts[share.leaves.y] {
        let chosen = find_chosen(number, share.leaves);
        job.splat = pages[chosen.address / PAGE] * PAGE + chosen.address % PAGE;
        job.fade = chosen.fade;
    } else {
        // The last object fills the places that the choice left over with transparent splats.
        job.live = job.live && share.is_last != 0u;
    }
    return job;
}

fn assigned_splat(job: Assignment) -> Splat {
    var splat = scene_splat(job.splat);
    // It is rounded as it will be stored, so that the splat's extent agrees with its record.
    splat.opacity = quantizeToF16(splat.opacity * job.fade);
    return splat;
}
