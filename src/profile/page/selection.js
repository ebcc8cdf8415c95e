
// What the user has chosen. It is kept in the page's address, so it outlasts a reload. All is kept
// by name there, as `respin watch` may have replaced the page by then.

const selection = {
  /** The function in the detail view, or null. */
  fn: null,
  /** Its `{ pass, stage }` whose IR is shown, or null for the last that changed it. */
  step: null,
  search: "",
  /** The title of the column by which the list is sorted. */
  sort: "Time",
  /** `{ kind, value }`, where the kind is one of FILTERS; or null. */
  filter: null,
};

/** What each kind of filter compares with its value. */
const FILTERS = {
  state: (fn) => fn.state,
  cause: (fn) => fn.cause?.summary,
  in: (fn) => fn.build.title,
};

/** Shows a function in the detail view. */
function selectFunction(fn, step = null) {
  Object.assign(selection, { fn, step });
  markChosenRow();
  showDetail();
  timeline.redraw();
  saveFunction();
}

/** The same from elsewhere on the page, so the view and the focus move too. */
function goToFunction(fn, step = null) {
  selectFunction(fn, step);
  byId("detail").focus({ preventScroll: true });
  byId("detail").scrollIntoView({ block: "nearest" });
}

/** Changes the search, the order or the filter of the list. */
function changeList(changes) {
  Object.assign(selection, changes);
  showList();
  const { search, sort, filter } = selection;
  const filters = Object.keys(FILTERS).map((kind) => [kind, filter?.kind === kind ? filter.value : null]);
  save({ search: search || null, sort, ...Object.fromEntries(filters) });
}

/** Narrows the list, and goes there. */
function goToFilter(kind, value) {
  changeList({ filter: { kind, value }, search: "" });
  const [first] = matchingFunctions();
  if (first) selectFunction(first);
  byId("list").focus({ preventScroll: true });
  byId("list").scrollIntoView({ block: "nearest" });
}

function saveFunction() {
  const { fn, step } = selection;
  const isLatest = fn.build === buildsByModule.get(fn.build.module).at(-1);
  save({
    module: fn.build.module,
    build: isLatest ? null : fn.build.ordinal,
    function: fn.name,
    pass: step && (step.pass ?? ""),
    stage: step?.stage,
  });
}

const addressed = () => new URLSearchParams(location.hash.slice(1));

/** Sets some parts of the address, and removes those that are null. */
function save(parts) {
  const address = addressed();
  for (const [key, value] of Object.entries(parts)) {
    if (value == null) address.delete(key);
    else address.set(key, value);
  }
  try {
    history.replaceState(null, "", `#${address}`);
  } catch {
    // A sandboxed frame may not change its address. The page works all the same.
  }
}

/**
 * Shows what the address says, or else the first function. That leaves the address alone: a
 * function that a failed build lacks is then shown again after the next one.
 */
function restoreSelection() {
  const address = addressed();
  const kind = Object.keys(FILTERS).find((kind) => address.has(kind));
  selection.search = address.get("search") ?? "";
  selection.sort = address.get("sort") ?? "Time";
  selection.filter = kind ? { kind, value: address.get(kind) } : null;

  const ofModule = buildsByModule.get(address.get("module")) ?? [];
  const build = ofModule[address.get("build") - 1] ?? ofModule.at(-1);
  const fn = build?.byName.get(address.get("function"));
  selection.fn = fn ?? matchingFunctions()[0] ?? null;
  selection.step = null;
  if (fn && address.has("pass")) {
    const stage = address.has("stage") ? Number(address.get("stage")) : null;
    selection.step = { pass: address.get("pass") || null, stage };
  }
  showList();
  showDetail();
  timeline.redraw();
}
