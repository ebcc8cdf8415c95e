
// The figures, the passes, reuse, the critical path and the modules.

const summary = data.summary;

function showFigures() {
  const subject = buildCounts.size === 1 ? data.builds[0].module : counted(buildCounts.size, "module");
  byId("subject").textContent = subject;
  document.title = `${subject} – respin ${data.version} profile`;
  const figures = [
    ["Elapsed", duration(summary.wall_ms)],
    ["CPU in respin", duration(summary.cpu_ms)],
    ["Critical path", duration(summary.critical_path.ms)],
    ["Recompiled", `${count(summary.recompiled)} of ${count(summary.functions)}`],
    summary.builds > 1 && ["Builds", count(summary.builds)],
  ];
  const figure = ([title, value]) => make("div", {}, make("dt", {}, title), make("dd", {}, value));
  fill(byId("figures"), figures.filter(Boolean).map(figure));
}

function showPasses() {
  const own = summary.phases.find((it) => it.name === "profile");
  const rows = [...summary.passes, ...summary.phases.filter((it) => it !== own)];
  rows.sort((a, b) => b.self_ms - a.self_ms);
  if (own) byId("own-time").textContent = `Without the ${duration(own.self_ms)} spent gathering this profile.`;
  const total = sum(rows, (it) => it.self_ms);
  const titles = ["Pass or other work", "", "Self time", "Share", "Runs", "Changes", "Reuses", "Removed"];
  const heading = (title, index) => make("th", { className: index ? "" : "left" }, title);
  const line = (it) => {
    const isPass = summary.passes.includes(it);
    return row([
      { className: isPass ? "left" : "left hint", content: it.name },
      { className: "fill", content: bar(it.self_ms, rows[0].self_ms, colours.get(it.name)) },
      duration(it.self_ms),
      percent(it.self_ms, total),
      count(it.runs),
      ...[it.changes, it.reuses, it.removed].map((number) => (isPass ? count(number) : "")),
    ]);
  };
  fill(byId("passes"), make("tr", {}, titles.map(heading)), rows.map(line));
}

function showReuse() {
  const states = Object.entries(STATE_COLOURS)
    .map(([state, colour]) => ({ state, colour, number: functions.filter((fn) => fn.state === state).length }))
    .filter((it) => it.number > 0);
  const part = (it) => painted("div", "", it.colour, { flex: it.number });
  const legend = ({ state, colour, number }) => {
    const onclick = (event) => {
      event.preventDefault();
      filterFunctions(state, (fn) => fn.state === state);
    };
    return make("span", {}, swatch(colour), make("a", { href: "#list", onclick }, `${count(number)} ${state}`));
  };
  const causes = new Map();
  for (const { cause } of functions) {
    if (cause) causes.set(cause.summary, (causes.get(cause.summary) ?? 0) + 1);
  }
  const words = (text) => ({ className: "fill", content: sentence(null, text), title: text });
  const cause = ([text, number]) =>
    row([words(text), counted(number, "function")], () => filterFunctions(text, (fn) => fn.cause?.summary === text));
  const stop = (fn) => row([words(fn.stop), "stopped"], () => showFunction(fn, true));
  const rows = [
    [...causes].sort((a, b) => b[1] - a[1]).slice(0, ROWS_AT_ONCE).map(cause),
    functions.filter((fn) => fn.stop).slice(0, ROWS_AT_ONCE).map(stop),
  ];
  const hits = `${count(summary.module_hits)} of ${counted(summary.builds, "module")} came whole from the cache. `;
  const queries = `${count(summary.queries_run)} queries ran, and ${count(summary.queries_validated)} were still valid.`;
  fill(
    byId("reuse"),
    make("div", { className: "stack" }, states.map(part)),
    make("p", { className: "legend" }, states.map(legend)),
    make("div", { className: "scroll" }, make("table", { id: "causes" }, rows)),
    hint(summary.module_hits > 0 && hits, queries),
  );
}

function showPath() {
  const path = summary.critical_path;
  const build = builds.get(path.build);
  const step = (it) =>
    row([{ className: "fill", content: link(build, it.name) }, duration(it.ms), track(it.ms, path.ms)]);
  const place = hasSeveralBuilds ? ` in ${path.module}` : "";
  const limit = `no number of threads gets below ${duration(path.ms)}${place}`;
  fill(
    byId("path"),
    hint(path.functions.length > 0 ? `Each function waits for the one before, so ${limit}.` : "No pass ran."),
    make("div", { className: "scroll" }, make("table", {}, path.functions.slice(-ROWS_AT_ONCE).map(step))),
  );
}

function showModules() {
  const sorted = [...data.builds].sort((a, b) => b.ms - a.ms);
  const line = (build) => {
    const all = build.functions.length + build.functions_left_out;
    const cells = [
      { className: "fill name", content: build.title, title: build.title },
      build.is_cached ? "from the cache" : counted(all, "function"),
      duration(build.ms),
      track(build.ms, sorted[0].ms),
    ];
    return row(cells, () => filterFunctions(build.title, (fn) => fn.build === build));
  };
  const rest = data.builds_left_out + Math.max(0, sorted.length - ROWS_AT_ONCE);
  fill(
    byId("modules"),
    make("h2", {}, "Time by module"),
    make("div", { className: "scroll" }, make("table", {}, sorted.slice(0, ROWS_AT_ONCE).map(line))),
    rest > 0 && hint(`${counted(rest, "quicker module")} not shown here.`),
  );
}

showFigures();
showPasses();
showReuse();
showPath();
if (hasSeveralBuilds) showModules();
const [firstFunction] = listFunctions();
if (firstFunction) showFunction(firstFunction, false);
