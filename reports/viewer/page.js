// What all parts of the page share: making elements, and the address.

/** An element with `properties`. Strings among the `children` become text, never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setPressed(button, isPressed) {
  button.setAttribute("aria-pressed", isPressed);
}

/** Whether `text`, in lower case, holds every word of `query`. */
function matches(text, query) {
  return query.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

/** The address is `#ID?OPTIONS`. The list has the id `/`, which no scenario can have. */
const address = {
  read() {
    const [path, query] = location.hash.slice(1).split(/\?(.*)/s);
    // Unlike decodeURIComponent, this takes a stray per cent sign as it is.
    const id = new URLSearchParams(`id=${path.replace(/[+&]/g, encodeURIComponent)}`).get("id");
    return { id: id || "/", options: new URLSearchParams(query) };
  },

  of(id, options) {
    const query = String(options ?? "").replaceAll("%2C", ",");
    return `#${encodeURIComponent(id).replaceAll("%2F", "/")}${query && "?"}${query}`;
  },

  /** Browsers limit how often it may change, so a gesture is recorded once it pauses. */
  keep(id, options) {
    clearTimeout(this.timer);
    const left = location.hash;
    this.timer = setTimeout(() => {
      if (location.hash === left) history.replaceState(null, "", this.of(id, options));
    }, 120);
  },
};
