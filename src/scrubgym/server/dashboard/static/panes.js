// The panes beside a file's findings: the table, a person's own repairs, and the decisions.

import { actionButton, badge, button, byId, count, fill, form, h, muted, number, options, pager, picker, row, sqlEditor, table } from "./dom.js";
import { changes, evidence, heading, summary } from "./findings.js";
import { cellText, grid, printout } from "./grid.js";

const submit = (label) => h("button", { class: "primary", "data-once": true, "data-key": label }, label);

async function rows({ overview, shown, read, look, edit }) {
  const { previewed, output, ...asked } = shown.rows ?? {};
  const identity = previewed && shown.finding;
  const page = await read("file/rows", { ...asked, identity, output });
  const pick = (line, at) => edit(line, page.columns[at], line.cells[at].text);
  return [
    identity || output
      ? h("p", { class: "note heading" },
        `The table as ${identity ? "this finding would leave it" : "the rules leave it, to be downloaded"}.`,
        button("Back to the table", () => look({ rows: {} }), { class: "small" }))
      : h("p", { class: "muted heading" }, "Click a cell to edit it.", Object.keys(overview.rules).length > 0 &&
        button("Show it after the rules", () => look({ rows: { output: true } }), { class: "small" })),
    grid(page, asked, (wanted) => look({ rows: { ...wanted, previewed, output } }), identity || output ? null : pick,
      { changed: identity ? "would change" : "changed" }),
  ];
}

export function editCell({ decide, look }, line, column, text) {
  const dialog = byId("cell-editor");
  const then = (action) => () => (dialog.close(), action());
  // An input would drop a cell's line breaks.
  const box = /[\r\n]/.test(text ?? "")
    ? h("textarea", { rows: 4, autofocus: true }, text)
    : h("input", { value: text, placeholder: "empty", autofocus: true, autocomplete: "off" });
  const untouched = box.value;
  fill(dialog, form(
    then(() => box.value !== untouched && decide({ verb: "edit", column, row: line.id, value: box.value || null })),
    h("label", { class: "editor" }, `Row ${line.number}, ${column}`, box),
    text && button("Merge spellings…", then(() => look({ pane: "column", column, like: text, ticked: [text], into: null, values: 0 }))),
    h("span", { class: "buttons" }, button("Cancel", () => dialog.close()), submit("Save"))));
  dialog.showModal();
}

/** The fields of a rule: a list of choices, or how to read what is typed. */
const RULE = {
  type: ["text", "integer", "number", "boolean", "date"],
  format: "text", date_order: ["day_first", "month_first"], decimal: [".", ","],
  min: "text", max: "text", min_length: "text", max_length: "text", pattern: "text",
  allowed: "lines", missing: "lines", required: "flag", unique: "flag",
  on_error: ["report", "blank", "fail"], rename: "text", drop: "flag",
};

function ruleForm(column, rule, decide) {
  const field = ([name, kind]) => {
    const [label, value] = [name.replace("_", " "), rule[name]];
    if (kind === "flag") return h("label", { class: "check" }, h("input", { name, type: "checkbox", checked: value }), label);
    if (kind === "lines") return h("label", {}, `${label}, one to a line`, h("textarea", { name, rows: 2 }, value?.join("\n")));
    return h("label", {}, label, kind === "text"
      ? h("input", { name, value, size: 9, autocomplete: "off" })
      : h("select", { name }, options(["", ...kind], value)));
  };
  const send = ({ elements }) => {
    const given = Object.entries(RULE).map(([name, kind]) => {
      const { value, checked } = elements[name];
      return [name, kind === "flag" ? checked : value && kind === "lines" ? value.split("\n").filter(Boolean) : value];
    });
    decide({ verb: "rule", column, rule: Object.fromEntries(given.filter(([, value]) => value)) });
  };
  return form(send, Object.entries(RULE).map(field), h("span", { class: "buttons" }, submit("Set rules")));
}

