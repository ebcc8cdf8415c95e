
// The list of functions.

/** A column can be sorted if it has a `compare`. */
const COLUMNS = [
  { title: "Function", className: "fill", compare: (a, b) => a.shortName.localeCompare(b.shortName, "en") },
  { title: "Time", compare: (a, b) => b.ms - a.ms },
  { title: "" },
  { title: "Read", className: "optional", compare: (a, b) => (b.size?.before ?? 0) - (a.size?.before ?? 0) },
  { title: "Left", className: "optional", compare: (a, b) => (b.size?.after ?? 0) - (a.size?.after ?? 0) },
  { title: "IR", compare: (a, b) => Math.sign(b.changes.length) - Math.sign(a.changes.length) },
];

const longestFunctionMs = functions.reduce((longest, fn) => Math.max(longest, fn.ms), 0);
/** The row of each function that is in the table now. */
let functionRows = new Map();

/** The functions that pass the filter and have each word of the search, in the chosen order. */
function matchingFunctions() {
  const { search, filter, sort } = selection;
  const words = search.toLowerCase().split(/\s+/);
  const passesFilter = (fn) => !filter || FILTERS[filter.kind](fn) === filter.value;
  const hasWords = (fn) => words.every((word) => searchedText(fn).includes(word));
  const matches = functions.filter((fn) => passesFilter(fn) && hasWords(fn));
  return matches.sort(COLUMNS.find((column) => column.title === sort)?.compare ?? (() => 0));
}

/** All that a function's row calls it, and its name in the IR. */
function searchedText(fn) {
  fn.searchedText ??= [fn.shortName, fn.name, hasSeveralBuilds ? fn.build.title : ""].join("\n").toLowerCase();
  return fn.searchedText;
}

function showList(most = ROWS_AT_ONCE) {
  const matches = matchingFunctions();
  functionRows = new Map(matches.slice(0, most).map((fn) => [fn, functionRow(fn)]));
  const notShown = matches.length - functionRows.size;
  fill(
    byId("functions"),
    row(COLUMNS.map(columnHeading)),
    [...functionRows.values()],
    notShown > 0 && moreRow(notShown, most),
  );
  markChosenRow();
  showMatchCount(matches.length);
  // Setting it anew would move the caret.
  if (byId("search").value !== selection.search) byId("search").value = selection.search;
}

function markChosenRow() {
  for (const [fn, element] of functionRows) {
    const isChosen = fn === selection.fn;
    element.classList.toggle("chosen", isChosen);
    element.ariaCurrent = isChosen ? "true" : null;
  }
}

// A control that has the list made anew is itself replaced, so it says where the focus goes.

function columnHeading({ title, className = "", compare }, index) {
  const sort = () => {
    changeList({ sort: title });
    byId("functions").rows[0].cells[index].firstChild.focus();
  };
  const ariaSort = title === selection.sort ? "other" : null;
  return make("th", { className, ariaSort }, compare && button(title, sort));
}

function moreRow(notShown, shown) {
  const showMore = () => {
    showList(shown + 5 * ROWS_AT_ONCE);
    [...functionRows.values()][shown].focus();
  };
  return choiceRow([cell(`Show more of ${count(notShown)}`, "fill hint")], showMore);
}

function showMatchCount(matches) {
  const showAll = () => {
    changeList({ filter: null });
    byId("list").focus();
  };
  const leftOut = sum(data.builds, (build) => build.functions_left_out);
  fill(
    byId("matches"),
    `${count(matches)} of ${counted(functions.length, "function")}`,
    selection.filter && [`: ${selection.filter.value} `, button("Show all", showAll)],
    leftOut > 0 && `. ${count(leftOut)} more, of the quickest modules, are left out`,
  );
}

function functionRow(fn) {
  const place = hasSeveralBuilds && make("span", { className: "hint" }, ` ${fn.build.title}`);
  const name = [swatch(STATE_COLOURS[fn.state]), fn.shortName, place];
  const cells = [
    cell(name, "fill name", `${fn.name} in ${fn.build.title}: ${fn.state}`),
    cell(duration(fn.ms)),
    cell(gauge(fn.ms, longestFunctionMs)),
    cell(fn.size && count(fn.size.before), "optional"),
    cell(fn.size && count(fn.size.after), "optional"),
    cell(fn.changes.length > 0 && "✓"),
  ];
  return choiceRow(cells, () => selectFunction(fn));
}
