// The stage: the worker that owns the GPU and the canvas. It draws only while something changes.

import start, { Stage, Streamed } from "./resident.js";
import { names, reader, resolve } from "./sources.js";

/** @type {Stage | undefined} */
let stage;
/** Messages that arrived before the stage was ready. @type {ToStage[]} */
const early = [];
let size = { width: 1, height: 1, density: 1 };
let lastReport = "";
export let isDrawing = false;
/** Tells the page of the first frame. @type {Promise<void> | undefined} */
let announce;

/** @param {FromStage} message @param {Transferable[]} transfer */
function send(message, transfer = []) {
  postMessage(message, { transfer });
}

/** @param {Stage} stage */
function report(stage) {
  const json = stage.report();
  const { rows, notices, saving } = JSON.parse(json);
  if (json !== lastReport || notices.length > 0) send({ kind: "report", rows, notices });
  lastReport = json;
  const parcel = /** @type {Bytes | undefined} */ (stage.take_export());
  if (parcel) send({ kind: "save", name: saving, parcel }, [parcel.buffer]);
}

/** @param {Stage} stage */
async function draw(stage) {
  isDrawing = true;
  let [then, previous] = [NaN, Promise.resolve()];
  while (stage.wants_frame()) {
    const now = await new Promise(requestAnimationFrame);
    const finished = stage.frame(size.width, size.height, size.density, (now - then) / 1000 || 1 / 60);
    report(stage);
    // A GPU works on one frame while the next is recorded. Any more would only be lag.
    await (stage.is_software() ? finished : previous);
    [then, previous] = [now, finished];
    announce ??= finished.then(() => send({ kind: "drawn" }), reportError);
  }
  isDrawing = false;
}

/** @param {Stage} stage @param {string} address */
async function stream(stage, address) {
  const fetched = (async () => Streamed.fetch(new URL(".", resolve(address)).href, names(address)[0]))();
  await fetched.then(
    (scene) => stage.stream(scene),
    (error) => send({ kind: "notice", notice: { text: error.message, is_error: true } }),
  );
  report(stage);
}

/** @param {ToStage} message */
async function handle(message) {
  if (message.kind === "start") {
    await start({ module_or_path: message.module });
    stage = await Stage.create(message.canvas, message.awaitsFile);
    await Promise.all(early.splice(0).map(handle));
    return;
  }
  if (!stage) {
    early.push(message);
    return;
  }
  if (message.kind === "size") {
    size = message;
    stage.wake();
  } else if (message.kind === "gesture") {
    stage.gesture(JSON.stringify(message.gesture));
  } else if (message.kind === "input") {
    stage.input(JSON.stringify(message.input));
    // The page may be showing a value that was refused.
    lastReport = "";
    report(stage);
  } else if (message.kind === "stream") {
    await stream(stage, message.address);
  } else {
    stage.open(message.parcel, message.role, reader(message.source));
    report(stage);
    send({ kind: "opened" });
  }
  if (!isDrawing) await draw(stage);
}

/** @param {MessageEvent<ToStage>} event */
onmessage = ({ data }) => handle(data).catch(reportError);
