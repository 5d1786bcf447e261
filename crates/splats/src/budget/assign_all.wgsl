// Hands out the splats of an object with no levels, one to each thread of the projection.

struct Assignment {
    // Whether the thread has a place in the frame.
    live: bool,
    // The index in the scene.
    splat: u32,
    place: u32,
}

fn assignment(thread: Thread) -> Assignment {
    return Assignment(thread.index < thread.count, thread.index, params.share.first + thread.index);
}

fn assigned_splat(job: Assignment) -> Splat {
    return scene_splat(job.splat);
}
