"""Uses a report as a person would: checks.py CHECK PAGE. profile.rs makes the pages."""

import sys
from pathlib import Path

from browser import Report, opened
from playwright.sync_api import expect

BODY = "__clang_ocl_kern_imp_scale"
PRESSED = '#steps button[aria-pressed="true"]'
UNITS_IN_MS = {"s": 1000, "ms": 1, "µs": 0.001}


def milliseconds(text: str) -> float:
    number, unit = text.split()
    return float(number) * UNITS_IN_MS[unit]


def keyboard(report: Report) -> None:
    # One walk by Tab leads through every part of the page, and through each row of the list.
    stops = ["#zoom-in", "#timeline", "#reuse a", "#causes tr", "#path a", "#search", "#skip"]
    for stop in [*stops, "#functions button", *["#functions tr"] * 3]:
        report.tab_to(stop)
    last = report.focused()
    report.press("Shift+Tab")
    middle = report.focused()
    assert middle != last and middle.startswith("#functions tr")
    report.press("ArrowDown")
    assert report.focused() == last
    report.press("Space")
    expect(report.all("#functions tr.chosen")).to_be_focused()
    report.press("ArrowUp")
    report.press("Enter")
    assert report.focused() == middle
    expect(report.all("#functions tr.chosen")).to_be_focused()

    # Other keys stay the browser's.
    report.page.evaluate("addEventListener('keydown', (key) => (window.lastKey = key))")
    for key in ["PageDown", "End", "Home", "x", "Escape", "Control+Enter"]:
        report.press(key)
        assert not report.page.evaluate("lastKey.defaultPrevented"), key

    report.tab_to("#steps button as read")
    report.press("Enter")
    report.shows(PRESSED, "as read")
    report.tab_to("#ir div")

    # A control that remakes a part of the page leaves the focus there.
    report.all("#functions th button", "Function").press("Enter")
    assert report.focused() == "#functions button Function"
    expect(report.all("#functions tr.choice td.name")).to_have_text(
        ["helper", "scale", "scale (body)"]
    )
    report.all("#skip").press("Enter")
    report.tab_to("#cause" if report.all("#cause a").count() else "#calle")
    report.press("Enter")
    expect(report.all("#detail")).to_be_focused()


def search_and_reload(report: Report) -> None:
    for name in report.all("#functions td.name").all_text_contents():
        report.search(name)
        report.shows("#functions td.name", name)
    expect(report.search(BODY)).to_have_count(1)
    expect(report.search("scale (body)")).to_have_count(1)

    # Not the slowest function, and not its last step.
    report.all("#causes tr").first.click()
    report.search("")
    report.all("#functions tr.choice").last.click()
    report.all("#steps button").first.click()
    report.all("#functions th button", "Read").click()
    report.search("e")
    parts = ["#detail h2", PRESSED, "#ir", "#matches", "#functions", ".chosen", "th[aria-sort]"]
    before = [report.all(part).text_content() for part in parts]
    report.page.reload()
    assert [report.all(part).text_content() for part in parts] == before
    expect(report.all("#search")).to_have_value("e")

    # An address from another build's page does no harm.
    report.page.goto(report.page.url.split("#")[0] + "#module=x&function=gone&sort=?&stage=z")
    expect(report.all("#functions tr.choice").first).to_have_class("choice chosen")


def bars(report: Report) -> None:
    report.search("body").click()
    report.all("#detail button", "Find in the timeline").click()
    passes = [bar for bar in report.bars() if bar["name"] == BODY and bar["stage"] is not None]
    results = set()
    for bar in (bar for bar in passes if bar["width"] > 3):
        report.click_bar(bar)
        expect(report.all("#detail h2")).to_have_text(BODY)
        assert report.all(PRESSED).inner_text().splitlines()[0] == bar["label"]
        assert f"pass={bar['label']}&stage={bar['stage']}" in report.page.url
        is_idle = "no change" in report.all(PRESSED).inner_text()
        assert is_idle == ("changed nothing" in report.all("#ir").inner_text())
        results.add((bar["label"], is_idle))
    assert len(results) > 3 and {is_idle for _, is_idle in results} == {False, True}, results


def failed(report: Report) -> None:
    report.shows("#failures", "The build failed")
    report.shows("#failures li", "in/bad.cl:3:3: error[")
    assert report.page.title().startswith("Failed")
    rows = report.all("#functions tr.choice").all()
    assert rows
    for row in rows:
        row.click()
        report.shows("#left-out", "the build failed")
        expect(report.all("#detail")).not_to_contain_text("--filter-print-funcs")


