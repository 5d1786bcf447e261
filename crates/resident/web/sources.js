// Reading files that the user chose, or that are at a URL. Reads block, so only workers make them.

const REFUSED = "it could not be fetched; its server must be reachable, and allow this page (CORS)";

/** @param {Source} source */
export function names(source) {
  if (typeof source !== "string") return source.map((file) => file.name);
  const last = source.split(/[?#]/)[0].split("/").pop() || source;
  try {
    return [decodeURIComponent(last)];
  } catch {
    return [last];
  }
}

/** @param {Source} source */
export function describe(source) {
  const all = names(source);
  return all.length > 1 ? `${all.length} files` : all[0];
}

/** Whether it is the address of a streamed SOG. @param {string} address */
export function isStreamed(address) {
  return names(address)[0].toLowerCase() === "lod-meta.json";
}

/** @param {string} address */
export function resolve(address) {
  const url = URL.parse(address, location.href);
  if (url?.protocol !== "https:" && url?.protocol !== "http:") throw new Error(`${address}: this is not a web address`);
  return url;
}

/** @param {string} address @param {(done: number) => void} report @returns {Promise<Bytes>} */
export function download(address, report) {
  const request = new XMLHttpRequest();
  request.open("GET", resolve(address));
  request.responseType = "arraybuffer";
  request.onprogress = ({ loaded, total }) => total > 0 && report(loaded / total);
  return new Promise((done) => {
    request.onloadend = done;
    request.send();
  }).then(() => body(request, `${address}: `));
}

/** @param {XMLHttpRequest} request @param {string} prefix */
function body({ status, response }, prefix = "") {
  if (status !== 200) throw new Error(prefix + (status ? `its server answered with status ${status}` : REFUSED));
  return new Uint8Array(/** @type {ArrayBuffer} */ (response));
}

/**
 * A function from the name of one of `source`'s files, or of a companion that it names, to the bytes.
 * @param {Source} source @param {Bytes} [fetched] What is at the address, if that is known.
 * @returns {(name: string) => Bytes}
 */
export function reader(source, fetched) {
  if (typeof source !== "string") {
    return (name) => {
      // Chosen files come without their folders.
      const file = source.find((file) => file.name === name.split("/").pop());
      if (!file) throw new Error("it was not among the files; choose them all together");
      return new Uint8Array(new FileReaderSync().readAsArrayBuffer(file));
    };
  }
  return (name) => {
    const [own, isOwn] = [resolve(source), name === names(source)[0]];
    if (isOwn && fetched) return fetched;
    const url = isOwn ? own : new URL(name.split("/").map(encodeURIComponent).join("/"), own);
    // A scene must not be able to make the page fetch whatever it likes.
    if (!url.href.startsWith(new URL(".", own).href)) throw new Error("it is outside the scene's folder");
    const request = new XMLHttpRequest();
    request.open("GET", url, false);
    request.responseType = "arraybuffer";
    try {
      request.send();
    } catch {
      throw new Error(REFUSED);
    }
    return body(request);
  };
}
