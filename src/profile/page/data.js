// The data that respin put into the page, with the links and names that the other scripts need.

const data = JSON.parse(document.getElementById("data").textContent);
const summary = data.summary;
const passNames = new Set(summary.passes.map((row) => row.name));

const builds = new Map(data.builds.map((build) => [build.number, build]));
const hasSeveralBuilds = data.builds.length > 1;
/** The builds of each module, the latest last. */
const buildsByModule = new Map();
/** The functions of all builds. */
const functions = [];
/** The errors of each module whose latest build failed. */
const failures = new Map(Object.entries(data.failures));

for (const build of data.builds) {
  if (!buildsByModule.has(build.module)) buildsByModule.set(build.module, []);
  build.ordinal = buildsByModule.get(build.module).push(build);
  build.title = build.ordinal > 1 ? `${build.module} (build ${build.ordinal})` : build.module;
  build.byName = new Map(build.functions.map((fn) => [fn.name, fn]));
  for (const fn of build.functions) {
    completeFunction(fn, build);
    functions.push(fn);
  }
}
// Some errors come after the build itself, such as an output that cannot be written.
for (const module of failures.keys()) {
  const latest = buildsByModule.get(module)?.at(-1);
  if (latest) latest.has_failed = true;
}

function completeFunction(fn, build) {
  const sizesOf = (pair) => pair && { before: pair[0], after: pair[1] };
  fn.build = build;
  fn.shortName = shortName(fn.name);
  fn.size = sizesOf(fn.size);
  fn.steps = fn.steps.map(([pass, stage, ms, sizes]) => ({ pass, stage, ms, sizes: sizesOf(sizes) }));
  fn.state = stateOf(fn);
}

function stateOf(fn) {
  if (fn.is_cached && !fn.cause) return "from the cache";
  // A build that was cancelled, or that failed early, does not get to its causes.
  const ranPass = fn.steps.some((step) => passNames.has(step.pass));
  return fn.cause || ranPass ? "recompiled" : "reused";
}

/** clang puts the body of a kernel in a function with a long prefix, which would hide its name. */
function shortName(name) {
  return name.replace(/^__clang_ocl_kern_imp_(.+)/s, "$1 (body)");
}

/** Whether two things are about the same run of a pass. A pass may be at several stages. */
function isSameStep(a, b) {
  return a.pass === b.pass && a.stage === b.stage;
}

/** Stands for a function before any pass. */
const AS_READ = { pass: null, stage: null };

// Spans that mostly wait for the ones inside them have no colour.
const COLOURLESS = new Set([
  "task", "build", "optimize", "read", "passes", "program", "lints", "queries", "profile",
]);
const PASS_COLOURS = ["#5b9bef", "#f5a054", "#5cc48a", "#ef7f86", "#b493ee", "#e5c84a", "#4fc4d3", "#ee8fcf"];
const OTHER_COLOURS = ["#a7bccf", "#cdbba0", "#a9c7b4", "#c6b0c2", "#bfc48f", "#9fc5c9"];
const STATE_COLOURS = { recompiled: "#f5a054", reused: "#5cc48a", "from the cache": "#5b9bef" };

/** The colour of each pass, and of other work. */
const colours = new Map();
assignColours(summary.passes, PASS_COLOURS);
assignColours(summary.phases.filter((row) => !COLOURLESS.has(row.name)), OTHER_COLOURS);

function assignColours(rows, palette) {
  for (const [index, row] of rows.entries()) colours.set(row.name, palette[index % palette.length]);
}
