
// The parts that never change: the figures, failures, passes, reuse, critical path and modules.

function showFigures() {
  const modules = new Set([...buildsByModule.keys(), ...failures.keys()]);
  const subject = modules.size === 1 ? [...modules][0] : counted(modules.size, "module");
  byId("subject").textContent = subject;
  document.title = `${failures.size > 0 ? "Failed: " : ""}${subject} – respin ${data.version} profile`;
  const figure = (title, value) => make("div", {}, make("dt", {}, title), make("dd", {}, value));
  fill(
    byId("figures"),
    figure("Elapsed", duration(summary.wall_ms)),
    figure("CPU in respin", duration(summary.cpu_ms)),
    figure("Critical path", duration(summary.critical_path.ms)),
    figure("Recompiled", `${count(summary.recompiled)} of ${count(summary.functions)}`),
    summary.builds > 1 && figure("Builds", count(summary.builds)),
  );
}

function showFailures() {
  const isOnlyBuild = failures.size === 1 && summary.builds <= 1;
  const errorLine = ({ place, code, message }) => make("li", {}, `${place}: error[${code}]: ${message}`);
  const describe = ([module, { errors, errors_left_out }]) => [
    !isOnlyBuild && make("p", { className: "name" }, module),
    make("ul", {}, errors.map(errorLine), errors_left_out > 0 && make("li", {}, counted(errors_left_out, "more error"))),
  ];
  byId("failures").hidden = false;
  fill(
    byId("failures"),
    make("h2", {}, isOnlyBuild ? "The build failed" : `${counted(failures.size, "module")} failed to build`),
    make("div", { className: "scroll" }, [...failures].slice(0, ROWS_AT_ONCE).map(describe)),
    summary.builds > 0 && hint("The figures cover the work that was done up to the errors."),
  );
}

function showPasses() {
  const ownCost = summary.phases.find((work) => work.name === "profile");
  if (ownCost) {
    const cost = duration(ownCost.self_ms);
    fill(byId("own-time"), `The times of passes, modules and functions leave out the ${cost} spent on this profile.`);
  }
  const all = [...summary.passes, ...summary.phases.filter((work) => work !== ownCost)];
  all.sort((a, b) => b.self_ms - a.self_ms);
  const total = sum(all, (work) => work.self_ms);

  const heading = (title, className = "") => make("th", { className }, title);
  const headings = row(
    heading("Pass or other work", "left"),
    heading(""),
    heading("Self time"),
    ["Share", "Runs", "Changes", "Reuses", "Removed"].map((title) => heading(title, "optional")),
  );
  const rowOf = (work) => {
    const isPass = summary.passes.includes(work);
    const passCounts = [work.changes, work.reuses, work.removed];
    return row(
      cell(work.name, isPass ? "left" : "left hint"),
      cell(bar(work.self_ms, all[0].self_ms, colours.get(work.name)), "fill bars"),
      cell(duration(work.self_ms)),
      cell(percent(work.self_ms, total), "optional"),
      cell(count(work.runs), "optional"),
      passCounts.map((number) => cell(isPass ? count(number) : "", "optional")),
    );
  };
  fill(byId("passes"), headings, all.map(rowOf));
}

function showReuse() {
  const hits = `${count(summary.module_hits)} of ${counted(summary.builds, "module")} came whole from the cache. `;
  const queries = `${count(summary.queries_run)} queries ran, and ${count(summary.queries_validated)} were still valid.`;
  fill(
    byId("reuse"),
    functions.length > 0 && statesAndLegend(),
    scrolling(make("table", { id: "causes" }, causeRows(), stopRows())),
    hint(summary.module_hits > 0 && hits, queries),
  );
}

function statesAndLegend() {
  const parts = [];
  const legend = [];
  for (const [state, colour] of Object.entries(STATE_COLOURS)) {
    const number = functions.filter((fn) => fn.state === state).length;
    if (number === 0) continue;
    parts.push(painted("div", "", colour, { flex: number }));
    legend.push(make("span", {}, swatch(colour), link(`${count(number)} ${state}`, () => goToFilter("state", state))));
  }
  return [make("div", { className: "stack" }, parts), make("p", { className: "legend" }, legend)];
}

const sentenceCell = (text) => cell(sentence(null, text), "fill", text);

/** A row for each cause, the commonest first. */
function causeRows() {
  const numbers = new Map();
  for (const { cause } of functions) {
    if (cause) numbers.set(cause.summary, (numbers.get(cause.summary) ?? 0) + 1);
  }
  const rowOf = ([cause, number]) =>
    choiceRow([sentenceCell(cause), cell(counted(number, "function"))], () => goToFilter("cause", cause));
  const commonestFirst = [...numbers].sort(([, a], [, b]) => b - a);
  return commonestFirst.slice(0, ROWS_AT_ONCE).map(rowOf);
}

/** A row for each function at which a change stopped. */
function stopRows() {
  const rowOf = (fn) => choiceRow([sentenceCell(fn.stop), cell("stopped")], () => goToFunction(fn));
  return functions.filter((fn) => fn.stop).slice(0, ROWS_AT_ONCE).map(rowOf);
}

function showCriticalPath() {
  const path = summary.critical_path;
  if (path.functions.length === 0) {
    fill(byId("path"), hint(summary.recompiled > 0 ? "The build stopped before it had one." : "No pass ran."));
    return;
  }
  const build = builds.get(path.build);
  const rowOf = ({ name, ms }) => row(cell(functionLink(build, name), "fill"), cell(duration(ms)), cell(gauge(ms, path.ms)));
  const place = hasSeveralBuilds ? ` in ${path.module}` : "";
  fill(
    byId("path"),
    hint(`Each function waits for the one before, so no number of threads gets below ${duration(path.ms)}${place}.`),
    scrolling(make("table", {}, path.functions.slice(-ROWS_AT_ONCE).map(rowOf))),
  );
}

function showModules() {
  const slowestFirst = [...data.builds].sort((a, b) => b.ms - a.ms);
  const rowOf = (build) => {
    const cells = [
      cell(build.title, "fill name", build.title),
      resultCell(build),
      cell(duration(build.ms)),
      cell(gauge(build.ms, slowestFirst[0].ms), "optional"),
    ];
    return choiceRow(cells, () => goToFilter("in", build.title));
  };
  const notShown = data.builds_left_out + Math.max(0, slowestFirst.length - ROWS_AT_ONCE);
  fill(
    byId("modules"),
    make("h2", {}, "Time by module"),
    scrolling(make("table", {}, slowestFirst.slice(0, ROWS_AT_ONCE).map(rowOf))),
    notShown > 0 && hint(`${counted(notShown, "quicker module")} not shown here.`),
  );
}

function resultCell(build) {
  if (build.has_failed) return cell("failed", "failed");
  if (build.is_cached) return cell("from the cache");
  return cell(counted(build.functions.length + build.functions_left_out, "function"));
}
