
// The list of functions, and one function's IR pass by pass.

const ROWS_AT_ONCE = 200;
const COLUMNS = [
  ["Function", "fill", (a, b) => (a.name < b.name ? -1 : Number(a.name > b.name))],
  ["Time", "", (a, b) => b.ms - a.ms],
  ["", ""],
  ["Read", "", (a, b) => (b.size?.[0] ?? 0) - (a.size?.[0] ?? 0)],
  ["Left", "", (a, b) => (b.size?.[1] ?? 0) - (a.size?.[1] ?? 0)],
  ["IR", "", (a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length)],
];
const list = { column: COLUMNS[1], filter: null, shown: ROWS_AT_ONCE, chosen: null, rows: new Map() };
const slowest = functions.reduce((most, fn) => Math.max(most, fn.ms), 0);

/** Narrows the list to the functions that pass `test`, which `name` describes. */
function filterFunctions(name, test) {
  Object.assign(list, { filter: { name, test }, shown: ROWS_AT_ONCE });
  byId("search").value = "";
  const [first] = listFunctions();
  if (first) showFunction(first, true);
}

function listFunctions() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const matches = functions.filter((fn) => {
    fn.words ??= `${fn.name}\n${hasSeveralBuilds ? fn.build.title : ""}`.toLowerCase();
    return words.every((word) => fn.words.includes(word)) && (list.filter?.test(fn) ?? true);
  });
  matches.sort(list.column[2]);
  list.rows = new Map(matches.slice(0, list.shown).map((fn) => [fn, functionRow(fn)]));
  list.rows.get(list.chosen)?.classList.add("chosen");
  const update = (change) => () => {
    Object.assign(list, change);
    listFunctions();
  };
  const heading = (column) => {
    const [title, className, order] = column;
    const sorter = order && make("button", { onclick: update({ column }) }, title);
    return make("th", { className, ariaSort: column === list.column ? "other" : null }, sorter);
  };
  const rest = matches.length - list.rows.size;
  const showMore = update({ shown: list.shown + 5 * ROWS_AT_ONCE });
  const more = rest > 0 && row([{ className: "fill hint", content: `Show more of ${count(rest)}` }], showMore);
  fill(byId("functions"), make("tr", {}, COLUMNS.map(heading)), [...list.rows.values()], more);
  const leftOut = sum(data.builds, (build) => build.functions_left_out);
  fill(
    byId("matches"),
    `${count(matches.length)} of ${counted(functions.length, "function")}`,
    list.filter && [`: ${list.filter.name} `, make("button", { onclick: update({ filter: null }) }, "Show all")],
    leftOut > 0 && `. ${count(leftOut)} more, of the quickest modules, are left out`,
  );
  return matches;
}

function functionRow(fn) {
  const place = hasSeveralBuilds && make("span", { className: "hint" }, ` ${fn.build.title}`);
  const content = [swatch(STATE_COLOURS[fn.state]), shortName(fn.name), place];
  const cells = [
    { className: "fill name", content, title: `${fn.name} in ${fn.build.title}: ${fn.state}` },
    duration(fn.ms),
    track(fn.ms, slowest),
    ...(fn.size?.map(count) ?? ["", ""]),
    fn.changes.length ? "✓" : "",
  ];
  return row(cells, () => showFunction(fn, false));
}

function showFunction(fn, scrolls) {
  list.rows.get(list.chosen)?.classList.remove("chosen");
  list.rows.get(fn)?.classList.add("chosen");
  list.chosen = fn;
  timeline.mark(fn);
  const build = fn.build;
  const facts = [fn.is_kernel ? "kernel" : "function", build.title, duration(fn.ms)];
  if (fn.size) {
    const [before, after] = fn.size;
    facts.push(`${counted(before, "instruction")} read, ${after ? `${count(after)} left` : "not in the output"}`);
  }
  const callers = build.functions.filter((other) => other.callees.includes(fn.name));
  const links = (id, title, names) => {
    const shown = joined(names.slice(0, ROWS_AT_ONCE).map((name) => link(build, name)), ", ");
    return names.length > 0 && make("p", { id }, title, shown, names.length > ROWS_AT_ONCE && ", …");
  };
  const reason = fn.cause?.cause === "first-build" ? fn.cause.summary : fn.cause?.reason;
  const reuse = fn.is_cached ? "From the disk cache." : "Reused: no pass ran on it.";
  const cause = reason ? ["Recompiled: ", sentence(build, reason), "."] : reuse;
  fill(
    byId("detail"),
    make("h2", { className: "name" }, fn.name),
    hint(facts.join(" · "), " ", make("button", { onclick: timeline.reveal }, "Find in the timeline")),
    make("p", { id: "cause" }, swatch(STATE_COLOURS[fn.state]), cause),
    fn.stop && make("p", { id: "stop" }, "The change stops here: ", sentence(build, fn.stop), "."),
    links("callees", "Uses ", fn.callees),
    links("callers", "Used by ", callers.map((caller) => caller.name)),
    passByPass(fn),
  );
  showFirstChange(byId("ir"));
  if (scrolls) byId("explorer").scrollIntoView({ block: "nearest" });
}

