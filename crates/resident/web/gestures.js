// The mouse, fingers and keys, as the stage's gestures.

/** For each of the camera's axes, the keys that move along it and against it. */
const KEYS = [["KeyD", "KeyA"], ["KeyE", "KeyQ"], ["KeyS", "KeyW"]];

/** @param {HTMLCanvasElement} canvas @param {(gesture: Gesture) => void} send */
export function watchGestures(canvas, send) {
  /** In heights of the picture, from its middle, with y up. @param {PointerEvent} event */
  const place = ({ clientX, clientY }) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return [(clientX - left - width / 2) / height, (top + height / 2 - clientY) / height];
  };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    send({ kind: "down", id: event.pointerId, at: place(event), pans: event.button !== 0 || event.shiftKey });
  };
  canvas.onpointermove = (event) => {
    if (event.buttons) send({ kind: "move", id: event.pointerId, at: place(event) });
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => send({ kind: "up", id: event.pointerId, time: event.timeStamp / 1000 });
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 20);
    // A pinch on a touchpad comes as small steps with the control key.
    send({ kind: "zoom", factor: Math.exp(-Math.max(-300, Math.min(300, pixels)) / (event.ctrlKey ? 100 : 500)) });
  };

  /** @type {Set<string>} */
  const held = new Set();
  const sendKeys = () => send({ kind: "keys", direction: KEYS.map(([more, less]) => +held.has(more) - +held.has(less)) });
  addEventListener("keydown", ({ code, ctrlKey, metaKey, repeat }) => {
    if (repeat || ctrlKey || metaKey || !KEYS.flat().includes(code)) return;
    held.add(code);
    sendKeys();
  });
  addEventListener("keyup", ({ code }) => held.delete(code) && sendKeys());
  addEventListener("blur", () => {
    held.clear();
    sendKeys();
  });
}
