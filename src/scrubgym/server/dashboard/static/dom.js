// Building the page. Every string becomes a text node, so a user's text is never markup.

const DOUBLE_PRESS_MS = 500;

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Replaces what a container holds. An element takes over from the old one with its `data-key`:
 * the keyboard, what was being typed, how far it was scrolled and whether it was open.
 */
export function fill(container, ...children) {
  const keyed = () => [...container.querySelectorAll("[data-key]")];
  const states = new Map(keyed().map((old) => {
    const { open, value, defaultValue } = old;
    const { scrollLeft, scrollTop } = old.matches(".scroll, .list") ? old : {}; // Asking forces a layout.
    return [old.dataset.key, { scrollLeft, scrollTop, open, value, defaultValue, focused: old === document.activeElement }];
  }));
  container.replaceChildren(...present(children));
  for (const element of keyed()) {
    if (states.get(element.dataset.key)?.open) element.open = true;
  }
  for (const element of keyed()) {
    const { scrollLeft, scrollTop, value, defaultValue, focused } = states.get(element.dataset.key) ?? {};
    if (scrollLeft || scrollTop) element.scrollTo(scrollLeft, scrollTop);
    if (focused && element.matches("input") && element.defaultValue === defaultValue) element.value = value;
    if (focused) element.focus({ preventScroll: true });
  }
}

/** Scrolls up to an element's top, if that has gone out of sight. */
export function showTop(element) {
  if (element.getBoundingClientRect().top < 0) element.scrollIntoView();
}

// What is marked `data-once` ignores the second half of a double click or of a double Enter: by
// then another finding may stand in the place of the first.
let lastPress = {};
addEventListener("click", (event) => {
  if (event.detail < 2 || !event.target.closest("[data-once]")) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
addEventListener("keydown", (event) => {
  const again = event.key === lastPress.key && event.timeStamp - lastPress.timeStamp < DOUBLE_PRESS_MS;
  const activates = event.key === "Enter" || (event.key === " " && event.target.matches("button"));
  const guarded = event.target.matches("[data-once], form:has([data-once]) :is(input, select)");
  if (activates && guarded && (again || event.repeat)) event.preventDefault();
  else lastPress = event;
}, true);
addEventListener("input", () => (lastPress = {}), true);

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

/** A button that changes something. */
export const actionButton = (label, onclick, attributes = {}) =>
  button(label, onclick, { "data-once": true, ...attributes });

/** A form that passes its element to `send`, and never leaves the page. */
export const form = (send, ...children) =>
  h("form", { class: "bar", onsubmit: (event) => (event.preventDefault(), send(event.target)) }, children);

/** `values` are strings, or pairs of a value and its label. */
export const options = (values, chosen) =>
  values.map((entry) => {
    const [value, label] = Array.isArray(entry) ? entry : [entry, entry];
    return h("option", { value, selected: value === chosen }, label);
  });

export const picker = (label, values, chosen, choose) =>
  h("label", {}, label,
    h("select", { "data-key": label, onchange: (event) => choose(event.target.value) },
      options(values, chosen)));

export const disclosure = (key, summary, ...children) =>
  h("details", { "data-key": key }, h("summary", {}, summary), children);

export const muted = (...children) => h("span", { class: "muted" }, children);
export const badge = (mark, ...children) => h("span", { class: `badge ${mark}` }, children);

export const table = (headings, rows, label) =>
  h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label, "data-key": `table ${label}` },
    h("table", {},
      h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))),
      h("tbody", {}, rows)));

export const row = (...cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)));

/** A box for SQL, which Ctrl+Enter sends. */
export const sqlEditor = (example) =>
  h("label", { class: "editor" }, "SQL on the table t (Ctrl+Enter sends it)",
    h("textarea", {
      name: "command", rows: 4, required: true, spellcheck: "false", autocapitalize: "off", placeholder: example,
      onkeydown: (event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
      },
    }));

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => (share == null ? "–" : `${Math.floor(100 * share + 1e-9)}%`);
export const signed = (value) =>
  value == null ? "–" : value.toLocaleString("en", {
    minimumFractionDigits: 3, maximumFractionDigits: 3, signDisplay: "exceptZero",
  });

export const confidence = (share) => badge(share >= 0.8 ? "" : "suspect", `${percent(share)} sure`);

/** An action as one line or statement. */
export const written = (action) =>
  typeof action === "string" ? action : action?.message ?? JSON.stringify(action);

export function pager({ offset, size, total }, noun, turn) {
  const go = (label, to, disabled) =>
    button(label, () => turn(to), { disabled, class: "small", "aria-label": `${label} ${noun}s` });
  const [first, last] = [offset === 0, offset + size >= total];
  return total > size && h("div", { class: "pager" },
    muted(`${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${count(total, noun)}`),
    go("First", 0, first), go("Previous", Math.max(offset - size, 0), first),
    go("Next", offset + size, last), go("Last", Math.floor((total - 1) / size) * size, last));
}
