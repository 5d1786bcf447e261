// Errors and warnings, which stay until they are dismissed.

import { create, element } from "./controls.js";

/** @param {Notice} notice */
export function notify({ text, is_error }) {
  const list = element("notices");
  const dismiss = create("button", { onclick: () => notice.remove() }, "Dismiss");
  const notice = create("div", { className: is_error ? "message error" : "message" }, create("p", {}, text), dismiss);
  [...list.children].find((other) => other.textContent === notice.textContent)?.remove();
  list.prepend(notice);
}

export function clearNotices() {
  element("notices").replaceChildren();
}
