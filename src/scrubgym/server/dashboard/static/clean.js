// The Clean view: a person's own file, finding by finding.

import { button, byId, cellText, confidence, count, fill, h, pager, row, table } from "./dom.js";
import { grid } from "./grid.js";
import { attempts, get, request, say } from "./server.js";

const OUTPUTS = { table: "Cleaned file", recipe: "Recipe", changes: "Change log", report: "Report" };
const attempt = attempts(byId("clean-view"), ({ status, message }) => {
  if (message.includes(" --")) byId("reading").open = true;
  if (!work || (status !== 0 && status !== 409)) return null;
  return button("Restore my work", () => attempt(restore));
});

let offered = null;
/** The open file, how it was read and what was decided: enough to bring a lost one back. */
let work = null;
let overview = null;
let shown = { offset: 0, only: "" };

const upload = async ({ file, reading }) =>
  (await request("PUT", "file", { query: { ...reading, name: file.name }, body: file })).json();
const tell = (decision, revision) =>
  request("POST", "file/decisions", { json: { ...decision, revision } });

function open(file) {
  if (!file) return;
  offered = file;
  attempt(async () => {
    const fresh = { file, reading: Object.fromEntries(new FormData(byId("read-options"))), decisions: [] };
    overview = await upload(fresh);
    [work, shown] = [fresh, { offset: 0, only: "" }];
    renderOverview();
    await showRows();
  });
}

async function restore() {
  let { revision } = await upload(work);
  for (const decision of work.decisions) await tell(decision, revision++);
  await refresh();
}

function decide(decision) {
  // Taken now: a second click on a finding that has gone must not answer the one that took its place.
  const { revision } = overview;
  attempt(async () => {
    if (revision !== overview.revision) return;
    await tell(decision, revision);
    work.decisions.push(decision);
    await refresh();
  });
}

async function refresh(offset = overview.offset) {
  overview = await get("file", { offset });
  renderOverview();
  await showRows();
}

async function showRows() {
  const look = (wanted) => attempt(() => ((shown = wanted), showRows()));
  const page = await get("file/rows", shown);
  fill(byId("file-grid"), h("h2", {}, "Table"), grid(page, shown.only, look));
}

async function download(part) {
  const response = await request("GET", `file/outputs/${part}`);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  await refresh(); // Writing may have added a note.
}

function renderOverview() {
  const { name, shape, notes, cells_changed, rows_removed, can_undo, findings, total } = overview;
  fill(byId("file-head"),
    h("div", { class: "heading" }, h("h2", {}, name),
      h("span", { class: "muted", role: "status" },
        `${count(shape[0], "row")}, ${count(shape[1], "column")} · `,
        `${count(cells_changed, "cell")} changed, ${count(rows_removed, "row")} removed`)),
    notes.map((note) => h("p", { class: "note" }, note)),
    h("div", { class: "bar" },
      button("Accept all lossless", () => decide({ verb: "safe" })),
      button("Accept all that is sure", () => decide({ verb: "thorough" })),
      button("Undo", () => decide({ verb: "undo" }), { disabled: !can_undo }),
      h("span", { class: "buttons" }, h("span", { class: "muted" }, "Download"),
        Object.entries(OUTPUTS).map(([part, label]) =>
          button(label, () => attempt(() => download(part)), { class: part === "table" && "primary" })))));
  fill(byId("findings"),
    h("h2", {}, count(total, "open finding")),
    h("ul", { class: "list" }, findings.map(finding)),
    pager(overview, "finding", (offset) => attempt(() => refresh(Math.min(offset, total)))));
}

function finding({ index, title, columns, differences, ...about }) {
  const answers = (subject, only) => h("span", { class: "buttons" }, ["Accept", "Reject"].map((label) =>
    button(label, () => decide({ verb: label.toLowerCase(), finding: index, only }), {
      class: only ? "small quiet" : "small",
      "data-key": `${label} ${index} ${only ? "value" : ""}`,
      "aria-label": `${label} ${subject}`,
    })));
  // A decision on one value covers every cell that holds it, so it is offered only where that is one line.
  const lines = Map.groupBy(differences, ({ old }) => old);
  const line = ({ column, old, new: fresh, cells, rows }) => row(
    [columns.length > 1 && h("span", { class: "muted" }, `${column}: `), h("del", {}, cellText(old))],
    h("ins", {}, cellText(fresh)), h("span", { title: `rows ${rows}` }, cells.toLocaleString("en")),
    differences.length > 1 && lines.get(old).length === 1 && answers(`only ${old ?? "empty"}`, [old]));
  return h("li", {},
    h("div", { class: "heading" },
      h("b", {}, title), columns.map((column) => h("code", {}, column)),
      about.lossless ? h("span", { class: "badge repaired" }, "lossless") : confidence(about.confidence),
      answers([title, ...columns].join(" "))),
    h("p", { class: "detail" }, about.removed
      ? `Removes ${count(about.removed, "row")}: ${about.removed_rows}` : count(about.cells, "cell"),
    about.reason && ` · ${about.reason}`),
    differences.length > 0 && table(["before", "after", "cells", ""], differences.map(line), title),
    about.more > 0 && h("p", { class: "muted" }, `And ${count(about.more, "more change")}.`));
}

byId("file").addEventListener("change", ({ target }) => {
  byId("read-options").reset();
  open(target.files[0]);
  target.value = ""; // Or choosing the same file again, once mended, would do nothing.
});
byId("read-options").addEventListener("submit", (event) => {
  event.preventDefault();
  if (offered) open(offered);
  else say("choose a file first");
});
byId("clean-view").addEventListener("dragover", (event) => event.preventDefault());
byId("clean-view").addEventListener("drop", (event) => {
  event.preventDefault();
  byId("read-options").reset();
  open(event.dataTransfer.files[0]);
});
