// The signals of a run, unpacked when they are first drawn, on one time axis with the other side's.

/** The reverse of `src/viewer/packing.rs`. */
async function unpack([width, base64]) {
  const text = atob(base64);
  const deflated = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) deflated[at] = text.charCodeAt(at);
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const bytes = new Uint8Array(planes.length);
  const rows = planes.length / width;
  for (let plane = 0; plane < width; plane++) {
    for (let row = 0, byte = 0; row < rows; row++) bytes[row * width + plane] = byte ^= planes[plane * rows + row];
  }
  return new (width === 8 ? Float64Array : Float32Array)(bytes.buffer);
}

/** All the digits that a value has. */
function digits(value) {
  if (value == null || Number.isInteger(value)) return String(value ?? "–");
  return Math.abs(value) < 1e-3 ? value.toExponential(5) : String(Number(value.toPrecision(7)));
}

class Recording {
  /** `fetchAll` gives the data with every signal, if `data` has only some. */
  static async open(data, fetchAll) {
    const recording = Object.assign(new Recording(), { data, fetchAll, cache: new Map() });
    const own = await unpack(data.columns.time_s.values);
    const theirs = data.other?.[1].time_s;
    recording.otherTimes = theirs ? await unpack(theirs) : [];
    const later = recording.otherTimes.filter((time) => time > own.at(-1));
    recording.times = [...own, ...later];
    return recording;
  }

  get span() {
    return [this.times[0], this.times.at(-1)];
  }

  rowAt(time) {
    let [low, high] = [0, this.times.length - 1];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.times[middle] <= time) low = middle;
      else high = middle;
    }
    return time - this.times[low] <= this.times[high] - time ? low : high;
  }

  has(column, isOfOther = false) {
    return Object.hasOwn(isOfOther ? (this.data.other?.[1] ?? {}) : this.data.columns, column);
  }

  /** A value for each of `times`, and `null` where there is none. */
  values({ column, factor = 1, is_of_other = false }) {
    const key = `${is_of_other} ${factor} ${column}`;
    if (!this.cache.has(key)) {
      const raw = is_of_other ? this.ofOther(column) : this.own(column);
      const scaled = (values) => this.times.map((_, row) => (Number.isFinite(values[row]) ? factor * values[row] : null));
      this.cache.set(key, raw.then(scaled));
    }
    return this.cache.get(key);
  }

  async own(column) {
    const values = this.data.columns[column].values ?? (await this.fetchAll()).columns[column].values;
    if (!values) throw new Error("Only the signals of the report were kept. Run the scenario without --trace to see the others.");
    return unpack(values);
  }

  async ofOther(column) {
    const [values, times] = [await unpack(this.data.other[1][column]), this.otherTimes];
    let next = 1;
    return this.times.map((time) => {
      while (next < times.length - 1 && times[next] < time) next++;
      const share = (time - times[next - 1]) / (times[next] - times[next - 1]);
      return share >= 0 && share <= 1 ? values[next - 1] + share * (values[next] - values[next - 1]) : NaN;
    });
  }
}
