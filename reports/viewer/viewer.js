// The signals of one run: panels with one zoom and one cursor, all of which the address keeps.

const ZOOM_STEP = 1.6;
/** Before and after a violation, as in the report's close-ups. */
const CLOSE_UP_S = [0.7, 1.3];
/** What fits an upright A4 sheet. */
const PRINTED_WIDTH = 690;

class Viewer {
  static async open(box, id, recording, options) {
    const viewer = Object.assign(new Viewer(), { box, id, recording, options, parts: [], stopped: new AbortController() });
    const asked = (options.get("t") ?? "").split(",").map(parseFloat);
    viewer.zoom = asked[0] < asked[1] ? viewer.within(asked) : recording.span;
    const cursor = parseFloat(options.get("at"));
    viewer.row = recording.rowAt(isNaN(cursor) ? (recording.data.violations[0]?.x ?? viewer.zoom[0]) : cursor);
    viewer.topView = await TopView.open(viewer);
    viewer.build();
    await viewer.showPanels();
    return viewer;
  }

  build() {
    const { violations, stride } = this.recording.data;
    const button = (text, title, onclick, className = "") => element("button", { title, onclick, className }, text);
    const goTo = ({ x }) => () => {
      this.setZoom([x - CLOSE_UP_S[0], x + CLOSE_UP_S[1]]);
      this.moveCursor(x);
    };
    const sensed = element("input", { type: "checkbox", checked: this.options.has("sensed") });
    sensed.onchange = () => this.choose("sensed", "1", sensed.checked);
    const restore = () => {
      this.options.delete("hide");
      this.choose("hide", "", false);
    };
    this.restore = button("Restore charts", "Show the charts that were removed", restore);
    this.time = element("output");
    const controls = [
      button("Whole run", "Or double-click a chart", () => this.setZoom(this.recording.span)),
      button("+", "Zoom in, or drag over a chart, or scroll with Ctrl", () => this.magnify(1 / ZOOM_STEP)),
      button("−", "Zoom out", () => this.magnify(ZOOM_STEP)),
      button("◀", "Earlier, or scroll with Shift", () => this.pan(-0.4)),
      button("▶", "Later", () => this.pan(0.4)),
      ...violations.map((each) => button(each.label, "Go to this violation", goTo(each), "fail")),
      element("label", {}, sensed, " Sensed values"),
      this.restore,
      this.time,
    ];
    this.message = element("p", { className: "callout unchecked", hidden: true });
    this.panels = element("div", { className: "panels" });
    const side = signalList(this.recording, this.options, (name, isOn) => this.choose("signal", name, isOn));
    if (this.topView) side.unshift(this.topView.canvas);
    if (stride > 1) side.push(element("p", { className: "remark" }, `This run is so long that only one row in ${stride} is shown.`));
    this.box.replaceChildren(
      element("div", { className: "controls" }, ...controls),
      element("div", {}, this.message, this.panels),
      element("div", { className: "side" }, ...side),
    );
    this.box.closest(".scenario").classList.add("viewing");

    const listen = (type, listener) => addEventListener(type, listener, { signal: this.stopped.signal });
    for (const type of ["scroll", "resize", "afterprint"]) listen(type, () => this.redraw());
    listen("beforeprint", () => this.update(PRINTED_WIDTH, true));
    listen("keydown", (event) => this.key(event));
  }

  close() {
    this.stopped.abort();
    for (const part of this.parts) part.chart.plot.destroy();
    this.parts = [];
    this.box.replaceChildren();
    this.box.closest(".scenario")?.classList.remove("viewing");
  }

