// A worker that decodes or encodes one set of files, and is then ended.

import start, { decode, encode } from "./resident.js";
import { download, names, reader } from "./sources.js";

/** @param {FromJob} message @param {Transferable[]} transfer */
function send(message, transfer = []) {
  postMessage(message, { transfer });
}

/** @param {number} from @param {number} to */
function reporter(from, to) {
  let last = 0;
  return (/** @type {number} */ done) => {
    if (done - last < 0.01) return;
    last = done;
    send({ kind: "progress", done: from + (to - from) * done });
  };
}

/** @param {ToJob} job @returns {Promise<[Bytes, ...string[]]>} */
async function run(job) {
  if (job.kind === "encode") return /** @type {[Bytes, ...string[]]} */ (encode(job.parcel));
  const { source } = job;
  const fetched = typeof source === "string" ? await download(source, reporter(0, 0.5)) : undefined;
  return [/** @type {Bytes} */ (decode(names(source), reader(source, fetched), reporter(fetched ? 0.5 : 0, 1)))];
}

/** @param {MessageEvent<[WebAssembly.Module, ToJob]>} event */
onmessage = ({ data: [module, job] }) =>
  start({ module_or_path: module })
    .then(() => run(job))
    .then(([bytes, ...warnings]) => send({ kind: "finished", bytes, warnings }, [bytes.buffer]))
    .catch(reportError);
