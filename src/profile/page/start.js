
// Fills the page.

showFigures();
if (failures.size > 0) showFailures();
showPasses();
showReuse();
showCriticalPath();
if (hasSeveralBuilds) showModules();
const timeline = new Timeline();
restoreSelection();

const searchBox = byId("search");
searchBox.placeholder = searchBox.ariaLabel = hasSeveralBuilds ? "Search functions and modules" : "Search functions";
searchBox.addEventListener("input", () => changeList({ search: searchBox.value }));
byId("skip").addEventListener("click", () => byId("detail").focus());
addEventListener("hashchange", restoreSelection);
