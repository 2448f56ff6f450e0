// Building the page. Every string becomes a text node, so a user's text is never markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((c) => c || c === 0);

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

/** Replaces what a container holds. The keyboard stays on the control with the same `data-key`. */
export function fill(container, ...children) {
  const focused = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...present(children));
  if (!focused || focused.isConnected) return;
  const usable = [...container.querySelectorAll("[data-key]:not(:disabled)")];
  (usable.find((control) => control.dataset.key === focused.dataset.key) ?? usable[0])?.focus();
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", "data-key": label, onclick, ...attributes }, label);

export const options = (values, chosen) =>
  values.map((value) => h("option", { value, selected: value === chosen }, value));

export const picker = (label, values, chosen, choose) =>
  h("label", {}, label,
    h("select", { "data-key": label, onchange: (event) => choose(event.target.value) },
      options(values, chosen)));

export const table = (headings, rows, label) =>
  h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label },
    h("table", {},
      h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))),
      h("tbody", {}, rows)));

export const row = (...cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)));

/** A cell's text, with the white space that would otherwise go unseen. */
export function cellText(text) {
  if (!text) return h("span", { class: "null" }, "empty");
  const parts = text.split(/(^\s+|\s+$|\s{2,}|[^\S ]|[\u200b-\u200f\ufeff])/);
  return h("span", { class: "text" },
    parts.map((part, at) => (at % 2 ? h("span", { class: "unseen" }, "·".repeat(part.length)) : part)));
}

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => (share == null ? "–" : `${Math.floor(100 * share + 1e-9)}%`);
export const signed = (number) =>
  number == null ? "–" : number.toLocaleString("en", {
    minimumFractionDigits: 3, maximumFractionDigits: 3, signDisplay: "exceptZero",
  });

export const confidence = (share) =>
  h("span", { class: `badge ${share >= 0.8 ? "" : "suspect"}` }, `${percent(share)} sure`);

export function pager({ offset, size, total }, noun, turn) {
  const go = (label, to, disabled) =>
    button(label, () => turn(to), { disabled, class: "small", "aria-label": `${label} ${noun}s` });
  const [first, last] = [offset === 0, offset + size >= total];
  return total > size && h("div", { class: "pager" },
    h("span", { class: "muted" },
      `${(offset + 1).toLocaleString("en")}–${Math.min(offset + size, total).toLocaleString("en")}`,
      ` of ${count(total, noun)}`),
    go("First", 0, first), go("Previous", Math.max(offset - size, 0), first),
    go("Next", offset + size, last), go("Last", total, last));
}
