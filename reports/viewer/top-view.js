// The car from above, where it is at the cursor. The world's x axis points right.

const VIEW_PIXELS = 250;
const VIEW_M = 18;
const GRID_M = 5;
const PATCH_FILLS = ["#dcecf8", "#e9e4d8", "#e0f1e8", "#f1e3ec"];
const WHEELS = ["fl", "fr", "rl", "rr"];
/** As the metrics count it. */
const LOCK_SLIP = -0.9;

class TopView {
  /** There is none of a run without a position. */
  static async open(viewer) {
    const { recording } = viewer;
    if (!recording.has("x_m") || !recording.data.scene.width_m) return null;
    const read = (column, is_of_other) => (recording.has(column, is_of_other) ? recording.values({ column, is_of_other }) : []);
    const pose = (isOfOther) => Promise.all(["x_m", "y_m", "yaw_deg"].map((name) => read(name, isOfOther)));
    const isDrawn = (name) => recording.data.columns[name]?.is_drawn;
    const slips = await Promise.all(WHEELS.map((wheel) => (isDrawn(`slip_${wheel}`) ? read(`slip_${wheel}`) : [])));
    const pixels = Math.round(VIEW_PIXELS * devicePixelRatio);
    const canvas = element("canvas", { width: pixels, height: pixels, role: "img" });
    return Object.assign(new TopView(), { viewer, canvas, slips, own: await pose(false), other: await pose(true) });
  }

  /** A car whose run has ended stays where it was. */
  poseAt([xs, ys, yaws], cursor) {
    const row = xs[cursor] == null ? xs.findLastIndex((x) => x != null) : cursor;
    const radians = (degrees) => ((degrees[row] ?? 0) * Math.PI) / 180;
    return row < 0 ? null : { row, x: xs[row], y: ys[row] ?? 0, yaw: radians(yaws) };
  }

  update() {
    const [ctx, pixels] = [this.canvas.getContext("2d"), this.canvas.width];
    const [car, other] = [this.own, this.other].map((side) => this.poseAt(side, this.viewer.row));
    if (!car || this.drawnRow === this.viewer.row) return;
    this.drawnRow = this.viewer.row;
    const scale = pixels / VIEW_M;
    ctx.reset();
    ctx.setTransform(scale, 0, 0, -scale, pixels / 2 - scale * car.x, pixels / 2 + scale * car.y);
    this.drawRoad(ctx, car);
    this.drawPath(ctx, this.other, car, "#b4bcc5");
    this.drawPath(ctx, this.own, car, PALETTE[0]);
    if (other) this.drawCar(ctx, other, "#858d9655", () => "#858d96");
    this.drawCar(ctx, car, "#0072b2aa", (wheel) => (this.slips[wheel][car.row] < LOCK_SLIP ? LIMIT : INK));
    const degrees = ((car.yaw * 180) / Math.PI).toFixed(1);
    this.canvas.ariaLabel = `x ${car.x.toFixed(1)} m, y ${car.y.toFixed(1)} m, heading ${degrees}°`;
    ctx.setTransform(pixels / VIEW_PIXELS, 0, 0, pixels / VIEW_PIXELS, 0, 0);
    Object.assign(ctx, { font: FONT, fillStyle: MUTED });
    ctx.fillText(this.canvas.ariaLabel, 6, 16);
    ctx.fillText(`Grid ${GRID_M} m. A locked wheel is red.`, 6, VIEW_PIXELS - 8);
  }

  drawRoad(ctx, car) {
    const { patches, cones_m } = this.viewer.recording.data.scene;
    const [xs, ys] = [car.x, car.y].map((centre) => [centre - VIEW_M, centre + VIEW_M]);
    // An edge that is infinitely far away is `null`.
    const inView = (edges, [low, high]) => [edges?.[0] ?? low, edges?.[1] ?? high].map((edge) => Math.min(Math.max(edge, low), high));
    for (const patch of patches) {
      const [[x0, x1], [y0, y1]] = [inView(patch.x_m, xs), inView(patch.y_m, ys)];
      ctx.fillStyle = PATCH_FILLS[patches.findIndex((first) => first.surface === patch.surface) % PATCH_FILLS.length];
      ctx.fillRect(x0, y0, x1 - x0, y1 - y0);
    }
    ctx.fillStyle = "#c9cfd6";
    for (let line = 0; line <= (2 * VIEW_M) / GRID_M; line++) {
      const [x, y] = [xs[0], ys[0]].map((edge) => (Math.ceil(edge / GRID_M) + line) * GRID_M);
      ctx.fillRect(x - 0.025, ys[0], 0.05, 2 * VIEW_M);
      ctx.fillRect(xs[0], y - 0.025, 2 * VIEW_M, 0.05);
    }
    ctx.fillStyle = PALETTE[1];
    for (const [x, y] of cones_m) ctx.fillRect(x - 0.18, y - 0.18, 0.36, 0.36);
  }

  drawPath(ctx, [xs, ys], car, colour) {
    Object.assign(ctx, { strokeStyle: colour, lineWidth: 0.1 });
    ctx.beginPath();
    for (let row = 0, wasInView = false; row < xs.length; row++) {
      const y = ys[row] ?? 0;
      const isInView = xs[row] != null && Math.abs(xs[row] - car.x) < VIEW_M && Math.abs(y - car.y) < VIEW_M;
      if (isInView) ctx[wasInView ? "lineTo" : "moveTo"](xs[row], y);
      wasInView = isInView;
    }
    ctx.stroke();
  }

  drawCar(ctx, { x, y, yaw }, fill, wheelColour) {
    const { ends_m: [rear, front], axles_m, width_m } = this.viewer.recording.data.scene;
    const side = width_m / 2;
    ctx.save();
    ctx.translate(x, y);
    ctx.rotate(yaw);
    ctx.fillStyle = fill;
    ctx.beginPath();
    // The corners are cut off at the front.
    const left = [[rear, side], [front - 0.6, side], [front, side - 0.4]];
    for (const [along, across] of [...left, ...left.toReversed().map(([along, across]) => [along, -across])]) ctx.lineTo(along, across);
    ctx.fill();
    WHEELS.forEach((_, wheel) => {
      ctx.fillStyle = wheelColour(wheel);
      ctx.fillRect(axles_m[wheel < 2 ? 1 : 0] - 0.35, (wheel % 2 ? -1 : 1) * (side - 0.05) - 0.17, 0.7, 0.34);
    });
    ctx.restore();
  }
}
