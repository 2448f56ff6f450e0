// The action form of each environment. A plug-in's environment has only the command line.

import { fill, h, options } from "./dom.js";

const column = (name, optional) => ({ name, label: "Column", kind: "column", optional });
const whole = (name, label) => ({ name, label, kind: "whole" });
const text = (name, label, more) => ({ name, label, kind: "text", ...more });
const choice = (name, label, values) => ({ name, label, kind: "choice", values });
const each = (verbs, fields) => Object.fromEntries(verbs.split(" ").map((verb) => [verb, fields]));

const [ROW, COLUMN, FIELD] = [whole("row", "Row"), column("column"), column("target_field")];
const VALUE = text("value", "Value");

const asCommand = (verb, given) =>
  [verb, ...given.map(([field, value]) =>
    field.kind === "whole" || field.raw ? value : JSON.stringify(value))].join(" ");
const asObject = (verb, given) =>
  ({ action_type: verb, ...Object.fromEntries(given.map(([field, value]) => [field.name, value])) });

const FORMS = {
  repair: [asCommand, {
    inspect: [COLUMN],
    ...each("show apply reject", [whole("number", "Finding")]),
    rows: [text("rows", "Range or condition", { raw: true })],
    replace: [COLUMN, text("old", "Old"), text("new", "New")],
    set: [ROW, COLUMN, VALUE],
    flag: [ROW, COLUMN],
    run: [text("op", "Op and parameters", { raw: true })],
    ...each("undo submit", []),
  }],
  datacentric: [asCommand, {
    ...each("query_analyst query_cleaner query_balancer query_validator", []),
    query_augmenter: [text("class", "Class", { optional: true, raw: true })],
    ...each("apply reject", [whole("number", "Recommendation")]),
    ...each("validate undo inspect_dataset inspect_model submit", []),
  }],
  quality: [asObject, {
    ...each("fill_missing fix_dtype remove_outliers normalize_format", [column("column", true)]),
    ...each("drop_duplicates done", []),
  }],
  validation: [asObject, {
    ...each("fix_missing fix_type fix_range fix_format fix_duplicate",
      [whole("target_row", "Row"), FIELD, text("new_value", "Value")]),
    ...each("validate skip", []),
  }],
  records: [asObject, {
    fill_missing: [FIELD, VALUE],
    convert_type: [FIELD, choice("value", "Type", ["int", "float", "str", "bool"])],
    normalize_text: [FIELD],
    fix_invalid: [FIELD, text("condition", "Condition"), VALUE],
    standardize_format:
      [FIELD, choice("value", "Format", ["lowercase", "uppercase", "url_fix", "unknown_default"])],
    drop_record: [whole("target_record_id", "Row")],
    ...each("remove_duplicates no_op", []),
  }],
};

function control({ name, label, kind, optional, values }, columns) {
  const listed = kind === "column" ? columns : values;
  return h("label", {}, label, listed
    ? h("select", { name, "data-label": label }, optional && h("option", { value: "" }, "all"), options(listed))
    : h("input", {
      name, "data-label": label, required: !optional, autocomplete: "off", size: 12,
      ...(kind === "whole" && { type: "number", min: 0 }),
    }));
}

export function showForm(form, env, columns, send) {
  const [encode, verbs] = FORMS[env] ?? [];
  if (!verbs) return fill(form);
  const fields = h("span", { class: "fields" });
  const showFields = () => fill(fields, verbs[verb.value].map((field) => control(field, columns)));
  const verb = h("select", { onchange: showFields }, options(Object.keys(verbs)));
  fill(form, h("label", {}, "Action", verb), fields, h("button", {}, "Send"));
  showFields();
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = verbs[verb.value]
      .map((field) => [field, form.elements.namedItem(field.name).value])
      .filter(([, value]) => value !== "")
      .map(([field, value]) => [field, field.kind === "whole" ? Number(value) : value]);
    send(encode(verb.value, given));
  };
}

/** Aims the form at a cell of the table. */
export function aim(form, row, columnName) {
  for (const [label, value] of [["Row", row], ["Column", columnName]]) {
    const target = form.querySelector(`[data-label="${label}"]`);
    if (target) target.value = value;
  }
}
