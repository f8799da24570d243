// Which signals are drawn together: the report's own charts, and those that the reader adds.

const PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#1b2530"];
const SENSED = "sensor.";

/** Added signals share a panel if they have the same unit. A reading brings its true value. */
function addedPanels(recording, added) {
  const panels = new Map();
  for (const name of added) {
    const { unit, factor } = recording.data.columns[name];
    const key = unit || name;
    if (!panels.has(key)) panels.set(key, { label: unit, added: [], lines: [], limits: [] });
    const panel = panels.get(key);
    panel.added.push(name);
    panel.title = panel.added.join(", ");
    const truth = name.startsWith(SENSED) ? [name.slice(SENSED.length)] : [];
    for (const column of [name, ...truth].filter((column) => recording.has(column))) {
      if (panel.lines.some((line) => line.column === column)) continue;
      const colour = PALETTE[panel.lines.length % PALETTE.length];
      panel.lines.push({ column, factor, label: column, colour, width: 1.25 });
    }
  }
  return [...panels.values()];
}

/** `panel` with the reading of each true signal that has one, dashed in its colour. */
function withSensed(recording, panel) {
  const own = panel.lines.filter((line) => !line.is_of_other);
  const isNew = (column) => recording.has(column) && own.every((line) => line.column !== column);
  const sensed = own
    .map((line) => ({ ...line, column: SENSED + line.column, label: `sensed ${line.label}`, is_dashed: true, width: 1.25 }))
    .filter((line) => isNew(line.column));
  return { ...panel, lines: [...panel.lines, ...sensed] };
}

/** What the `options` of the address ask for, with what the reader added on top. */
function chosenPanels(recording, options) {
  const added = options.getAll("signal").filter((name) => recording.has(name));
  const standard = recording.data.panels.filter((panel) => !options.has("hide", panel.title));
  const panels = [...addedPanels(recording, added), ...standard];
  return options.has("sensed") ? panels.map((panel) => withSensed(recording, panel)) : panels;
}

/** A searchable list of all signals. `toggle` is told of each that is ticked or cleared. */
function signalList(recording, options, toggle) {
  const meanings = Object.entries(JSON.parse(document.getElementById("/meanings").textContent));
  const patterns = meanings.map(([name, meaning]) => [new RegExp(`^${name.replace("*", "[fr][lr](_r[lr])?")}$`), meaning]);
  const entries = Object.entries(recording.data.columns).map(([name, { unit }]) => {
    const title = patterns.find(([pattern]) => pattern.test(name))?.[1] ?? "";
    const box = element("input", { type: "checkbox", value: name, checked: options.has("signal", name) });
    box.onchange = () => toggle(name, box.checked);
    return element("label", { title }, box, name, element("small", {}, unit));
  });
  const search = element("input", { type: "search", placeholder: `Search ${entries.length} signals`, ariaLabel: "Search signals" });
  search.oninput = () => {
    for (const entry of entries) entry.hidden = !matches(`${entry.textContent} ${entry.title}`.toLowerCase(), search.value);
  };
  return [search, element("div", { className: "signals" }, ...entries)];
}
