// The list of scenarios: search, filters, sorting and groups.

class ScenarioList {
  constructor() {
    this.table = document.querySelector(".scenarios");
    this.tools = document.querySelector(".tools");
    this.search = this.tools.querySelector("input");
    this.grouping = this.tools.querySelector("select");
    this.opened = new Map();
    this.rows = [...this.table.querySelectorAll(".row")].map((tr, place) => ({
      tr,
      place,
      id: tr.querySelector("a").textContent,
      verdict: tr.cells[0].textContent,
      tone: tr.classList[1],
    }));
    this.headings = [...this.table.tHead.rows[0].cells];
    this.addControls();
    this.tools.hidden = false;
    // The table's heading stays just below the tools, however many lines they take.
    new ResizeObserver(() => {
      this.table.style.setProperty("--tools-height", `${this.tools.offsetHeight}px`);
    }).observe(this.tools);
  }

  addControls() {
    const change = (edit) => () => {
      edit(this.options);
      this.show(this.options);
      address.keep("/", this.options);
    };
    const set = (options, key, value) => (value ? options.set(key, value) : options.delete(key));
    this.search.oninput = change((options) => set(options, "search", this.search.value));
    this.grouping.onchange = change((options) => set(options, "group", this.grouping.value));
    const tones = new Map(this.rows.map((row) => [row.verdict, row.tone]));
    this.filters = [...tones].map(([verdict, className]) => {
      const toggle = (options) => options[options.has("verdict", verdict) ? "delete" : "append"]("verdict", verdict);
      return element("button", { className, onclick: change(toggle) }, verdict);
    });
    this.tools.querySelector(".filters").append(...this.filters);
    for (const heading of this.headings) {
      const name = heading.textContent;
      // Rising, then falling, then as written.
      const next = (sort) => ({ [name]: `-${name}`, [`-${name}`]: "" })[sort] ?? name;
      const onclick = change((options) => set(options, "sort", next(options.get("sort"))));
      heading.replaceChildren(element("button", { onclick }, name));
    }
  }

  /** The rows that `options` select, in their order. */
  selected(options) {
    const verdicts = options.getAll("verdict");
    const query = options.get("search");
    // A scenario's section names its checks and their requirements.
    const text = (row) =>
      (row.text ??= `${row.tr.textContent} ${document.getElementById(row.id)?.querySelector("table")?.textContent}`.toLowerCase());
    const rows = this.rows.filter(
      (row) => (!verdicts.length || verdicts.includes(row.verdict)) && (!query || matches(text(row), query)),
    );
    const [, minus, name] = /^(-?)(.*)/.exec(options.get("sort") ?? "");
    const column = this.headings.findIndex((heading) => heading.textContent === name);
    this.headings.forEach((heading, place) => {
      heading.ariaSort = place === column ? (minus ? "descending" : "ascending") : null;
    });
    if (column < 0) return rows;
    const sign = minus ? -1 : 1;
    const names = new Intl.Collator("en", { numeric: true });
    const figure = (row) => parseFloat(row.tr.cells[column].textContent);
    return rows.sort((a, b) => {
      if (column === 0) return sign * (a.place - b.place);
      if (column === 1) return sign * names.compare(a.id, b.id);
      return isNaN(figure(a)) - isNaN(figure(b)) || sign * (figure(a) - figure(b)) || 0;
    });
  }

  show(options) {
    this.options = options;
    this.search.value = options.get("search") ?? "";
    // A sorted list is read from top to bottom, so it has no groups unless they are asked for.
    this.grouping.value = options.get("group") ?? (options.has("sort") ? "nothing" : "verdict");
    for (const button of this.filters) setPressed(button, options.has("verdict", button.textContent));
    const groupOf = { verdict: (row) => row.verdict, folder: (row) => row.id.replace(/\/.*/s, "") }[this.grouping.value];
    const groups = new Map();
    for (const row of this.selected(options)) {
      const name = groupOf?.(row) ?? "";
      if (!groups.has(name)) groups.set(name, []);
      groups.get(name).push(row);
    }
    this.shown = [...groups.values()].flat();
    this.table.replaceChildren(this.table.tHead, ...[...groups].map(([name, rows]) => this.group(name, rows)));
    this.tools.querySelector("output").value = `${this.shown.length} of ${this.rows.length}`;
  }

  group(name, rows) {
    const body = element("tbody");
    const isOpen = this.opened.get(name) ?? (name !== "not applicable" || this.shown.length < this.rows.length);
    if (name) {
      const failed = rows.filter((row) => row.tone === "fail" || row.tone === "error").length;
      const failures = failed && this.grouping.value === "folder" ? `, of which ${failed} failed` : "";
      const onclick = () => {
        this.opened.set(name, !isOpen);
        this.show(this.options);
      };
      const button = element("button", { onclick, ariaExpanded: isOpen }, `${name}: ${rows.length}${failures}`);
      body.append(element("tr", { className: "group" }, element("th", { colSpan: this.headings.length }, button)));
    }
    if (isOpen) for (const row of rows) body.append(row.tr);
    return body;
  }
}
