// Steps, faults and the controller's states, as bars against time.

const LANE_HEIGHT = 30;
const LANE_FILLS = ["#bcdcf0", "#f5d9a0", "#b5e2d3", "#ebc9dc"];

/** The stretches in which a state is not zero, as `[from, to, value]`. */
function stretches(times, values) {
  const found = [];
  values.forEach((value, row) => {
    if (!value) return;
    const to = times[row + 1] ?? times[row];
    if (value === values[row - 1]) found.at(-1)[1] = to;
    else found.push([times[row], to, value]);
  });
  return found;
}

class Lanes {
  constructor(viewer, data) {
    const { times, data: { lanes, steps } } = viewer.recording;
    this.viewer = viewer;
    this.lanes = lanes.map((name, place) => {
      const bars = stretches(times, data[place]);
      const isFlag = name !== "step" && bars.every((bar) => bar[2] === 1);
      const stepName = (value) => steps[bars.findIndex((bar) => bar[2] === value)]?.label;
      const text = (value) => (name === "step" && stepName(value)) || digits(value);
      return { name, bars, isFlag, text, values: data[place], figure: element("b") };
    });
    // Real text, so that it can be searched and read aloud. Each name stands above its bar.
    const names = this.lanes.map((lane) => element("div", { className: "lane" }, lane.name, lane.figure));
    this.box = element("div", { className: "panel lanes" }, element("h3", {}, "Steps, faults and controller states"));
    this.chart = new TimePlot(viewer, this.box, {
      height: LANE_HEIGHT * lanes.length + 30,
      series: [{ paths: () => null, points: { show: false }, auto: false }],
      data: [times],
      yScale: { range: () => [0, 1] },
      yAxis: { splits: () => [] },
      draw: (plot) => this.draw(plot),
    });
    this.chart.plot.under.after(element("div", { className: "values names", style: `left: ${AXIS_WIDTH}px` }, ...names));
  }

  draw(plot) {
    const [[start, end], ratio] = [this.viewer.zoom, uPlot.pxRatio];
    onPlot(plot, (ctx, x, { left, top }) => {
      Object.assign(ctx, { font: FONT.replace("12", 11 * ratio), textAlign: "left", textBaseline: "middle" });
      this.lanes.forEach((lane, place) => {
        const y = top + (LANE_HEIGHT * place + 16) * ratio;
        for (const [from, to, value] of lane.bars.filter(([from, to]) => to >= start && from <= end)) {
          const begins = Math.max(x(from), left);
          const width = Math.max(x(to) - begins, ratio);
          const isAlarm = lane.name.startsWith("fault.") || lane.name === "controller.warning_lamp";
          ctx.fillStyle = lane.isFlag ? (isAlarm ? LIMIT : PALETTE[0]) : LANE_FILLS.at(value % LANE_FILLS.length);
          ctx.fillRect(begins, y, width, 13 * ratio);
          ctx.fillStyle = INK;
          const text = lane.isFlag || width < 10 ? "" : lane.text(value);
          if (text && ctx.measureText(text).width + 6 * ratio < width) ctx.fillText(text, begins + 3 * ratio, y + 7 * ratio);
        }
      });
    });
  }

  update(width, isForced) {
    for (const lane of this.lanes) lane.figure.textContent = lane.text(lane.values[this.viewer.row]);
    this.chart.update(width, isForced);
  }
}
