
// The selected function: why it was recompiled, and its IR pass by pass.

function showDetail() {
  const { fn } = selection;
  if (!fn) {
    fill(byId("detail"));
    return;
  }
  const callers = fn.build.functions.filter((other) => other.callees.includes(fn.name));
  fill(
    byId("detail"),
    make("h2", { className: "name" }, fn.name),
    hint(factsOf(fn).join(" · "), " ", button("Find in the timeline", () => timeline.reveal())),
    make("p", { id: "cause" }, swatch(STATE_COLOURS[fn.state]), causeOf(fn)),
    fn.stop && make("p", { id: "stop" }, "The change stops here: ", sentence(fn.build, fn.stop), "."),
    linkList("callees", "Uses ", fn.build, fn.callees),
    linkList("callers", "Used by ", fn.build, callers.map((caller) => caller.name)),
    make("div", { id: "steps", className: "steps" }),
    make("div", { id: "ir" }),
    whyIrIsMissing(fn),
    otherTimes(fn),
  );
  showSteps(fn);
}

function factsOf(fn) {
  const facts = [fn.is_kernel ? "kernel" : "function", fn.build.title, duration(fn.ms)];
  if (fn.size) {
    const left = fn.size.after > 0 ? `${count(fn.size.after)} left` : "not in the output";
    facts.push(`${counted(fn.size.before, "instruction")} read, ${left}`);
  }
  if (fn.build.has_failed) facts.push("the build failed");
  return facts;
}

function causeOf(fn) {
  if (fn.state === "from the cache") return "From the disk cache.";
  if (fn.state === "reused") return "Reused: no pass ran on it.";
  if (!fn.cause) return "Recompiled.";
  const reason = fn.cause.cause === "first-build" ? fn.cause.summary : fn.cause.reason;
  return ["Recompiled: ", sentence(fn.build, reason), "."];
}

function linkList(id, title, build, names) {
  if (names.length === 0) return null;
  const links = names.slice(0, ROWS_AT_ONCE).map((name) => functionLink(build, name));
  return make("p", { id }, title, joined(links, ", "), names.length > links.length && ", …");
}

/** Advice is given only where respin has said that it left the IR out, as only then does it help. */
function whyIrIsMissing(fn) {
  if (fn.changes.length > 0 || fn.state !== "recompiled") return null;
  const say = (...text) => make("p", { id: "left-out" }, text);
  const advice = [code(`--filter-print-funcs=${fn.name}`), " includes it."];
  if (fn.omission === "size") return say("Its IR was left out, to keep this page small. ", advice);
  if (fn.omission === "filter") return say("Its IR was left out, as other functions were asked for. ", advice);
  if (fn.build.has_failed) return say("It has no IR here, as the build failed first.");
  return say("It has no IR here: that is kept only for the passes of the pipeline, once they are done.");
}

/** The longest of the work on a function that did not change it. */
function otherTimes(fn) {
  const times = new Map();
  for (const { pass, ms } of fn.steps.filter((step) => !step.sizes)) {
    times.set(pass, (times.get(pass) ?? 0) + ms);
  }
  const longest = [...times].sort(([, a], [, b]) => b - a).slice(0, 6);
  return longest.length > 0 && hint("Other time: ", longest.map(([pass, ms]) => `${pass} ${duration(ms)}`).join(", "));
}

// The steps. Each is a `{ pass, stage }` with the `run` of the pass, unless its result was reused,
// and the `change` with its IR, unless there is none.

/** The steps that changed a function, and the selected one even if it did not, in their order. */
function stepsOf(fn) {
  const candidates = [...fn.changes, ...fn.steps.filter((step) => step.sizes)];
  if (selection.step) candidates.push(selection.step);
  const steps = [];
  for (const candidate of candidates) {
    const isIt = (other) => isSameStep(other, candidate);
    const run = fn.steps.find(isIt);
    const change = fn.changes.find(isIt);
    if ((run || change) && !steps.some(isIt)) steps.push({ pass: candidate.pass, stage: candidate.stage, run, change });
  }
  // A pass that is outside the pipeline has no stage, and comes last.
  const position = (step) => (step.pass === null ? -1 : (step.stage ?? Number.MAX_SAFE_INTEGER));
  return steps.sort((a, b) => position(a) - position(b));
}

