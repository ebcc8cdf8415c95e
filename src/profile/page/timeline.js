
// The timeline: a lane for each thread, with a row for each level of spans.

const timeline = (() => {
  const [ROW, AXIS, GAP, MARGIN] = [15, 20, 8, 92];
  const [canvas, tooltip, words] = [byId("timeline"), byId("tooltip"), data.timeline.words];
  const context = canvas.getContext("2d");
  let [height, total] = [AXIS, 1];
  const lanes = data.timeline.threads.map((thread) => {
    const rows = [];
    for (const [depth, start, length, label, name, build] of thread.bars) {
      const bar = { start, length, label: words[label], name: words[name], build: builds.get(build) };
      (rows[depth] ??= []).push(bar);
      total = Math.max(total, start + length);
    }
    rows.forEach((bars) => bars.sort((a, b) => a.start - b.start));
    const top = height;
    height += Math.max(rows.length, 2) * ROW + GAP;
    const busy = data.summary.threads.find((it) => it.name === thread.name)?.ms ?? 0;
    return { name: thread.name, rows, top, busy };
  });
  let [from, to, chosen, drag, isDue] = [0, total, null, null, false];
  const scale = () => (canvas.clientWidth - MARGIN) / (to - from);
  const timeAt = (x) => from + (x - MARGIN) / scale();
  const isChosen = (bar) => chosen && bar.name === chosen.name && bar.build === chosen.build;

  function draw() {
    isDue = false;
    const [width, ratio, style] = [canvas.clientWidth, devicePixelRatio, getComputedStyle(canvas)];
    const theme = (name) => style.getPropertyValue(`--${name}`);
    Object.assign(canvas, { width: width * ratio, height: height * ratio });
    canvas.style.height = `${height}px`;
    context.scale(ratio, ratio);
    Object.assign(context, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
    drawAxis(width, theme);
    for (const lane of lanes) {
      context.fillStyle = theme("line");
      context.fillRect(0, lane.top - GAP / 2, width, 1);
      context.fillStyle = theme("text");
      context.fillText(lane.name, 0, lane.top + ROW / 2, MARGIN - 6);
      context.fillStyle = theme("muted");
      context.fillText(`${percent(lane.busy, data.summary.wall_ms)} busy`, 0, lane.top + 1.5 * ROW);
      lane.rows.forEach((bars, depth) => drawRow(bars, lane.top + depth * ROW, width, theme));
    }
  }

  function drawAxis(width, theme) {
    const least = 90 / scale();
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
    const digits = Math.max(0, -Math.floor(Math.log10(step / 1000)));
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
      const x = Math.round(MARGIN + (time - from) * scale());
      context.fillStyle = theme("line");
      context.fillRect(x, 0, 1, height);
      context.fillStyle = theme("muted");
      if (x + 50 < width) context.fillText(`${(time / 1000).toFixed(digits)} ms`, x + 4, 7);
    }
  }

  function drawRow(bars, y, width, theme) {
    const [pixels, frame, text, accent] = [scale(), theme("frame"), theme("text"), theme("accent")];
    let drawn = 0;
    for (const bar of bars) {
      if (bar.start > to) break;
      const left = Math.max(MARGIN, MARGIN + (bar.start - from) * pixels);
      const right = Math.min(width, MARGIN + (bar.start + bar.length - from) * pixels);
      // Many bars fall on one pixel, and the first stands for them.
      if (right <= Math.max(drawn, MARGIN) && !(right > MARGIN && isChosen(bar))) continue;
      const [room, colour] = [Math.max(right - left, 1), colours.get(bar.label)];
      const isMarked = isChosen(bar) && !colour;
      context.fillStyle = isMarked ? accent : (colour ?? frame);
      context.fillRect(left, y, room > 3 ? room - 1 : room, ROW - 1);
      drawn = left + room;
      const letters = Math.floor((room - 6) / 6.5);
      if (letters < 3) continue;
      const label = caption(bar);
      context.fillStyle = isMarked ? theme("card") : colour ? "#14181d" : text;
      const shown = label.length > letters ? `${label.slice(0, letters - 1)}…` : label;
      context.fillText(shown, left + 3, y + ROW / 2, room - 5);
    }
  }

  function caption(bar) {
    if (bar.label === "build" || bar.label === "task") return bar.build?.title ?? bar.label;
    return bar.label === "queries" ? shortName(bar.name) : bar.label;
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  function look(start, length) {
    length = Math.min(total, Math.max(length, 20));
    from = Math.min(Math.max(start, 0), total - length);
    to = from + length;
    redraw();
  }

  function zoom(factor, centre = (from + to) / 2) {
    if ((to - from) * factor >= 20) look(centre - (centre - from) * factor, (to - from) * factor);
  }

  function barAt({ offsetX, offsetY }) {
    const lane = lanes.findLast((lane) => lane.top <= offsetY);
    const bars = (offsetX >= MARGIN && lane?.rows[Math.floor((offsetY - lane.top) / ROW)]) || [];
    const [time, slack] = [timeAt(offsetX), 1 / scale()];
    const bar = bars.findLast((bar) => bar.start <= time);
    return bar && time <= bar.start + bar.length + slack ? bar : null;
  }

  function showTooltip(event) {
    const bar = drag ? null : barAt(event);
    tooltip.hidden = !bar;
    if (!bar) return;
    fill(
      tooltip,
      make("b", {}, bar.label),
      ` ${duration(bar.length / 1000)}`,
      bar.name !== undefined && make("div", { className: "name" }, bar.name),
      bar.build && make("div", { className: "hint" }, bar.build.title),
    );
    tooltip.style.left = `${Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 20)}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  }

  canvas.onpointerdown = (event) => {
    drag = { x: event.clientX, from, hasMoved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (drag) {
      drag.hasMoved ||= Math.abs(event.clientX - drag.x) > 3;
      look(drag.from - (event.clientX - drag.x) / scale(), to - from);
    }
    showTooltip(event);
  };
  canvas.onpointerup = (event) => {
    const bar = drag?.hasMoved ? null : barAt(event);
    const fn = bar?.build?.byName.get(bar.name);
    drag = null;
    if (fn) showFunction(fn, true);
    else if (bar) look(bar.start, bar.length);
  };
  canvas.onpointerleave = canvas.onpointercancel = () => ([tooltip.hidden, drag] = [true, null]);
  const onWheel = (event) => {
    // Without a key, the wheel scrolls the page. A pinch counts as Ctrl.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 200), timeAt(event.offsetX));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
  byId("zoom-in").onclick = () => zoom(0.5);
  byId("zoom-out").onclick = () => zoom(2);
  byId("zoom-all").onclick = () => look(0, total);
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  const cutoff = data.timeline.cutoff;
  byId("timeline-hint").textContent =
    "Click a bar to open it, drag to move, Ctrl and scroll to zoom." +
    (cutoff ? ` Spans of up to ${duration(cutoff / 1000)} are left out; --trace has them all.` : "");
  draw();

  return {
    mark(fn) {
      chosen = fn;
      redraw();
    },
    /** Zooms in on the longest span of the marked function. */
    reveal() {
      const bars = lanes.flatMap((lane) => lane.rows.flatMap((bars) => bars.filter(isChosen)));
      const bar = bars.sort((a, b) => b.length - a.length)[0];
      if (bar) look(bar.start - bar.length / 4, bar.length * 1.5);
      canvas.scrollIntoView({ block: "center" });
    },
  };
})();
