
// Making elements and wording numbers. Text from the data is only ever set as text.

/** How many rows a table, or links a list, shows at first. */
const ROWS_AT_ONCE = 200;

const byId = (id) => document.getElementById(id);

/** An element with these properties. Children are as for `fill`. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/** Replaces an element's children. Strings become text, arrays are spread, and `false` and `null` are skipped. */
function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child != null && child !== false);
  element.replaceChildren(...present);
}

const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(0)}%`;
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);

function duration(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  if (ms >= 100) return `${ms.toFixed(0)} ms`;
  if (ms >= 1) return `${ms.toFixed(1)} ms`;
  return `${(ms * 1000).toFixed(0)} µs`;
}

const code = (text) => make("code", {}, text);
const hint = (...text) => make("p", { className: "hint" }, text);
const button = (text, onclick) => make("button", { onclick }, text);
const scrolling = (table) => make("div", { className: "scroll" }, table);

function painted(tag, className, colour, style = {}) {
  const element = make(tag, { className });
  Object.assign(element.style, { background: colour ?? "var(--frame)" }, style);
  return element;
}

const swatch = (colour) => painted("span", "swatch", colour);

/** A bar as long as `part` is of `whole`. */
function bar(part, whole, colour) {
  return painted("div", "bar", colour, { width: `${(100 * part) / (whole || 1)}%` });
}

/** A short bar for the end of a row. */
const gauge = (part, whole) => make("div", { className: "gauge" }, bar(part, whole, "var(--accent)"));

const cell = (content, className = "", title = "") => make("td", { className, title }, content);
const row = (...cells) => make("tr", {}, cells);

/** A row that is chosen by a click, Enter or Space. The arrows move to its neighbours. */
function choiceRow(cells, choose) {
  const element = make("tr", { className: "choice", tabIndex: 0, onclick: choose }, cells);
  const focus = (neighbour) => neighbour?.matches(".choice") && neighbour.focus();
  const actions = new Map([
    ["Enter", choose],
    [" ", choose],
    ["ArrowDown", () => focus(element.nextElementSibling)],
    ["ArrowUp", () => focus(element.previousElementSibling)],
  ]);
  onKeys(element, actions);
  return element;
}

/** Gives an element actions by key. All other keys, and all shortcuts, stay the browser's. */
function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
    if (isShortcut || !actions.has(event.key)) return;
    event.preventDefault();
    actions.get(event.key)();
  });
}

/** A link within the page, which runs `follow`. */
function link(content, follow) {
  const onclick = (event) => {
    event.preventDefault();
    follow();
  };
  return make("a", { href: "#", onclick }, content);
}

/** A link to a function, or just its name if the page does not list it. */
function functionLink(build, name) {
  const text = make("code", { title: name }, shortName(name));
  const fn = build?.byName.get(name);
  return fn ? link(text, () => goToFunction(fn)) : text;
}

/** A sentence whose names in backquotes are links to the functions of `build`, if there is one. */
function sentence(build, text) {
  return text.split("`").map((part, index) => (index % 2 ? functionLink(build, part) : part));
}

function joined(items, separator) {
  return items.flatMap((item, index) => (index ? [separator, item] : [item]));
}
