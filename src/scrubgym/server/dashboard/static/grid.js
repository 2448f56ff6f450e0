// Cells, with the characters that differ, and pages of a table.

import { button, count, form, h, number, pager, table } from "./dom.js";

/** Only a longer text can need cutting, which is costly to draw. */
const LONG_CELL = 30;
const LONGEST_ALIGNED = 200;
/** Texts that share less of the shorter one than this do so by chance, and are marked whole. */
const LEAST_SHARED = 0.4;
/** Of a long stretch that both texts share, only the ends are shown. */
const LONG_RUN = /^(.{18}).{8,}(.{18})$/su;
const MARKS = { changed: "just changed", edited: "changed so far" };

const UNSEEN = /(^\s+|\s+$|\s{2,}|[^\S ]|[\u00ad\u200b-\u200f\ufeff])/;

/** White space that would otherwise go unseen becomes dots. */
const visible = (text) =>
  text.split(UNSEEN).map((part, at) =>
    at % 2 ? h("span", { class: "unseen" }, "·".repeat(part.length)) : part);

export function cellText(text, nothing = "empty") {
  if (!text) return h("span", { class: "null" }, text === null ? nothing : "empty");
  return UNSEEN.test(text) ? h("span", {}, visible(text)) : text;
}

/** For each character of two texts, whether it is outside their longest common subsequence. */
function differing(a, b) {
  const flags = [a.map(() => true), b.map(() => true)];
  const match = (i, j) => (flags[0][i] = flags[1][j] = false);
  let [i, j, aEnd, bEnd] = [0, 0, a.length, b.length];
  while (i < aEnd && j < bEnd && a[i] === b[j]) match(i++, j++);
  while (i < aEnd && j < bEnd && a[aEnd - 1] === b[bEnd - 1]) match(--aEnd, --bEnd);
  if (Math.max(aEnd - i, bEnd - j) > LONGEST_ALIGNED) return flags;
  const start = i;
  const lengths = Array.from({ length: aEnd - start + 1 }, () => new Uint8Array(bEnd - start + 1));
  const common = (x, y) => lengths[x - start][y - start];
  for (let x = aEnd - 1; x >= start; x--) {
    for (let y = bEnd - 1; y >= start; y--) {
      lengths[x - start][y - start] =
        a[x] === b[y] ? common(x + 1, y + 1) + 1 : Math.max(common(x + 1, y), common(x, y + 1));
    }
  }
  if (common(start, start) / (Math.min(aEnd, bEnd) - start) < LEAST_SHARED) return flags;
  while (i < aEnd && j < bEnd) {
    if (a[i] === b[j]) match(i++, j++);
    else if (common(i + 1, j) >= common(i, j + 1)) i++;
    else j++;
  }
  return flags;
}

function highlighted(characters, flags) {
  const runs = [];
  characters.forEach((character, at) => {
    if (flags[at] === runs.at(-1)?.differs) runs.at(-1).text += character;
    else runs.push({ differs: flags[at], text: character });
  });
  return runs.map(({ differs, text }) => (differs ? h("mark", {}, visible(text)) : text.replace(LONG_RUN, "$1…$2")));
}

/** A text before and after, with the characters that differ marked in both. */
export function change(old, fresh) {
  const texts = [[...(old ?? "")], [...(fresh ?? "")]];
  const flags = differing(...texts);
  const side = (at) => (texts[at].length ? highlighted(texts[at], flags[at]) : cellText(null));
  return h("span", { class: "change", title: `${old ?? ""} → ${fresh ?? ""}` }, h("del", {}, side(0)), " → ", h("ins", {}, side(1)));
}