function showSteps(fn) {
  const steps = stepsOf(fn);
  const buttons = steps.map((step) => {
    const choose = () => {
      selection.step = { pass: step.pass, stage: step.stage };
      saveFunction();
      show(step);
    };
    const title = step.pass ?? "as read";
    return button([swatch(colours.get(step.pass)), title, make("small", {}, noteOn(fn, step))], choose);
  });
  const show = (shown) => {
    for (const [index, step] of steps.entries()) buttons[index].ariaPressed = String(step === shown);
    fill(byId("ir"), irOf(fn, shown));
    scrollToFirstChange();
  };
  fill(byId("steps"), buttons);
  const selected = selection.step && steps.find((step) => isSameStep(step, selection.step));
  const first = selected ?? steps.findLast((step) => step.change);
  if (first) show(first);
}

function noteOn(fn, { pass, run }) {
  if (pass === null) return fn.size && counted(fn.size.before, "instruction");
  if (!run) return "reused";
  const effect = run.sizes ? `${count(run.sizes.before)} → ${count(run.sizes.after)}` : "no change";
  return `${effect}, ${duration(run.ms)}`;
}

function irOf(fn, { pass, run, change }) {
  if (change) return listing(change);
  if (!run.sizes) return hint(code(pass), " ran, and changed nothing.");
  // If all its IR is missing, the page has said why.
  return fn.changes.length > 0 && hint(code(pass), " runs outside the pipeline, so its changes are not listed.");
}

function scrollToFirstChange() {
  const line = byId("ir").querySelector(".added, .removed");
  if (line) line.closest(".ir").scrollTop = line.offsetTop - 4 * line.offsetHeight;
}

// The IR.

const DIFF_CLASSES = new Map([["+", "added"], ["-", "removed"], ["@", "hunk"]]);

/** A function as it was read, or a unified diff. */
function listing({ pass, text, lines_left_out }) {
  const lines = text.split("\n").slice(0, -1);
  if (lines.length === 0) return hint("The pass changed nothing that is printed.");
  const elements = pass === null ? lines.map((line) => lineElement(line || " ")) : diffLines(lines);
  const advice = [code("--filter-print-funcs"), " keeps more, and ", code("--print-changed"), " shows all."];
  return [
    make("div", { className: "ir", tabIndex: 0, role: "group", ariaLabel: "IR" }, make("div", {}, elements)),
    lines_left_out > 0 && make("p", { id: "cut" }, `${counted(lines_left_out, "more line")} left out; `, advice),
  ];
}

const lineElement = (content, kind = "") => make("div", { className: `line ${kind}` }, content);

/** Where a value is both removed and added, the words in which the two lines differ are marked. */
function diffLines(lines) {
  const valueOf = (line) => /^. +(%\S+) = /.exec(line)?.[1];
  const definitions = (sign) => {
    const defining = lines.filter((line) => line[0] === sign && valueOf(line));
    return new Map(defining.map((line) => [valueOf(line), line]));
  };
  const opposites = new Map([["+", definitions("-")], ["-", definitions("+")]]);
  return lines.map((line) => {
    const otherVersion = opposites.get(line[0])?.get(valueOf(line));
    return lineElement(otherVersion ? marked(line, otherVersion) : line || " ", DIFF_CLASSES.get(line[0]));
  });
}

/** A line of a diff with the words marked that its other version lacks. */
function marked(line, otherVersion) {
  // Words and what is between them take turns.
  const split = (text) => text.slice(1).split(/([\s,()[\]<>]+)/);
  const known = new Set(split(otherVersion));
  const mark = (part, index) => (index % 2 === 1 || known.has(part) ? part : make("mark", {}, part));
  return [line[0], split(line).map(mark)];
}
