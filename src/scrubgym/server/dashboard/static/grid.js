// One page of a table, with its marks and the filters that they give.

import { button, cellText, count, h, pager, table } from "./dom.js";

/** `look({offset, only})` asks for another page. `pick(row, column)` takes a click on a cell. */
export function grid(page, only, look, pick) {
  const filter = (mark, label) =>
    button(label, () => look({ offset: 0, only: mark }), {
      class: `chip ${mark}`, "data-key": `only ${mark}`, "aria-pressed": String(mark === only),
    });
  const marked = Object.entries({ ...(only && { [only]: 0 }), ...page.marked });
  const rows = page.rows.map(({ number, marks, cells }) =>
    h("tr", { class: marks.join(" ") },
      h("th", { scope: "row", title: marks.join(", ") || null }, number),
      cells.map(({ text, marks, was }, at) =>
        h("td", {
          class: marks.join(" "),
          title: [...marks, text ?? ""].join(" · "),
          onclick: () => pick?.(number, page.columns[at]),
        }, marks.includes("changed") && [h("del", {}, cellText(was)), " "], cellText(text)))));
  return [
    h("div", { class: "chips" },
      filter("", "All rows"),
      marked.map(([mark, rows]) => filter(mark, `${count(rows, "row")} ${mark}`))),
    h("div", { class: "grid" }, table(["row", ...page.columns], rows, "Rows of the table")),
    pager(page, "row", (offset) => look({ offset, only })),
  ];
}
