// Tells each projection thread which splat to project, for an object without levels of detail:
// thread i takes splat i.
//
// Provides `Assignment`, `assignment` and `assigned_splat`. Expects `params.share`, and
// `scene_splat` from a splat reader named `scene`.

struct Assignment {
    // False if the thread has nothing to write.
    live: bool,
    // The splat's index in the scene's arrays.
    splat: u32,
    // The index in the frame's arrays at which the projected splat is written.
    place: u32,
}

fn assignment(thread: Thread) -> Assignment {
    return Assignment(thread.index < thread.count, thread.index, params.share.first + thread.index);
}

fn assigned_splat(job: Assignment) -> Splat {
    return scene_splat(job.splat);
}
