
// The timeline: a lane for each thread, with a row for each level of spans. Times are in µs.

const ROW_HEIGHT = 15;
const AXIS_HEIGHT = 20;
const LANE_GAP = 8;
/** The room for the threads' names. */
const MARGIN = 92;
const LETTER_WIDTH = 6.5;
const SHORTEST_VIEW = 20;

class Timeline {
  canvas = byId("timeline");
  context = this.canvas.getContext("2d");
  lanes = [];
  height = AXIS_HEIGHT;
  /** When the last bar ends. */
  end = 1;
  /** The stretch of time that is in view. */
  from = 0;
  to = 1;
  /** The bars on screen, as `{ bar, x, y, width }`. The pointer finds just what it sees. */
  drawn = [];
  drag = null;
  isRedrawDue = false;

  constructor() {
    for (const thread of data.timeline.threads) this.addLane(thread);
    this.to = this.end;
    this.listen();
    const { cutoff } = data.timeline;
    fill(
      byId("timeline-hint"),
      "Click a bar to open it, drag to move, Ctrl and scroll to zoom.",
      cutoff > 0 && ` Spans of up to ${duration(cutoff / 1000)} are left out; --trace has them all.`,
    );
    this.draw();
  }

  addLane(thread) {
    const { words } = data.timeline;
    const rows = [];
    for (const [depth, start, length, label, name, build, stage] of thread.bars) {
      rows[depth] ??= [];
      rows[depth].push({ start, length, stage, label: words[label], name: words[name], build: builds.get(build) });
      this.end = Math.max(this.end, start + length);
    }
    // A level may have no bars, if they were too short to keep.
    const sortedRows = Array.from(rows, (bars = []) => bars.sort((a, b) => a.start - b.start));
    const busyMs = summary.threads.find((it) => it.name === thread.name)?.ms ?? 0;
    this.lanes.push({ name: thread.name, rows: sortedRows, top: this.height, busyMs });
    this.height += Math.max(rows.length, 2) * ROW_HEIGHT + LANE_GAP;
  }

  // Where things are.

  /** Pixels for a µs. */
  get scale() {
    return Math.max(this.canvas.clientWidth - MARGIN, 1) / (this.to - this.from);
  }

  timeAt(x) {
    return this.from + (x - MARGIN) / this.scale;
  }

  barAt({ offsetX, offsetY }) {
    const isHit = ({ x, y, width }) => y <= offsetY && offsetY < y + ROW_HEIGHT && x <= offsetX && offsetX < x + width;
    return this.drawn.findLast(isHit)?.bar;
  }

  /** Brings a stretch of time into view, as far as there is any. */
  look(start, length) {
    const shown = Math.min(this.end, Math.max(length, SHORTEST_VIEW));
    this.from = Math.min(Math.max(start, 0), this.end - shown);
    this.to = this.from + shown;
    this.redraw();
  }

  /** The time `centre` stays in its place. */
  zoom(factor, centre = (this.from + this.to) / 2) {
    const length = (this.to - this.from) * factor;
    if (length >= SHORTEST_VIEW) this.look(centre - (centre - this.from) * factor, length);
  }

  /** Moves by a share of the view. */
  pan(share) {
    const length = this.to - this.from;
    this.look(this.from + share * length, length);
  }

  /** Zooms in on the longest span of the selected function. */
  reveal() {
    const bars = this.lanes.flatMap((lane) => lane.rows.flatMap((bars) => bars.filter(isOfSelectedFunction)));
    const [longest] = bars.sort((a, b) => b.length - a.length);
    if (longest) this.look(longest.start - longest.length / 4, longest.length * 1.5);
    this.canvas.focus({ preventScroll: true });
    this.canvas.scrollIntoView({ block: "center" });
  }

  // Drawing.

  redraw() {
    if (!this.isRedrawDue) requestAnimationFrame(() => this.draw());
    this.isRedrawDue = true;
  }

  draw() {
    const { canvas, context } = this;
    this.isRedrawDue = false;
    this.drawn = [];
    const style = getComputedStyle(canvas);
    const names = ["line", "text", "muted", "frame", "accent", "card"];
    this.theme = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    canvas.style.height = `${this.height}px`;
    this.width = canvas.clientWidth;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = "11px system-ui, sans-serif";
    context.textBaseline = "middle";
    this.drawAxis();
    for (const lane of this.lanes) this.drawLane(lane);
  }

  drawAxis() {
    // Ticks are 1, 2 or 5 times a power of ten apart, and at least 90 pixels.
    const { scale } = this;
    const least = 90 / scale;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
    const decimals = Math.max(0, -Math.floor(Math.log10(step / 1000)));
    for (let time = Math.ceil(this.from / step) * step; time <= this.to; time += step) {
      const x = Math.round(MARGIN + (time - this.from) * scale);
      this.rectangle(this.theme.line, x, 0, 1, this.height);
      const hasRoom = x + 50 < this.width;
      if (hasRoom) this.text(this.theme.muted, `${(time / 1000).toFixed(decimals)} ms`, x + 4, 7);
    }
  }