/** One row of a page. `order` picks its cells, and `pick(row, column index)` takes a click on one. */
export function tableRow(row, order, pick, heading = row.number) {
  const cell = (at) => {
    const { text, marks, was } = row.cells[at];
    const changed = marks.includes("changed");
    const classes = !changed && text?.length > LONG_CELL ? [...marks, "long"] : marks;
    return h("td", {
      ...(classes.length && { class: classes.join(" "), title: [...marks, text ?? ""].join(" · ") }),
      ...(pick && {
        tabindex: at ? -1 : 0, "data-key": `cell ${row.id} ${at}`, onclick: () => pick(row, at),
        onkeydown: (event) => (event.key === "Enter" ? (event.preventDefault(), pick(row, at)) : move(event)),
      }),
    }, changed ? change(was, text) : cellText(text));
  };
  return h("tr", { class: row.marks.join(" ") },
    h("th", { scope: "row", title: row.marks.join(", ") || null }, heading), order.map(cell));
}

function move(event) {
  const { cellIndex, parentElement: line, previousElementSibling, nextElementSibling } = event.target;
  const next = {
    ArrowLeft: previousElementSibling, ArrowRight: nextElementSibling,
    ArrowUp: line.previousElementSibling?.cells[cellIndex], ArrowDown: line.nextElementSibling?.cells[cellIndex],
  }[event.key];
  if (next) event.preventDefault();
  next?.focus();
}

/**
 * A page with its filters. `shown` is what was asked for: `{offset, only, search, row}`.
 * `look(shown)` asks for another.
 */
export function grid(page, shown, look, pick, labels = MARKS) {
  const { only = "", search = "" } = shown;
  const filter = (mark, label) =>
    button(label, () => look({ only: mark, search }), {
      class: `chip ${mark}`, "data-key": `only ${mark}`, "aria-pressed": String(mark === only),
    });
  const box = (label, name, value, wanted, more) =>
    form((sent) => look(wanted(sent[name].value)),
      h("input", { name, value, placeholder: label, "aria-label": label, "data-key": label, autocomplete: "off", ...more }));
  const marked = Object.entries({ ...(only && { [only]: 0 }), ...page.marked });
  const order = [...page.columns.keys()];
  const rows = page.rows.map((row) =>
    tableRow(row.number === shown.row ? { ...row, marks: [...row.marks, "sought"] } : row, order, pick));
  const missing = shown.row != null && !page.rows.some((row) => row.number === shown.row);
  return [
    h("div", { class: "chips" },
      filter("", "all rows"),
      marked.map(([mark, rows]) => filter(mark, `${labels[mark] ?? mark} in ${count(rows, "row")}`)),
      h("span", { class: "buttons" },
        box("Search", "search", search, (text) => ({ only, search: text }), {
          type: "search", size: 12, oninput: ({ target }) => target.value || look({ only }),
        }),
        box("Go to row", "row", shown.row, (text) => ({ row: text ? Number(text) : null }), { type: "number", min: 0 }))),
    search && h("p", { class: "muted", role: "status" }, `Found in ${count(page.total, "row")}.`),
    missing && h("p", { class: "muted", role: "status" }, `There is no row ${number(shown.row)}; this is the nearest page.`),
    h("div", { class: "grid" }, table(["row", ...page.columns], rows, "Rows of the table")),
    pager(page, "row", (offset) => look({ only, search, offset })),
  ];
}

/** Scrolls a grid sideways to the first cell that was asked for, if that is out of sight. */
export function reveal(container, { only, search }) {
  const cell = container.querySelector(`td.${CSS.escape(search ? "found" : only || "changed")}`);
  const frame = cell?.closest(".scroll");
  if (!frame) return;
  const [inner, outer] = [cell.getBoundingClientRect(), frame.getBoundingClientRect()];
  const left = cell.parentElement.cells[0].getBoundingClientRect().right; // The row's number stays in sight.
  if (inner.right > outer.right || inner.left < left) {
    frame.scrollLeft += Math.min(inner.right - outer.right + 60, inner.left - left);
  }
}

/** What a step or a statement gave back. */
export const printout = ({ text, columns, rows }, at) =>
  h("div", { class: "printout" },
    h("p", {}, text),
    columns.length > 0 && table(columns,
      rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cellText(cell, "NULL"))))), `Result ${at + 1}`));
