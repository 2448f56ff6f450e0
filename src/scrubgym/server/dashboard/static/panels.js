// The parts of the Play view, each made from the server's board.

import { gauge } from "./charts.js";
import { button, cellText, confidence, count, h, percent, row, signed, table } from "./dom.js";

const figure = (label, value, ...more) =>
  h("div", { class: "card figure" }, h("span", { class: "muted" }, label), h("b", {}, value), more);

export function figures({ state, last }) {
  const { success, stop } = last.observation.metadata;
  const ending = success ? "Success" : stop === "finished" ? "No success" : "Out of budget";
  return [
    figure(`${state.task_id}, seed ${state.seed}`, state.done ? ending : "In play"),
    figure("Budget", `${state.budget_left} of ${state.max_steps}`, gauge(state.budget_left / state.max_steps)),
    figure("Last reward", signed(last.reward)),
    figure(`Return (${state.reward})`, signed(state.total_reward)),
  ];
}

export function cues({ state, cues, classes }, send) {
  if (state.done) return [];
  const answer = (label, action, cue, at) => action != null && button(label, () => send(action), {
    class: "small", "data-key": `${label} ${at}`, "aria-label": `${label}: ${cue.title}`,
  });
  return [
    h("h2", {}, classes ? "Recommendations" : "Issues"),
    !cues.length && h("p", { class: "muted" }, classes ? "Query a specialist to get some." : "None is listed."),
    h("ul", { class: "list" }, cues.map((cue, at) =>
      h("li", {},
        h("div", { class: "heading" },
          h("b", {}, cue.title), cue.confidence != null && confidence(cue.confidence),
          h("span", { class: "buttons" }, answer("Apply", cue.apply, cue, at), answer("Reject", cue.reject, cue, at))),
        cue.detail && h("p", { class: "detail" }, cue.detail.replaceAll(" -> ", " → "))))),
  ];
}

export function classifier({ classes, state, last: { observation: seen } }) {
  if (!classes) return [];
  const most = Math.max(...Object.values(classes), 1);
  const bar = (label, picture, value) => [h("span", {}, label), picture, h("b", {}, value)];
  const accuracy = (label, share) => bar(label, gauge(share, seen.target_accuracy), percent(share));
  return [
    h("h2", {}, `Accuracy against the target of ${percent(seen.target_accuracy)}`),
    h("div", { class: "bars" },
      accuracy("at the start", seen.baseline_accuracy),
      accuracy(seen.validated ? "now" : "last validated", seen.current_accuracy)),
    h("p", { class: "muted" }, `On the ${state.done ? "test" : "validation"} set.`),
    h("h2", {}, "Class balance, in usable rows"),
    h("div", { class: "bars" },
      Object.entries(classes).map(([name, rows]) => bar(name, gauge(rows / most, null, "hue-1"), rows))),
  ];
}

const entryRow = ({ row: number, column, kind, was, now, right, removed }) =>
  column === null
    ? row(number, "whole row", kind ?? "", "", removed ? "removed" : "kept", "removed")
    : row(number, column, kind ?? "", cellText(was), removed ? "row removed" : cellText(now), cellText(right));

export function verdict({ verdict, classes }) {
  if (!verdict) return [];
  return [
    h("h2", {}, "Against the truth"),
    classes && h("p", { class: "muted" }, "Here accuracy is what counts. A filled gap is listed as repaired."),
    Object.entries(verdict).map(([name, group]) =>
      h("details", {},
        h("summary", {}, h("span", { class: `badge ${name}` }, `${group.count.toLocaleString("en")} ${name}`)),
        group.count > 0 && table(["row", "column", "fault", "was", "is", "right"], group.entries.map(entryRow), name),
        group.count > group.entries.length &&
          h("p", { class: "muted" }, `And ${count(group.count - group.entries.length, "other")}.`))),
  ];
}
