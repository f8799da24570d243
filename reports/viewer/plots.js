// One panel as a uPlot chart, with the value of each line at the cursor.

const FONT = '12px Helvetica, Arial, "Liberation Sans", sans-serif';
const [INK, MUTED, RULE, BAD, LIMIT] = ["#1b2530", "#5a6572", "#e6e9ec", "#b83200", "#d55e00"];
/** Room for the vertical axis, equal on all panels so that their times line up. */
const AXIS_WIDTH = 64;
const MOST_ROWS_PER_PIXEL = 6;
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

/** Draws on the plot's area, in its device pixels. */
function onPlot(plot, draw) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  draw(ctx, (time) => plot.valToPos(time, "x", true), bbox);
  ctx.restore();
}

function strokeLine(ctx, [x0, y0, x1, y1], colour, dashes = [], width = 1.5) {
  Object.assign(ctx, { strokeStyle: colour, lineWidth: width * uPlot.pxRatio });
  ctx.setLineDash(dashes.map((length) => length * uPlot.pxRatio));
  ctx.beginPath();
  ctx.moveTo(x0, y0);
  ctx.lineTo(x1, y1);
  ctx.stroke();
}

/** A chart on the viewer's time axis, which follows its zoom and cursor and can move them. */
class TimePlot {
  constructor(viewer, box, { height, series, data, yScale, yAxis, draw }) {
    Object.assign(this, { viewer, box, height });
    const axis = { font: FONT, labelFont: FONT, stroke: MUTED, grid: { stroke: RULE, width: 1 }, ticks: { stroke: RULE, size: 3 } };
    const numbers = (_, ticks) => ticks.map((tick) => String(Number(tick.toPrecision(12))));
    const shortNumbers = (plot, ticks) => (ticks.some((tick) => Math.abs(tick) >= 1e5) ? ticks.map((tick) => COMPACT.format(tick)) : numbers(plot, ticks));
    const hooks = { drawClear: [(plot) => this.choosePens(plot, series)], draw: [draw, (plot) => this.drawMarks(plot)], setSelect: [(plot) => this.select(plot)] };
    const ignored = () => null;
    this.plot = new uPlot(
      {
        width: viewer.width(),
        height,
        padding: [6, 14, 0, 0],
        legend: { show: false },
        scales: { x: { time: false, range: () => viewer.zoom }, y: yScale },
        axes: [
          { ...axis, size: 24, space: 70, values: (plot, ticks) => numbers(plot, ticks).map((text) => `${text} s`) },
          { ...axis, size: AXIS_WIDTH - 16, labelSize: 16, label: "", space: 24, values: shortNumbers, ...yAxis },
        ],
        series: [{}, ...series],
        cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 4 }, bind: { mouseleave: ignored, dblclick: ignored } },
        hooks,
      },
      [viewer.recording.times, ...data],
      box,
    );
    this.drawnZoom = viewer.zoom;
    const { over } = this.plot;
    const timeAt = (event) => this.plot.posToVal(event.clientX - over.getBoundingClientRect().left, "x");
    over.onpointermove = over.onpointerdown = (event) => viewer.moveCursor(timeAt(event));
    over.ondblclick = () => viewer.setZoom(viewer.recording.span);
    over.addEventListener("wheel", (event) => viewer.wheel(event, timeAt(event)), { passive: false });
  }

  /** A dense line is drawn as a hairline, which a browser strokes many times faster than any other. */
  choosePens(plot, series) {
    const [first, last] = this.viewer.zoom.map((time) => this.viewer.recording.rowAt(time));
    const isDense = last - first > MOST_ROWS_PER_PIXEL * plot.width;
    series.forEach(({ width, dash }, place) => {
      Object.assign(plot.series[place + 1], isDense ? { width: 1 / uPlot.pxRatio, dash: undefined } : { width, dash });
    });
  }

  select(plot) {
    const { left, width } = plot.select;
    plot.setSelect({ width: 0, height: 0 }, false);
    if (width > 0) this.viewer.setZoom([left, left + width].map((pixel) => plot.posToVal(pixel, "x")));
  }

  drawMarks(plot) {
    const { steps, violations } = this.viewer.recording.data;
    onPlot(plot, (ctx, x, { top, height }) => {
      for (const step of steps) strokeLine(ctx, [x(step.x), top, x(step.x), top + height], "#8a949e", [2, 3], 1);
      for (const each of violations) strokeLine(ctx, [x(each.x), top, x(each.x), top + height], BAD);
    });
  }

  /** Brings it up to date. One that is out of sight waits, which keeps a long run smooth. */
  update(width, isForced) {
    const { top, bottom } = this.box.getBoundingClientRect();
    if (!isForced && (bottom < 0 || top > innerHeight)) return;
    const { zoom, row, recording } = this.viewer;
    if (this.drawnZoom !== zoom || this.plot.width !== width) {
      this.plot.batch((plot) => {
        if (plot.width !== width) plot.setSize({ width, height: this.height });
        plot.setScale("x", { min: zoom[0], max: zoom[1] });
      });
      this.drawnZoom = zoom;
    }
    const left = this.plot.valToPos(recording.times[row], "x");
    // While a range is dragged out, the pointer has the cursor.
    if (!this.plot.select.width) this.plot.setCursor({ left, top: 1 }, false);
  }
}

