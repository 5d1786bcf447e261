//! Sharing out the slow compilers' work: on every core, each piece once, and none that passed before.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Mutex;
use std::time::Duration;

use crate::shaders::{Shader, assert_none};
use crate::tool;

/// The time that a compiler took, or its errors.
pub(crate) type Verdict = Result<Duration, String>;

/// Compiles `jobs`, prints the slowest, and fails if any is refused.
///
/// A job is a shader and all that the compiler is given for it. Each thread has a compiler from `start`.
pub(crate) fn compile_all<Input: Hash + Send, Compile: FnMut(&Shader, &Input) -> Verdict>(
    jobs: impl Iterator<Item = (&'static Shader, Input)> + Send,
    start: impl Fn() -> Compile + Sync,
) {
    let mut seen = HashSet::new();
    let hash = |input: &Input| BuildHasherDefault::<DefaultHasher>::new().hash_one(input);
    let queue = Mutex::new(jobs.filter(|(_, input)| seen.insert(hash(input))));
    let verdicts = Mutex::new(Vec::new());
    let work = || {
        let mut compile = start();
        for (shader, input) in std::iter::from_fn(|| queue.lock().unwrap().next()) {
            let verdict = remembered(hash(&input), || compile(shader, &input));
            verdicts.lock().unwrap().push((shader.name.as_str(), verdict));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });

    let mut verdicts = verdicts.into_inner().unwrap();
    verdicts.sort_by_key(|(name, verdict)| (std::cmp::Reverse(verdict.clone().ok()), *name));
    let times =
        || verdicts.iter().filter_map(|(name, verdict)| Some((name, verdict.clone().ok()?)));
    let total: Duration = times().map(|(_, time)| time).sum();
    println!("{} compiled in {total:.1?}. The slowest:", times().count());
    times().take(5).for_each(|(name, time)| println!("{:7.2} s  {name}", time.as_secs_f64()));
    assert_none(verdicts.into_iter().filter_map(|(name, verdict)| Some((name, verdict.err()?))));
}

/// Calls `compile` unless the input with this `hash` has passed, which is noted beside the compilers.
fn remembered(hash: u64, compile: impl FnOnce() -> Verdict) -> Verdict {
    let note = tool("passed").join(format!("{hash:016x}"));
    if let Some(milliseconds) = std::fs::read_to_string(&note).ok().and_then(|t| t.parse().ok()) {
        return Ok(Duration::from_millis(milliseconds));
    }
    compile().inspect(|time| std::fs::write(note, time.as_millis().to_string()).unwrap())
}