def failed_batch(report: Report) -> None:
    report.shows("#failures", "1 module failed")
    expect(report.all("#modules tr", "failed")).to_contain_text("bad.cl")
    expect(report.all("#failures")).not_to_contain_text("good.cl")


def never_started(report: Report) -> None:
    report.shows("#subject", "in/good.cl")
    report.shows("#failures li", "invalid-config")
    report.all("#zoom-out").click()
    expect(report.search("k")).to_have_count(0)


def after_edit(report: Report) -> None:
    # No thread gets more time than passes, give or take a tick of the clock.
    elapsed, cpu = map(milliseconds, report.all("#figures dd").all_text_contents()[:2])
    assert cpu <= 3 * (elapsed + 10), (cpu, elapsed)

    name = '<img src=x onerror="window.attacked=1"></script><!--&amp;\\'
    expect(report.all("#failures")).to_be_hidden()
    report.shows("#subject", "<i>.ll")
    report.shows("#reuse", "2 recompiled")
    report.shows("#reuse", "1 reused")
    report.shows("#causes", f"the body of {name} changed")
    report.search("alone").click()
    report.shows("#cause", "Reused")
    report.search("")
    report.all("#functions td.name").get_by_text("k", exact=True).click()
    report.shows("#cause", f"k inlines {name}, whose body changed")
    report.all("#steps button", "inline").click()
    report.shows("#ir .removed", 'call i32 @"<img src=x')
    report.shows("#ir .added", "shl i32 %x, 4")
    report.all("#cause a").nth(1).click()
    report.page.reload()
    report.shows("#detail h2", name)
    report.all("#detail button", "Find in the timeline").click()
    widest = max((bar for bar in report.bars() if bar["name"] == name), key=lambda it: it["width"])
    report.all("#timeline").hover(position=widest["middle"])
    report.shows("#tooltip", name)
    report.all("#causes tr").first.click()
    report.shows("#matches", "2 of 3 functions")
    assert not report.page.evaluate("window.attacked") and report.all("img, i").count() == 0


def large(report: Report) -> None:
    assert report.all("*").count() < 20_000
    report.shows("#passes", "simplify")
    assert report.all("#ir .added, #ir .removed").count() > 0
    assert report.page.evaluate("functions.length === summary.functions && functions.length > 1000")
    report.all("#functions tr", "Show more").press("Enter")
    expect(report.all("#functions tr.choice").nth(200)).to_be_focused()

    left_out = report.page.evaluate("functions.find((fn) => fn.changes.length === 0).name")
    report.search(left_out).filter(has_not_text="✓").first.click()
    report.shows("#left-out", "--filter-print-funcs")
    report.search("switch_buffer_by_offset_1x64_be").first.click()
    report.all("#steps button").first.click()
    report.shows("#cut", "more lines left out")

    named = (bar for bar in report.bars() if bar["name"] and bar["label"] == "queries")
    widest = max(named, key=lambda bar: bar["width"])
    report.click_bar(widest)
    expect(report.all("#detail h2")).to_have_text(widest["name"])


def cold_batch(report: Report) -> None:
    # The modules together take no longer than the work in them, which leaves out the profile's.
    modules = report.page.evaluate("sum(data.builds, (build) => build.ms)")
    work = sum(map(milliseconds, report.all("#passes td:nth-child(3)").all_text_contents()))
    assert modules <= 1.01 * work, (modules, work)

    report.shows("#causes", "not in the cache")
    report.all("#modules tr", "darktable-basic.ll").click()
    report.shows("#matches", "darktable-basic.ll")
    report.shows("#detail .hint", "darktable-basic.ll")

    # Names and bars have room at any width.
    for width in [360, 640, 641, 768, 960, 1100, 1280, 1920]:
        report.page.set_viewport_size({"width": width, "height": 800})
        report.settle()
        report.check_width()
        for part in ["#passes .bar", "#functions td.name", "#modules .name", "#causes .fill"]:
            box = report.all(part).first.bounding_box()
            assert box and box["width"] >= (50 if "bar" in part else 100), (width, part, box)


def warm_batch(report: Report) -> None:
    modules = report.page.evaluate("data.builds.length")
    report.shows("#reuse", f"{modules} of {modules} modules came whole from the cache")
    report.shows("#modules", "from the cache")


if __name__ == "__main__":
    check, file = sys.argv[1:]
    with opened(Path(file)) as report:
        globals()[check](report)