  /** Builds the lanes and panels anew, unless a later choice overtakes this one. */
  async showPanels() {
    const { recording } = this;
    const turn = (this.turn = {});
    const problems = new Set();
    const read = (line) => recording.values(line).catch((error) => problems.add(error.message) && recording.times.map(() => null));
    const panels = chosenPanels(recording, this.options);
    const lanes = await Promise.all(recording.data.lanes.map((column) => read({ column })));
    const data = await Promise.all(panels.map((panel) => Promise.all(panel.lines.map(read))));
    if (turn !== this.turn || this.stopped.signal.aborted) return;
    for (const part of this.parts) part.chart.plot.destroy();
    this.parts = panels.map((panel, place) => new SignalPanel(this, panel, data[place]));
    if (lanes.length) this.parts.splice(panels.filter((panel) => panel.added).length + 1, 0, new Lanes(this, lanes));
    this.panels.replaceChildren(...this.parts.map((part) => part.box));
    Object.assign(this.message, { textContent: [...problems].join(" "), hidden: !problems.size });
    this.restore.hidden = !this.options.has("hide");
    this.redraw();
  }

  async choose(key, value, isOn) {
    this.options.delete(key, value);
    if (isOn) this.options.append(key, value);
    address.keep(this.id, this.options);
    await this.showPanels();
    if (key === "signal" && isOn) this.parts.find((part) => part.panel?.added?.includes(value))?.box.scrollIntoView({ block: "nearest" });
  }

  remove(panel) {
    if (!panel.added) return this.choose("hide", panel.title, true);
    for (const box of this.box.querySelectorAll(".signals input:checked")) {
      if (panel.added.includes(box.value)) box.click();
    }
  }

  width() {
    return Math.max(this.panels.clientWidth, 240);
  }

  isWhole() {
    return this.zoom.every((time, end) => time === this.recording.span[end]);
  }

  /** The part of the run nearest to `[from, to]` that has its length, but at least a few rows. */
  within([from, to]) {
    const { span: [start, end], times } = this.recording;
    const length = Math.max(to - from, 4 * (times[1] - times[0]));
    if (length >= end - start) return [start, end];
    const first = Math.min(Math.max((from + to - length) / 2, start), end - length);
    return [first, first + length];
  }

  setZoom(span) {
    this.zoom = this.within(span);
    if (this.isWhole()) this.options.delete("t");
    else this.options.set("t", this.zoom.map((time) => Number(time.toFixed(4))));
    const cursor = this.recording.times[this.row];
    this.moveCursor(Math.min(Math.max(cursor, this.zoom[0]), this.zoom[1]));
  }

  magnify(factor, about = this.recording.times[this.row]) {
    this.setZoom(this.zoom.map((time) => about + factor * (time - about)));
  }

  pan(share) {
    this.setZoom(this.zoom.map((time) => time + share * (this.zoom[1] - this.zoom[0])));
  }

  /** Plain scrolling is left to the page. */
  wheel(event, time) {
    const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const amount = Math.min(Math.max(isSideways ? event.deltaX : event.deltaY, -100), 100);
    if (event.ctrlKey || event.metaKey) this.magnify(Math.exp(amount / 300), time);
    else if (event.shiftKey || isSideways) this.pan(amount / 600);
    else return;
    event.preventDefault();
  }

  key(event) {
    const rows = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!rows || event.altKey || event.metaKey || event.target.matches("input[type=search]")) return;
    event.preventDefault();
    const time = this.recording.times[this.row + rows * (event.shiftKey ? 10 : 1)];
    if (time === undefined) return;
    if (time < this.zoom[0] || time > this.zoom[1]) this.pan(0.5 * rows);
    this.moveCursor(time);
  }

  moveCursor(time) {
    this.row = this.recording.rowAt(time);
    this.options.set("at", digits(this.recording.times[this.row]));
    address.keep(this.id, this.options);
    this.redraw();
  }

  /** At most once a frame, however many events ask for it. */
  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.update(this.width(), false);
    });
  }

  update(width, isForced) {
    this.time.value = `Cursor at ${digits(this.recording.times[this.row])} s`;
    for (const part of this.parts) part.update(width, isForced);
    this.topView?.update();
  }
}
