// Runs one decoding or encoding job at a time, in a worker of its own so that it can be cancelled.

import { element } from "./controls.js";
import { notify } from "./notices.js";

const box = element("job");
const [title, cancel, bar] = /** @type {[HTMLElement, HTMLButtonElement, HTMLProgressElement]} */ ([...box.children]);
/** @type {Worker | undefined} */
let worker;

cancel.onclick = () => finishJob();

/** Ends the job and hides its progress, unless `onlyIfDone` and it is still at work. */
export function finishJob({ onlyIfDone = false } = {}) {
  if (onlyIfDone && worker) return;
  worker?.terminate();
  worker = undefined;
  if (!box.hidden) document.body.classList.remove("awaiting");
  box.hidden = true;
}

/**
 * Replaces any other job. Its progress shows until `finishJob`. If it fails, that is shown and
 * there is no result; if it is cancelled, it never returns.
 * @param {string} verb @param {string} name @param {Promise<WebAssembly.Module>} module @param {ToJob} job
 * @returns {Promise<{ bytes: Bytes, warnings: string[] } | undefined>}
 */
export function runJob(verb, name, module, job) {
  finishJob();
  const own = (worker = new Worker("job.js", { type: "module" }));
  title.textContent = title.title = `${verb} ${name}`;
  bar.removeAttribute("value");
  box.hidden = cancel.disabled = false;
  module.then((module) => own.postMessage([module, job], job.kind === "encode" ? [job.parcel.buffer] : []));

  return new Promise((resolve) => {
    /** @param {MessageEvent<FromJob>} event */
    own.onmessage = ({ data }) => {
      if (own !== worker) return;
      if (data.kind === "progress") {
        bar.value = data.done;
        return;
      }
      own.terminate();
      worker = undefined;
      cancel.disabled = true;
      resolve(data);
    };
    own.onerror = (event) => {
      event.preventDefault();
      if (own !== worker) return;
      finishJob();
      const reason = event.message?.replace(/^(Uncaught )?Error: /, "") ?? "the code for it could not be fetched";
      // A RuntimeError is a WebAssembly trap, most likely from running out of memory, and names no
      // file.
      const text = reason.includes("RuntimeError") ? `${name}: there is not enough memory for it (${reason})` : reason;
      notify({ text, is_error: true });
      resolve(undefined);
    };
  });
}
