// The controls that an environment's view asks for: a form of verbs, a command line or an editor.

import { byId, fill, h, options, sqlEditor } from "./dom.js";

const [verbForm, commandLine] = [byId("action-form"), byId("command-line")];

/** The cell that was last clicked. It outlasts a change of verb. */
let aimed = {};

const ENCODERS = {
  command: (verb, given) =>
    [verb, ...given.map(([{ kind }, value]) =>
      kind === "raw" ? value : JSON.stringify(value === "" ? null : value))].join(" "),
  object: (verb, given) =>
    ({ action_type: verb, ...Object.fromEntries(given.map(([{ name }, value]) => [name, value])) }),
};

const isWhole = ({ kind }) => kind === "row" || kind === "number";

function control(input, columns) {
  const { name, label, kind, optional, choices } = input;
  const listed = kind === "column" ? columns : choices;
  return h("label", {}, label, listed.length
    ? h("select", { name, "data-kind": kind }, options([...(optional ? [["", "all"]] : []), ...listed]))
    : h("input", {
      name, "data-kind": kind, autocomplete: "off", size: 12,
      ...(kind === "cell" ? { placeholder: "empty" } : { required: !optional }),
      ...(isWhole(input) && { type: "number", min: 0 }),
    }));
}

/** `send(action)` tells whether the action arrived. */
export function showControls({ syntax, verbs }, columns, send) {
  aimed = {};
  const run = h("button", { "data-once": true }, "Run");
  fill(commandLine, syntax === "sql"
    ? [sqlEditor("SELECT * FROM t LIMIT 5"), run]
    : [h("label", { class: "wide" }, "Command line",
      h("input", { name: "command", autocomplete: "off", autocapitalize: "off", spellcheck: "false", required: true })), run]);
  commandLine.onsubmit = async (event) => {
    event.preventDefault();
    const { command } = commandLine;
    const typed = command.value;
    command.value = "";
    // What was refused or never arrived comes back, to be mended.
    if (!(await send(typed)) && !command.value) command.value = typed;
  };
  if (!Object.keys(verbs).length) return fill(verbForm);

  const fields = h("span", { class: "fields" });
  const showFields = () => {
    fill(fields, verbs[verb.value].map((input) => control(input, columns)));
    aim(aimed);
  };
  const verb = h("select", { onchange: showFields }, options(Object.keys(verbs)));
  fill(verbForm, h("label", {}, "Action", verb), fields, h("button", { "data-once": true }, "Send"));
  showFields();
  verbForm.onsubmit = (event) => {
    event.preventDefault();
    const given = verbs[verb.value]
      .map((input) => [input, verbForm.elements.namedItem(input.name).value])
      .filter(([input, value]) => value !== "" || !input.optional)
      .map(([input, value]) => [input, isWhole(input) ? Number(value) : value]);
    send(ENCODERS[syntax](verb.value, given));
  };
}

/** Aims the form at a cell, given as `{row, column}`. */
export function aim(cell) {
  aimed = cell;
  for (const [kind, value] of Object.entries(cell)) {
    const target = verbForm.querySelector(`[data-kind=${kind}]`);
    if (target) target.value = value;
  }
}
