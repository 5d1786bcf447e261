//! Making a browser notice that work is done.
//!
//! Firefox polls its devices every 100 ms, and whenever something is submitted. So an empty
//! submission now and then cuts the wait for a read to a few milliseconds.

use wasm_bindgen::prelude::*;

use crate::signal::Signal;

/// With longer pauses than this, Firefox's own polling is about as prompt.
const LONGEST_PAUSE_MS: u32 = 50;

#[wasm_bindgen]
extern "C" {
    // The global function, which workers have too.
    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, milliseconds: u32);
}

/// Makes empty submissions to `queue`, with pauses that grow by an eighth,
/// until `signal` has its outcome.
pub(crate) fn until(queue: wgpu::Queue, signal: Signal, pause_ms: u32) {
    let nudge = move || {
        if signal.outcome().is_none() && pause_ms < LONGEST_PAUSE_MS {
            queue.submit([]);
            until(queue, signal, pause_ms + pause_ms / 8 + 1);
        }
    };
    set_timeout(&Closure::once_into_js(nudge), pause_ms);
}