function passByPass(fn) {
  const steps = new Map(fn.steps.map(([label, stage, ms, sizes]) => [stage ?? label, { label, stage, ms, sizes }]));
  const changes = new Map(fn.changes.map((change) => [change.stage, change]));
  const view = make("div", { id: "ir" });
  const buttons = make("div", { className: "steps" });
  const add = (label, note, change) => {
    const button = make("button", { disabled: !change }, swatch(colours.get(label)), label, make("small", {}, note));
    button.onclick = () => {
      for (const other of buttons.children) other.ariaPressed = String(other === button);
      fill(view, listing(change));
      showFirstChange(view);
    };
    buttons.append(button);
  };
  if (changes.has(null)) add("as read", counted(fn.size[0], "instruction"), changes.get(null));
  const stages = new Set([...fn.changes.map((it) => it.stage), ...fn.steps.filter((it) => it[3]).map((it) => it[1])]);
  for (const stage of [...stages].filter((stage) => stage !== null).sort((a, b) => a - b)) {
    const [step, change] = [steps.get(stage), changes.get(stage)];
    const note = step?.sizes ? `${step.sizes.map(count).join(" → ")}, ${duration(step.ms)}` : "reused";
    add(step?.label ?? change.pass, note, change);
    steps.delete(stage);
  }
  buttons.lastChild?.click();

  const rest = new Map();
  for (const { label, ms } of steps.values()) rest.set(label, (rest.get(label) ?? 0) + ms);
  const others = [...rest].sort((a, b) => b[1] - a[1]).slice(0, 6);
  const isLeftOut = fn.cause && !fn.changes.length;
  const advice = [code(`--filter-print-funcs=${fn.name}`), " includes it."];
  return [
    buttons,
    view,
    isLeftOut && make("p", { id: "left-out" }, "Its IR was left out, to keep this page small. ", advice),
    others.length > 0 && hint("Other time: ", others.map(([label, ms]) => `${label} ${duration(ms)}`).join(", ")),
  ];
}

function showFirstChange(view) {
  const line = view.querySelector(".added, .removed");
  if (line) view.querySelector(".ir").scrollTop = line.offsetTop - 4 * line.offsetHeight;
}

function listing({ stage, text, lines_left_out }) {
  const lines = text.split("\n").slice(0, -1);
  const kinds = { "+": "added", "-": "removed", "@": "hunk" };
  const name = (line) => /^. +(%\S+) = /.exec(line)?.[1];
  const named = (sign) => new Map(lines.filter((line) => line[0] === sign).map((line) => [name(line), line]));
  const partners = stage === null ? {} : { "+": named("-"), "-": named("+") };
  const element = (line) => {
    const partner = name(line) && partners[line[0]]?.get(name(line));
    const className = `line ${(stage !== null && kinds[line[0]]) || ""}`;
    return make("div", { className }, partner ? marked(line, partner) : line || " ");
  };
  const advice = ["; ", code("--filter-print-funcs"), " keeps more, and ", code("--print-changed"), " shows all."];
  return [
    lines.length > 0
      ? make("div", { className: "ir" }, make("div", {}, lines.map(element)))
      : hint("The pass changed nothing that is printed."),
    lines_left_out > 0 && make("p", { id: "cut" }, `${counted(lines_left_out, "more line")} left out`, advice),
  ];
}

/** A line with the words marked that its other version lacks. */
function marked(line, other) {
  const split = (text) => text.slice(1).split(/([\s,()[\]<>]+)/);
  const known = new Set(split(other));
  return [line[0], split(line).map((word, index) => (index % 2 || known.has(word) ? word : make("mark", {}, word)))];
}

byId("search").oninput = () => {
  list.shown = ROWS_AT_ONCE;
  listFunctions();
};
