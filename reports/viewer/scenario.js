// Shows what the address names: the list, or one scenario's page, which is loaded when it is needed.

const MISSING = "The files of this scenario are not beside this page, so only what the page holds itself is shown.";

/** Each `page.js` calls `brakebench.receive`. */
const awaited = new Map();
window.brakebench = { receive: (page) => awaited.get(document.currentScript)?.(page) };

function loadPage(section) {
  const path = section.id.split("/").map(encodeURIComponent).join("/");
  const script = element("script", { src: `./${path}/page.js` });
  return new Promise((resolve, reject) => {
    const fail = () => reject(new Error(MISSING));
    awaited.set(script, (page) => (page.id === section.id && page.trace_hash === section.dataset.hash ? resolve(page) : fail()));
    script.onload = script.onerror = fail;
    document.head.append(script);
  }).finally(() => {
    awaited.delete(script);
    script.remove();
  });
}

class Pages {
  constructor() {
    this.list = new ScenarioList();
    this.siblings = element("nav", { className: "siblings", ariaLabel: "Scenarios" });
    document.body.prepend(this.siblings);
    addEventListener("hashchange", () => this.follow());
    addEventListener("click", (event) => this.chooseRun(event.target));
    this.follow();
  }

  follow() {
    const { id, options } = address.read();
    const target = document.getElementById(id);
    const section = target?.matches(".scenario") ? target : null;
    const wasReading = document.body.classList.contains("reading");
    if (!wasReading) this.listScroll = scrollY;
    this.viewer?.close();
    this.section?.classList.remove("open");
    Object.assign(this, { section, viewer: null, turn: {} });
    document.body.classList.toggle("reading", Boolean(section));
    if (section) return this.open(section, options);
    this.list.show(id === "/" ? options : (this.list.options ?? new URLSearchParams()));
    if (id !== "/") target?.scrollIntoView();
    else if (wasReading) scrollTo(0, this.listScroll);
  }

  async open(section, options) {
    const { turn } = this;
    section.classList.add("open");
    section.querySelector("nav a").href = address.of("/", this.list.options);
    this.showSiblings(section.id);
    scrollTo(0, 0);
    const article = section.querySelector("article");
    try {
      const data = await this.signalsOf(section, article);
      const box = article.querySelector(".viewer");
      if (!data || !box) return;
      let all;
      const recording = await Recording.open(data, () => (all ??= loadPage(section).then((page) => page.viewer)));
      if (turn !== this.turn) return;
      const viewer = await Viewer.open(box, section.id, recording, options);
      if (turn !== this.turn) return viewer.close();
      this.viewer = viewer;
      if (options.has("t") || options.has("signal")) box.scrollIntoView();
    } catch (error) {
      section.querySelector(".notice")?.remove();
      article.append(element("p", { className: "callout unchecked notice" }, error.message));
    }
  }

  /** Completes `article` if the index holds only a part of it, and gives the viewer's data. */
  async signalsOf(section, article) {
    if (!section.hasAttribute("data-page")) return JSON.parse(section.querySelector("script")?.textContent ?? "null");
    const page = await loadPage(section);
    // The bench wrote this markup, with the user's text escaped, like the rest of the index.
    if (section === this.section) article.innerHTML = page.html;
    return page.viewer;
  }

  /** The scenarios that the list shows, beside the one that is open. */
  showSiblings(id) {
    const rows = this.list.shown ?? this.list.rows;
    if (this.listed !== rows) {
      const link = (row) => element("a", { href: address.of(row.id), className: row.tone, title: row.verdict }, row.id);
      this.siblings.replaceChildren(...rows.map(link));
      this.listed = rows;
    }
    for (const link of this.siblings.children) link.ariaCurrent = link.textContent === id ? "page" : null;
    this.siblings.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  /** A click on the dot of a sweep puts that run's number into the command. */
  chooseRun(dot) {
    if (!dot.dataset?.run) return;
    const article = dot.closest("article");
    for (const number of article.querySelectorAll("var")) number.textContent = dot.dataset.run;
    article.querySelector(".chosen")?.classList.remove("chosen");
    dot.classList.add("chosen");
    const told = article.querySelector(".told") ?? element("p", { className: "told" });
    told.textContent = dot.textContent;
    article.querySelector("var")?.closest("pre").before(told);
  }
}

new Pages();