  drawLane({ name, rows, top, busyMs }) {
    this.rectangle(this.theme.line, 0, top - LANE_GAP / 2, this.width, 1);
    this.text(this.theme.text, name, 0, top + ROW_HEIGHT / 2, MARGIN - 6);
    this.text(this.theme.muted, `${percent(busyMs, summary.wall_ms)} busy`, 0, top + 1.5 * ROW_HEIGHT);
    for (const [depth, bars] of rows.entries()) this.drawRow(bars, top + depth * ROW_HEIGHT);
  }

  drawRow(bars, y) {
    const { scale } = this;
    let drawnUpTo = MARGIN;
    for (const bar of bars) {
      if (bar.start > this.to) break;
      const x = Math.max(MARGIN, MARGIN + (bar.start - this.from) * scale);
      const right = Math.min(this.width, MARGIN + (bar.start + bar.length - this.from) * scale);
      // Many bars fall on one pixel, and the first stands for them. The selected ones always show.
      const isHidden = right <= (isOfSelectedFunction(bar) ? MARGIN : drawnUpTo);
      if (isHidden) continue;
      const width = Math.max(right - x, 1);
      this.drawBar(bar, x, y, width);
      this.drawn.push({ bar, x, y, width });
      drawnUpTo = x + width;
    }
  }

  drawBar(bar, x, y, width) {
    const { background, ink } = this.coloursOf(bar);
    const gap = width > 3 ? 1 : 0;
    this.rectangle(background, x, y, width - gap, ROW_HEIGHT - 1);
    const letters = Math.floor((width - 6) / LETTER_WIDTH);
    if (letters < 3) return;
    const caption = captionOf(bar);
    const shown = caption.length > letters ? `${caption.slice(0, letters - 1)}…` : caption;
    this.text(ink, shown, x + 3, y + ROW_HEIGHT / 2, width - 5);
  }

  coloursOf(bar) {
    if (colours.has(bar.label)) return { background: colours.get(bar.label), ink: "#14181d" };
    if (isOfSelectedFunction(bar)) return { background: this.theme.accent, ink: this.theme.card };
    return { background: this.theme.frame, ink: this.theme.text };
  }

  rectangle(colour, x, y, width, height) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  text(colour, text, x, y, room) {
    this.context.fillStyle = colour;
    this.context.fillText(text, x, y, room);
  }

  // The pointer and the keys.

  listen() {
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.release(event));
    canvas.addEventListener("pointerleave", () => this.leave());
    canvas.addEventListener("pointercancel", () => this.leave());
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    const actions = new Map([
      ["ArrowLeft", () => this.pan(-0.25)],
      ["ArrowRight", () => this.pan(0.25)],
      ["+", () => this.zoom(0.5)],
      ["-", () => this.zoom(2)],
    ]);
    onKeys(canvas, actions);
    byId("zoom-in").onclick = () => this.zoom(0.5);
    byId("zoom-out").onclick = () => this.zoom(2);
    byId("zoom-all").onclick = () => this.look(0, this.end);
    // A scroll bar that appears changes the canvas's width, but not the window's.
    new ResizeObserver(() => this.redraw()).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.redraw());
  }

  press(event) {
    this.drag = { x: event.clientX, from: this.from, hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  move(event) {
    const { drag } = this;
    if (!drag) {
      showTooltip(this.barAt(event), event);
      return;
    }
    showTooltip(null);
    const distance = event.clientX - drag.x;
    drag.hasMoved ||= Math.abs(distance) > 3;
    if (drag.hasMoved) this.look(drag.from - distance / this.scale, this.to - this.from);
  }

  release(event) {
    const bar = this.drag?.hasMoved ? null : this.barAt(event);
    this.leave();
    const fn = bar?.build?.byName.get(bar.name);
    if (fn) goToFunction(fn, stepOf(bar));
    else if (bar) this.look(bar.start, bar.length);
  }

  leave() {
    this.drag = null;
    showTooltip(null);
  }

  turnWheel(event) {
    // Without a key, the wheel scrolls the page. A pinch counts as Ctrl.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(event.deltaY / 200), this.timeAt(event.offsetX));
  }
}

function isOfSelectedFunction(bar) {
  return selection.fn !== null && bar.name === selection.fn.name && bar.build === selection.fn.build;
}

/** The step that a click on a bar shows; null if the bar is about its function as a whole. */
function stepOf(bar) {
  if (passNames.has(bar.label)) return { pass: bar.label, stage: bar.stage };
  return bar.label === "parse" ? AS_READ : null;
}

function captionOf(bar) {
  if (bar.label === "build" || bar.label === "task") return bar.build?.title ?? bar.label;
  return bar.label === "queries" ? shortName(bar.name) : bar.label;
}

/** Describes a bar beside the pointer, or hides the tooltip if there is none. */
function showTooltip(bar, pointer) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !bar;
  if (!bar) return;
  fill(
    tooltip,
    make("b", {}, bar.label),
    ` ${duration(bar.length / 1000)}`,
    bar.name !== undefined && make("div", { className: "name" }, bar.name),
    bar.build && make("div", { className: "hint" }, bar.build.title),
  );
  const rightmost = Math.max(0, innerWidth - tooltip.offsetWidth - 20);
  tooltip.style.left = `${Math.min(pointer.clientX + 12, rightmost)}px`;
  tooltip.style.top = `${pointer.clientY + 16}px`;
}
