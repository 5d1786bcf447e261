// Whether this thread has used up the driver's limit on loops, after which each ends in one iteration.
// `count` is any number under 2^31 that the compiler cannot know, so that it keeps the loop.
fn loops_have_run_out_(count: u32) -> bool {
    if !LOOPS_ARE_LIMITED_ { return false; }
    var iterations = 0u;
    while iterations < 2u + (count >> 31u) { iterations++; }
    return iterations < 2u;
}
