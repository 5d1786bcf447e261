// The panel's rows as HTML. A row's strings are inserted as text, never as markup.

/** @typedef {{ input: (input: Input) => void, choose: (role: Role) => void }} Handlers */

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function create(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/** The elements of the rows that are shown, keyed by the fields that `update` cannot change. @type {Map<string, HTMLElement>} */
let shown = new Map();

/** Reuses the elements of existing rows, so that a slider survives being dragged. @param {Row[]} rows @param {Handlers} handlers */
export function showRows(rows, handlers) {
  const key = (/** @type {Row} */ row) => JSON.stringify([row.section, row.kind, row.label, "options" in row && row.options]);
  const wanted = new Map(rows.map((row) => [key(row), shown.get(key(row)) ?? build(row, handlers)]));
  shown.forEach((node, key) => wanted.has(key) || node.remove());
  shown = wanted;
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const row of rows) {
    const [node, section, place] = [shown.get(key(row)), element(row.section), counts.get(row.section) ?? 0];
    if (!node) continue;
    if (!node.isConnected) section.insertBefore(node, section.children[place] ?? null);
    counts.set(row.section, place + 1);
    update(node, row);
  }
}

/** @param {Row} row @param {Handlers} handlers */
function build(row, { input, choose }) {
  const { label } = row;
  const node = create("div", { className: `row ${row.kind}`, role: "group", ariaLabel: label }, create("span", { className: "label" }, label));
  const text = create("span", { className: "text" });
  const options = (/** @type {Node[]} */ ...parts) => create("div", { className: "options" }, ...parts);
  const button = (/** @type {string} */ name, /** @type {number} */ part) =>
    create("button", { onclick: () => input({ label, part, value: 0, is_held: false }) }, name);

  if (row.kind === "choice" || row.kind === "buttons") {
    node.append(options(...row.options.map(button)));
  } else if (row.kind === "files") {
    node.append(options(...row.options.map(([name, role]) => create("button", { onclick: () => choose(role) }, name))));
  } else if (row.kind === "stepper") {
    const [down, up] = ["−", "+"].map(button);
    [down.ariaLabel, up.ariaLabel] = [`Lower ${label}`, `Higher ${label}`];
    node.append(options(down, text, up));
  } else if (row.kind === "toggle") {
    node.append(Object.assign(button("", 0), { role: "switch", ariaLabel: label }));
  } else if (row.kind === "slider") {
    const ends = row.values.length > 1 ? [`${label} from`, `${label} to`] : [label];
    const ranges = ends.map((ariaLabel, part) => {
      const [min, max, step] = [row.min, row.max, (row.max - row.min) / 200].map(String);
      const range = Object.assign(document.createElement("input"), { type: "range", ariaLabel, min, max, step });
      range.oninput = range.onchange = ({ type }) => input({ label, part, value: range.valueAsNumber, is_held: type === "input" });
      return range;
    });
    node.append(text, create("div", { className: "track" }, ...ranges));
  } else if (row.kind === "reading") {
    text.dataset.reading = label;
    node.append(text);
  }
  return node;
}

/** @param {HTMLElement} node @param {Row} row */
function update(node, row) {
  const [text, buttons] = [node.querySelector("span.text"), node.querySelectorAll("button")];
  if ("text" in row && text && text.textContent !== row.text) {
    text.textContent = row.text;
    text.setAttribute("title", row.text);
  }
  if (row.kind === "choice") {
    buttons.forEach((button, index) => (button.ariaPressed = String(index === row.selected)));
  } else if (row.kind === "stepper") {
    buttons.forEach((button, index) => (button.disabled = !row.enabled[index]));
  } else if (row.kind === "toggle") {
    buttons[0].ariaChecked = String(row.on);
  } else if (row.kind === "slider") {
    const shares = [row.min, ...row.values].slice(-2).map((value) => (value - row.min) / (row.max - row.min));
    node.style.setProperty("--from", `${100 * shares[0]}%`);
    node.style.setProperty("--to", `${100 * shares[1]}%`);
    node.querySelectorAll("input").forEach((range, part) => {
      if (!range.matches(":active")) range.valueAsNumber = row.values[part];
      // Where two thumbs meet, the one that has room to move lies on top.
      range.style.zIndex = part === 0 && shares[0] > 0.5 ? "1" : "";
    });
  }
}
