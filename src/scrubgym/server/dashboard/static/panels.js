// The parts of the Play view, each made from the server's board.

import { gauge } from "./charts.js";
import { actionButton, badge, confidence, count, disclosure, h, muted, percent, row, signed, table, written } from "./dom.js";
import { cellText, printout } from "./grid.js";

const figure = (label, value, ...more) => h("div", { class: "card figure" }, muted(label), h("b", {}, value), more);
const spaced = (name) => name.replaceAll("_", " ");

export function figures({ state, last }) {
  const { success, stop } = last.observation.metadata;
  const ending = success ? "Success" : stop === "finished" ? "No success" : "Out of budget";
  return [
    figure(`${state.task_id}, seed ${state.seed}`, state.done ? ending : "In play"),
    figure("Steps left", `${state.budget_left} of ${state.max_steps}`, gauge(state.budget_left / state.max_steps)),
    figure("Last reward", signed(last.reward)),
    figure(`Return (${state.reward})`, signed(state.total_reward)),
  ];
}

const result = ({ action, error, printouts }) =>
  [h("pre", { class: "wrote" }, written(action)), error && h("p", { class: "refused" }, error), printouts.map(printout)];

export function response({ steps, opening }) {
  const step = steps.at(-1);
  return step ? result(step) : opened(opening);
}

const opened = (opening) => opening.filter(({ text }) => text).map(printout);

export function earlierSteps({ steps, opening }) {
  const entries = steps.slice(0, -1).map((step, at) =>
    disclosure(`step ${at}`,
      h("code", { class: step.error && "refused" }, `${at + 1}. ${written(step.action)}`), result(step)));
  if (steps.length && opened(opening).length) entries.unshift(disclosure("start", "At the start", opened(opening)));
  return entries.length > 0 && [h("h2", {}, "Earlier steps"), entries.reverse()];
}

export function cues({ cues }, answer) {
  const offer = (label, cue, at) => cue[label.toLowerCase()] != null &&
    actionButton(label, () => answer(cue, label.toLowerCase()), {
      class: "small", "data-key": `${label} ${at}`, "aria-label": `${label}: ${cue.title}`,
    });
  return cues.length > 0 && [
    h("h2", {}, "Suggestions"),
    h("ul", { class: "list", "data-key": "suggestions" }, cues.map((cue, at) =>
      h("li", {},
        h("div", { class: "heading" },
          h("b", {}, cue.title), cue.confidence != null && confidence(cue.confidence),
          h("span", { class: "buttons" }, offer("Apply", cue, at), offer("Reject", cue, at))),
        cue.detail && h("p", { class: "detail" }, cue.detail.replaceAll(" -> ", " → "))))),
  ];
}

export const gauges = (board) =>
  Object.entries(board.gauges).map(([heading, bars], hue) => [
    h("h2", {}, heading),
    h("div", { class: "bars" }, bars.map(({ label, share, text, goal }) =>
      [h("span", {}, label), gauge(share, goal, `hue-${hue}`), h("b", {}, text)])),
  ]);

function entryRow({ row: number, column, kind, was, now, right, removed }) {
  if (column === null) return row(number, "whole row", kind, "", removed ? "removed" : "kept", "one copy");
  return row(number ?? "all", column, kind, cellText(was), removed ? "row removed" : cellText(now), cellText(right));
}

/** A count that opens to its cells. */
function group(key, mark, word, { count: total, amount, entries }) {
  const mixed = !amount.startsWith(`${total.toLocaleString("en")} `);
  const label = badge(total ? mark : "", mixed ? `${count(total, "fault")} ${word}: ${amount}` : `${amount} ${word}`);
  if (!entries.length) return h("div", { class: "leaf" }, label);
  return disclosure(key, label,
    table(["row", "column", "fault", "was", "is", "should be"], entries.map(entryRow), key),
    total > entries.length && h("p", { class: "muted" }, `And ${count(total - entries.length, "other")}.`));
}

const incident = ({ kind, columns, description, share, restored, missed }, at) =>
  h("li", {},
    h("div", { class: "heading" }, h("b", {}, spaced(kind)), columns.map((name) => h("code", {}, name)),
      h("span", { class: "buttons" }, gauge(share), h("b", {}, `${percent(share)} restored`))),
    h("p", { class: "detail" }, description),
    h("div", { class: "groups" },
      restored.count > 0 && group(`restored ${at}`, "repaired", "restored", restored),
      missed.count > 0 && group(`missed ${at}`, "missed", "missed", missed)));

export function verdict({ verdict, incidents, note, last }) {
  if (!verdict) return [];
  const graded = Object.entries(last.observation.metadata.metrics)
    .filter(([name, value]) => value != null && !name.includes("/"))
    .map(([name, value]) => `${spaced(name)} ${value.toLocaleString("en", { maximumFractionDigits: 3 })}`);
  return [
    h("div", { class: "heading" }, h("h2", {}, "The grader's verdict"), muted(graded.join(" · "))),
    note && h("p", { class: "muted" }, note),
    h("div", { class: "groups" }, Object.entries(verdict).map(([name, own]) => group(name, name, name, own))),
    incidents.length > 0 && h("ul", { class: "list incidents" }, incidents.map(incident)),
  ];
}
