// Uses a report as a person would. It runs in the page, after the page's own script.

function run(check) {
  let verdict = "passed";
  try {
    check();
    expect(faults.length === 0, faults.join());
    expect(performance.getEntriesByType("resource").length === 0, "the page loads something");
    expect(document.documentElement.scrollWidth <= innerWidth, "the page is too wide");
  } catch (error) {
    verdict = `${error.stack} ${faults}`;
  }
  document.body.append(Object.assign(document.createElement("output"), { textContent: verdict }));
}

function expect(condition, what) {
  if (!condition) throw new Error(what);
}

const all = (selector) => [...document.querySelectorAll(selector)];
const textOf = (selector) => all(selector).map((it) => it.textContent).join("\n");
const shows = (selector, text) => expect(textOf(selector).includes(text), `${selector}: ${textOf(selector)}`);

function search(text) {
  const box = document.querySelector("#search");
  box.value = text;
  box.dispatchEvent(new Event("input"));
  return all("#functions tr.choice");
}

/** Moves the pointer over the timeline until the tooltip has `text`, and returns that event. */
function pointAt(text) {
  const canvas = document.querySelector("#timeline");
  const box = canvas.getBoundingClientRect();
  for (let y = box.top + 25; y < box.bottom; y += 7) {
    for (let x = box.left; x < box.right; x += 2) {
      canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: x, clientY: y }));
      if (textOf("#tooltip:not([hidden])").includes(text)) return { clientX: x, clientY: y };
    }
  }
  throw new Error(`no bar has ${text}`);
}

function afterEdit() {
  const name = '<img src=x onerror="window.attacked=1"></' + "script><!" + "--&amp;\\";
  shows("#subject", "<i>.ll");
  shows("#reuse", "2 recompiled");
  shows("#reuse", "1 reused");
  shows("#causes", `the body of ${name} changed`);
  search("alone")[0].click();
  shows("#cause", "Reused");
  search("").find((row) => row.cells[0].textContent === "k").click();
  shows("#cause", `k inlines ${name}, whose body changed`);
  all(".steps button").find((button) => button.textContent.startsWith("inline")).click();
  shows("#ir .removed", 'call i32 @"<img src=x');
  shows("#ir .added", "shl i32 %x, 4");
  all("#cause a")[1].click();
  shows("#detail h2", name);
  all("#detail .hint button")[0].click();
  pointAt(name);
  all("#causes tr")[0].click();
  shows("#matches", "2 of 3 functions");
  expect(!window.attacked && all("img, i").length === 0, "a name became markup");
}

function large() {
  expect(all("*").length < 20000, "the page has too many elements");
  shows("#passes", "simplify");
  expect(all("#ir .added, #ir .removed").length > 0, "the slowest function has no IR");
  expect(functions.length === data.summary.functions && functions.length > 1000, "functions are missing");
  search(functions.find((fn) => fn.changes.length === 0).name).find((row) => !row.textContent.includes("✓")).click();
  shows("#left-out", "--filter-print-funcs");
  search("switch_buffer_by_offset_1x64_be")[0].click();
  all(".steps button")[0].click();
  shows("#cut", "more lines left out");

  scrollTo(0, 0);
  const place = pointAt("whirlpool_transform");
  document.querySelector("#timeline").dispatchEvent(new PointerEvent("pointerup", place));
  shows("#detail h2", "whirlpool_transform");
}

function coldBatch() {
  shows("#causes", "not in the cache");
  const row = all("#modules tr").find((row) => row.textContent.includes("darktable-basic.ll"));
  row.click();
  shows("#matches", "darktable-basic.ll");
  shows("#detail .hint", "darktable-basic.ll");
}

function warmBatch() {
  shows("#reuse", `${data.builds.length} of ${data.builds.length} modules came whole from the cache`);
  shows("#modules", "from the cache");
}