class SignalPanel {
  constructor(viewer, panel, data) {
    Object.assign(this, { viewer, panel, data });
    this.figures = panel.lines.map(() => element("b"));
    const remove = element("button", { title: "Remove this chart", onclick: () => viewer.remove(panel) }, "✕");
    this.box = element("div", { className: "panel" }, element("h3", {}, panel.title), remove, this.legend());
    // The first line lies on top, and uPlot draws it first.
    const series = panel.lines.map((line) => ({
      stroke: line.colour,
      width: line.width,
      alpha: line.is_of_other ? 0.75 : 1,
      dash: line.is_dashed ? [5 * uPlot.pxRatio, 5 * uPlot.pxRatio] : undefined,
      auto: !line.is_background,
      pxAlign: 0,
      points: { size: 4, space: 14, fill: line.colour },
    }));
    this.chart = new TimePlot(viewer, this.box, {
      height: 170,
      series: series.toReversed(),
      data: data.toReversed(),
      yScale: { range: (_, low, high) => this.range(low, high) },
      yAxis: { label: panel.label },
      draw: (plot) => this.drawLimits(plot),
    });
  }

  legend() {
    const sample = (colour, isDashed) => element("i", { style: `border-top: 2px ${isDashed ? "dashed" : "solid"} ${colour}` });
    const { lines, limits } = this.panel;
    const entries = lines.map((line, place) => {
      // The other side's wheels share a label.
      const isShared = lines.filter((other) => other.label === line.label).length > 1;
      const wheel = isShared ? /_([fr][lr])(_|$)/.exec(line.column)?.[1] : null;
      const label = wheel ? `${line.label.replace(/, wheels$/, "")} ${wheel.toUpperCase()}` : line.label;
      const button = element("button", { title: line.column }, sample(line.colour, line.is_dashed), label, this.figures[place]);
      button.onclick = () => {
        const [series, show] = [lines.length - place, button.ariaPressed === "false"];
        setPressed(button, show);
        this.chart.plot.setSeries(series, { show });
      };
      return button;
    });
    const named = limits.map((limit) => element("span", {}, sample(LIMIT, true), limit.label));
    return element("div", { className: "values" }, ...entries, ...named);
  }

  /** The whole run has the axis of the report's chart. A part of it gets one that fits. */
  range(low, high) {
    const { range, include, limits } = this.panel;
    const isWhole = this.viewer.isWhole();
    if (isWhole && range) return range;
    const wanted = [low, high, ...limits.map((limit) => limit.y), ...((isWhole && include) || [])].filter(Number.isFinite);
    const [least, most] = wanted.length ? [Math.min(...wanted), Math.max(...wanted)] : [0, 1];
    const room = 0.06 * (most - least) || 0.1 * Math.abs(most) || 1;
    return [least - room, most + room];
  }

  drawLimits(plot) {
    onPlot(plot, (ctx, x) => {
      for (const { y, spans } of this.panel.limits) {
        const height = plot.valToPos(y, "y", true);
        for (const [from, to] of spans.length ? spans : [this.viewer.zoom]) {
          const [left, right] = [Math.max(from, this.viewer.zoom[0]), Math.min(to, this.viewer.zoom[1])];
          if (left <= right) strokeLine(ctx, [x(left), height, x(right), height], LIMIT, [4, 4]);
        }
      }
    });
  }

  update(width, isForced) {
    this.figures.forEach((figure, place) => (figure.textContent = digits(this.data[place][this.viewer.row])));
    this.chart.update(width, isForced);
  }
}
