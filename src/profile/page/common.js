// The data, and what all parts of the page use. Text from the data is only ever set as text.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const builds = new Map(data.builds.map((build) => [build.number, build]));
const hasSeveralBuilds = data.builds.length > 1;
const functions = [];
const buildCounts = new Map();
for (const build of data.builds) {
  buildCounts.set(build.module, (buildCounts.get(build.module) ?? 0) + 1);
  const count = buildCounts.get(build.module);
  build.title = count > 1 ? `${build.module} (build ${count})` : build.module;
  build.byName = new Map(build.functions.map((fn) => [fn.name, fn]));
  for (const fn of build.functions) {
    fn.build = build;
    fn.state = fn.cause ? "recompiled" : fn.is_cached ? "from the cache" : "reused";
    functions.push(fn);
  }
}

/** An element with these properties. Children that are strings become text. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

function present(children) {
  return children.flat(2).filter((child) => child != null && child !== false);
}

function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(0)}%`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const code = (text) => make("code", {}, text);
const hint = (...text) => make("p", { className: "hint" }, text);

function duration(ms) {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return ms >= 1 ? `${ms.toFixed(ms >= 100 ? 0 : 1)} ms` : `${(ms * 1000).toFixed(0)} µs`;
}

// Spans that mostly wait for the ones inside them have no colour.
const FRAMES = new Set([
  "task", "build", "optimize", "read", "passes", "program", "version1", "lints", "queries", "profile",
]);
const PASS_COLOURS = ["#5b9bef", "#f5a054", "#5cc48a", "#ef7f86", "#b493ee", "#e5c84a", "#4fc4d3", "#ee8fcf"];
const OTHER_COLOURS = ["#a7bccf", "#cdbba0", "#a9c7b4", "#c6b0c2", "#bfc48f", "#9fc5c9"];
const STATE_COLOURS = { recompiled: "#f5a054", reused: "#5cc48a", "from the cache": "#5b9bef" };
const colours = new Map([
  ...data.summary.passes.map((row, index) => [row.name, PASS_COLOURS[index % PASS_COLOURS.length]]),
  ...data.summary.phases
    .filter((row) => !FRAMES.has(row.name))
    .map((row, index) => [row.name, OTHER_COLOURS[index % OTHER_COLOURS.length]]),
]);

function painted(tag, className, colour, style = {}) {
  const element = make(tag, { className });
  Object.assign(element.style, { background: colour ?? "var(--frame)" }, style);
  return element;
}

/** clang puts the body of a kernel in a function with a long prefix, which would hide its name. */
const shortName = (name) => name.replace(/^__clang_ocl_kern_imp_(.+)/s, "$1 (body)");

const swatch = (colour) => painted("span", "swatch", colour);
const bar = (part, whole, colour) => painted("div", "bar", colour, { width: `${(100 * part) / (whole || 1)}%` });
const track = (part, whole) => make("div", { className: "track" }, bar(part, whole, "var(--accent)"));

/** A table row. A cell is its content, or `{ className, content, title }`. */
function row(cells, onclick) {
  const cell = (it) =>
    it?.content === undefined
      ? make("td", {}, it)
      : make("td", { className: it.className, title: it.title ?? "" }, it.content);
  const element = make("tr", {}, cells.map(cell));
  if (onclick) {
    const onkeydown = (event) => event.key === "Enter" && onclick();
    Object.assign(element, { className: "choice", tabIndex: 0, onclick, onkeydown });
  }
  return element;
}

/** A link to a function, or just its name if the page does not list it. */
function link(build, name) {
  const [fn, text] = [build?.byName.get(name), make("code", { title: name }, shortName(name))];
  const onclick = (event) => {
    event.preventDefault();
    showFunction(fn, true);
  };
  return fn ? make("a", { href: "#detail", onclick }, text) : text;
}

/** A sentence whose quoted names are links. */
function sentence(build, text) {
  return text.split("`").map((part, index) => (index % 2 ? link(build, part) : part));
}

function joined(items, separator) {
  return items.flatMap((item, index) => (index ? [separator, item] : [item]));
}
