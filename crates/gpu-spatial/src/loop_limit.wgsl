// Provides `loops_have_run_out_`: whether this thread has reached the driver's limit on loop
// iterations. Past that limit every loop exits after one iteration, so the test is to run a loop of
// two. Expects the constant `LOOPS_ARE_LIMITED_`.
//
// `count` is any value under 2^31 that is unknown at compile time. It adds nothing to the bound,
// but keeps the compiler from removing the loop.
fn loops_have_run_out_(count: u32) -> bool {
    if !LOOPS_ARE_LIMITED_ { return false; }
    var iterations = 0u;
    while iterations < 2u + (count >> 31u) { iterations++; }
    return iterations < 2u;
}