async function column({ overview, shown, read, look, decide }) {
  const examined = overview.findings.find(({ identity }) => identity === shown.finding)?.columns[0];
  const name = [shown.column, examined].find((one) => overview.columns.includes(one)) ?? overview.columns[0];
  shown.column = name;
  const { like = "" } = shown;
  const page = await read("file/values", { column: name, like, offset: shown.values });
  const ticked = new Set(shown.ticked?.filter(Boolean));
  const into = h("input", {
    name: "into", value: shown.into ?? like, placeholder: "empty", autocomplete: "off", oninput: () => (shown.into = into.value),
  });
  const [merge, chosen] = [submit("Merge"), h("p", { class: "heading" })];
  const tick = (text, on) => {
    if (text != null) ticked[on ? "add" : "delete"](text);
    // Kept in `shown`, so that they outlast a turn of the page or a decision on a finding.
    shown.ticked = [...ticked];
    if (on && !into.value) shown.into = into.value = text;
    merge.textContent = `Merge ${count(ticked.size, "value")}`;
    fill(chosen, [...ticked].map((value) => h("code", {}, cellText(value))));
    merge.disabled = !ticked.size;
  };
  tick();
  const turn = (change) => look({ values: 0, ...change });
  const send = async () => {
    const made = await decide({ verb: "merge", column: name, values: [...ticked], value: into.value || null });
    if (made) look({ ticked: [], into: null });
  };
  // The same form is shown again, so that what is typed in it outlasts other decisions.
  const rule = overview.rules[name] ?? {};
  const ruleKey = JSON.stringify([name, rule]);
  if (shown.ruleKey !== ruleKey) Object.assign(shown, { ruleKey, ruleForm: ruleForm(name, rule, decide) });
  const lines = page.values.map(({ text, cells }) => row(
    h("label", { class: "check value" },
      h("input", { type: "checkbox", checked: ticked.has(text), onchange: ({ target }) => tick(text, target.checked) }), cellText(text)),
    number(cells)));
  return [
    h("div", { class: "bar" },
      picker("Column", overview.columns, name, (other) => turn({ column: other, like: "", ticked: [], into: null })),
      form((sent) => turn({ like: sent.like.value }), h("label", {}, "Spellings like",
        h("input", { name: "like", type: "search", value: like, "data-key": "like", autocomplete: "off" })))),
    h("h3", {}, like ? "Values, the most alike first" : "Values, the commonest first"),
    table(["value", "cells"], lines, "Values"),
    pager(page, "value", (offset) => turn({ values: offset })),
    chosen,
    form(send, h("label", { class: "wide" }, "Merge the ticked values into", into), merge),
    h("h3", {}, "Rules"),
    shown.ruleForm,
  ];
}

export function showSqlForm({ look }) {
  const editor = byId("sql-form");
  fill(editor, sqlEditor("UPDATE t SET city = trim(city)"), h("button", {}, "Preview"));
  editor.onsubmit = (event) => {
    event.preventDefault();
    look({ sql: editor.command.value, previewed: 0 });
  };
}

async function sql({ shown, call, look, decide }) {
  if (!shown.sql) return h("p", { class: "muted" }, "Columns are text. Nothing changes until you apply what the preview shows.");
  let preview;
  try {
    preview = await (await call("POST", "file/preview", { json: { sql: shown.sql, offset: shown.previewed } })).json();
  } catch (error) {
    if (error.status !== 400) throw error;
    return h("p", { class: "refused" }, error.message);
  }
  const apply = () => {
    look({ sql: null });
    decide({ verb: "sql", sql: shown.sql });
  };
  return [
    h("div", { class: "heading" }, h("b", {}, `Preview: ${preview.summary}`),
      preview.changes && h("span", { class: "buttons" }, actionButton("Apply", apply, { class: "primary" }))),
    preview.results.map(printout),
    preview.changes && changes(preview.changes, (offset) => look({ previewed: offset })),
  ];
}

const ANSWERS = { accepted: ["repaired", "accepted"], rejected: ["damaged", "rejected"], own: ["changed", "yours"] };

async function decisions({ shown, read, look, decide }) {
  const page = await read("file/decisions", { offset: shown.decisions });
  const item = (one, at) => h("li", {},
    h("div", { class: "heading" }, badge(...ANSWERS[one.answer]), heading(one),
      one.author !== "person" && muted("as part of a level"),
      h("span", { class: "buttons" }, actionButton("Take back", () => decide({ verb: "take_back", decision: one.id }), {
        class: "small", "data-key": `back ${at}`, "aria-label": `Take back ${[one.title, ...one.columns].join(" ")}`,
      }))),
    one.text && h("pre", {}, one.text), summary(one));
  return page.total
    ? [h("ul", { class: "list" }, page.decisions.map(item)), pager(page, "decision", (offset) => look({ decisions: offset }))]
    : h("p", { class: "muted" }, "Nothing has been decided yet.");
}

export const PANES = {
  evidence: { title: "Evidence", render: evidence },
  table: { title: "Table", render: rows },
  column: { title: "Column", render: column },
  sql: { title: "SQL", render: sql },
  decisions: { title: "Decisions", render: decisions },
};
