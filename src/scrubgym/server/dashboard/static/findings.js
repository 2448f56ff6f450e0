// A file's open findings, and the evidence for one of them.

import { actionButton, badge, button, byId, confidence, count, h, muted, number, pager, showTop, table } from "./dom.js";
import { change, tableRow } from "./grid.js";

const LISTED = 3;
const ROLES = { supporting: "supports", usual: "unchanged", removed: "removed", kept: "kept" };

export const heading = ({ title, columns }) => [h("b", {}, title), columns.map((name) => h("code", {}, name))];

const backing = ({ cells, support }) =>
  muted(count(cells, "cell"), support > 0 && ` · supported by ${number(support)}`);

/** A repair in short: its size, its reason and its commonest changes. */
export function summary({ columns, differences, more, cells, removed, removed_rows, layout, reason }) {
  const others = more + differences.length - LISTED;
  const size = [cells > 0 && count(cells, "cell"), removed > 0 && `removes ${count(removed, "row")}: ${removed_rows}`];
  return [
    h("p", { class: "detail" }, [...size, ...layout, reason].filter(Boolean).join(" · ")),
    differences.slice(0, LISTED).map((one) => h("div", { class: "difference" },
      h("span", {}, columns.length > 1 && muted(`${one.column}: `), change(one.old, one.new)), backing(one))),
    others > 0 && h("p", { class: "detail" }, `And ${count(others, "other change")}.`),
  ];
}

/** Accept and Reject, for a whole finding or `only` for the cells that hold some texts. */
const answers = (decide, identity, subject, key, only) =>
  ["Accept", "Reject"].map((label) =>
    actionButton(only ? `${label} only this` : label, () => decide({ verb: label.toLowerCase(), identity, only }), {
      class: "small", "data-key": `${label} ${key}`, "aria-label": `${label} ${subject}`,
    }));

export function findings({ overview, shown, decide, look, turn }) {
  const item = (finding, place) => {
    const { identity, title, columns } = finding;
    const subject = [title, ...columns].join(" ");
    const examine = async () => {
      await look({ pane: "evidence", finding: identity, evidence: 0 });
      // On a narrow screen the pane lies below the list.
      if (byId("desk").offsetLeft === byId("findings").offsetLeft) byId("desk").scrollIntoView();
    };
    return h("li", { class: identity === shown.finding && shown.pane === "evidence" && "current" },
      h("div", { class: "heading" }, heading(finding),
        finding.lossless ? badge("repaired", "lossless") : confidence(finding.confidence)),
      summary(finding),
      h("div", { class: "heading" },
        button("Evidence", examine, { class: "small", "data-key": `evidence ${place}`, "aria-label": `Evidence for ${subject}` }),
        h("span", { class: "buttons" }, answers(decide, identity, subject, place))));
  };
  return [
    h("h2", {}, count(overview.total, "open finding")),
    h("ul", { class: "list", "data-key": `findings from ${overview.offset}` }, overview.findings.map(item)),
    pager(overview, "finding", async (offset) => (await turn(offset)) && showTop(byId("findings"))),
  ];
}

/** A page of distinct changes, each over its rows. `offer(group, at)` gives the buttons of one. */
export function changes(evidence, turn, offer) {
  const { columns, order, groups } = evidence;
  const mixed = groups.some(({ column }) => column !== null && column !== columns[order[0]]);
  const lines = groups.map((group, at) => [
    h("tr", { class: "group" }, h("td", { colspan: order.length + 1 }, h("div", { class: "heading" },
      group.column === null
        ? h("b", {}, group.caption)
        : h("div", {}, mixed && [h("code", {}, group.column), " "], change(group.old, group.new),
          h("p", { class: "detail" }, backing(group), group.caption && ` · where ${group.caption}`,
            offer && group.new !== null && !group.support && " · no like row holds the new value")),
      h("span", { class: "buttons" }, offer?.(group, at))))),
    group.rows.map((row) =>
      tableRow(row, order, null, [row.number, " ", row.marks.map((mark) => badge(mark, ROLES[mark] ?? mark))])),
  ]);
  return [
    groups.length > 0 && h("div", { class: "grid" }, table(["row", ...order.map((at) => columns[at])], lines, "Changes")),
    pager(evidence, "change", turn),
  ];
}

export async function evidence({ overview, shown, read, decide, look }) {
  const finding = overview.findings.find(({ identity }) => identity === shown.finding);
  if (!finding) return h("p", { class: "muted" }, "No finding is open. You can still edit cells, merge spellings, set rules and run SQL.");
  const { identity } = finding;
  const page = await read("file/evidence", { identity, offset: shown.evidence });
  const offer = ({ column, old, new: fresh, alone }, at) => column !== null && [
    alone && page.total > 1 && answers(decide, identity, `only ${old ?? "empty"}`, `value ${at}`, [old]),
    old && button("Merge…", () => look({ pane: "column", column, like: fresh ?? old, ticked: [old, fresh], into: null, values: 0 }), {
      class: "small", "data-key": `merge ${at}`, "aria-label": `Merge ${old} into a value of your own`,
    }),
  ];
  return [
    h("div", { class: "heading" }, heading(finding), muted(finding.reason),
      h("span", { class: "buttons" },
        finding.cells > 0 && button(`Show ${count(finding.cells, "cell")} in the table`,
          () => look({ pane: "table", rows: { previewed: true, only: "changed" } }), { class: "small" }),
        answers(decide, identity, "the whole finding", "whole"))),
    changes(page, (offset) => look({ evidence: offset }), offer),
  ];
}
