// The page's main thread. It starts the stage, which is the worker that renders, and forwards input
// to it.

import { element, showRows } from "./controls.js";
import { watchGestures } from "./gestures.js";
import { finishJob, runJob } from "./jobs.js";
import { clearNotices, notify } from "./notices.js";
import { describe, isStreamed } from "./sources.js";

const canvas = /** @type {HTMLCanvasElement} */ (element("canvas"));
const chooser = /** @type {HTMLInputElement} */ (element("chooser"));
const module = fetch("resident_bg.wasm").then(async (response) => {
  if (!response.ok) throw new Error(`its code could not be fetched (status ${response.status})`);
  return WebAssembly.compile(await response.arrayBuffer());
});
const stage = new Worker("stage.js", { type: "module" });
let hasStarted = false;

/** @param {ToStage} message @param {Transferable[]} transfer */
function send(message, transfer = []) {
  stage.postMessage(message, transfer);
}

/** Ends the demo, and covers the page with `reason` unless an earlier one is showing. @param {string} reason */
function stop(reason) {
  stage.terminate();
  finishJob();
  if (!element("reload").hidden) return;
  element("status").textContent = `The demo ${hasStarted ? "has stopped" : "could not start"}: ${reason}`;
  element("cover").hidden = element("reload").hidden = false;
}

/** @param {Source} source @param {Role} role */
async function open(source, role) {
  clearNotices();
  const decoded = await runJob("Opening", describe(source), module, { kind: "decode", source });
  if (decoded) send({ kind: "open", parcel: decoded.bytes, role, source }, [decoded.bytes.buffer]);
}

/** @param {string} name @param {Bytes} parcel */
async function save(name, parcel) {
  const encoded = await runJob("Saving", name, module, { kind: "encode", parcel });
  if (!encoded) return;
  finishJob();
  const href = URL.createObjectURL(new Blob([encoded.bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  encoded.warnings.forEach((text) => notify({ text, is_error: false }));
}

/** @param {Role} role */
function choose(role) {
  chooser.onchange = () => {
    const files = [...(chooser.files ?? [])];
    // Otherwise the same file could not be chosen twice.
    chooser.value = "";
    if (files.length > 0) open(files, role);
  };
  chooser.click();
}

/** @param {boolean} isUnfolded */
function unfold(isUnfolded) {
  document.body.classList.toggle("unfolded", isUnfolded);
  element("fold").ariaExpanded = String(isUnfolded);
}

/** @param {MessageEvent<FromStage>} event */
stage.onmessage = ({ data }) => {
  if (data.kind === "report") {
    showRows(data.rows, { input: (input) => send({ kind: "input", input }), choose });
    data.notices.forEach(notify);
  } else if (data.kind === "notice") {
    notify(data.notice);
  } else if (data.kind === "drawn") {
    hasStarted = element("cover").hidden = true;
  } else if (data.kind === "opened") {
    finishJob({ onlyIfDone: true });
  } else {
    save(data.name, data.parcel);
  }
};
/** @param {ErrorEvent} event */
stage.onerror = (event) => {
  event.preventDefault();
  stop(event.message?.replace(/^(Uncaught )?Error: /, "") ?? "its code could not be fetched");
};

element("reload").onclick = () => location.reload();
element("open").onclick = () => choose("any");
element("fold").onclick = () => unfold(!document.body.classList.contains("unfolded"));
unfold(innerWidth >= 1100);

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (event.dataTransfer?.files.length) open([...event.dataTransfer.files], "any");
});

function sendSize() {
  send({ kind: "size", width: canvas.clientWidth, height: canvas.clientHeight, density: devicePixelRatio });
}

async function checkWebGpu() {
  if (!isSecureContext) throw new Error("it needs WebGPU, which browsers offer only over HTTPS or on localhost");
  if (await navigator.gpu?.requestAdapter()) return;
  const isPartial = await navigator.gpu?.requestAdapter({ featureLevel: "compatibility" });
  if (isPartial) throw new Error("it needs all of WebGPU, and this device has only its compatibility mode");
  throw new Error("it needs WebGPU, which this browser does not offer or has turned off");
}

try {
  await checkWebGpu();
  sendSize();
  new ResizeObserver(sendSize).observe(canvas);
  const address = new URLSearchParams(location.search).get("url");
  document.body.classList.toggle("awaiting", Boolean(address));
  const offscreen = canvas.transferControlToOffscreen();
  send({ kind: "start", module: await module, canvas: offscreen, awaitsFile: Boolean(address) }, [offscreen]);
  watchGestures(canvas, (gesture) => send({ kind: "gesture", gesture }));
  if (address && isStreamed(address)) send({ kind: "stream", address });
  else if (address) open(address, "any");
} catch (error) {
  stop(error instanceof Error ? error.message : String(error));
}
