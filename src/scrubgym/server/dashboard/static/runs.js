// The Runs view: a run's state, its agents side by side, and its training curves.

import { writeAddress } from "./address.js";
import { interval, lineChart } from "./charts.js";
import { badge, byId, count, disclosure, fill, h, muted, number, options, row, signed, table } from "./dom.js";
import { showEpisodes } from "./episodes.js";
import { attempts, get, say } from "./server.js";

const STATES = { running: "changed", finished: "repaired", stopped: "damaged" };
const attempt = attempts(byId("runs-view"), { failed: () => void (byId("run").value = chosen.run ?? "") });

/** What is shown, as in the address. */
let chosen = {};

export const enter = (address) => attempt(() => open(address));

async function open(wanted, push = false) {
  const names = await get("runs");
  const run = names.includes(wanted.run) ? wanted.run : names[0];
  if (wanted.run && run !== wanted.run) say(`this server has no run named ${wanted.run}`);
  fill(byId("run"), options(names, run));
  if (!run) return showNothing();
  const summary = await get("runs/summary", { run });
  const remember = (values) => writeAddress("runs", (chosen = values));
  writeAddress("runs", (chosen = run === wanted.run ? wanted : { run }), push);
  fill(byId("run-state"), state(summary));
  fill(byId("run-summary"),
    summary.panels.length > 0 &&
      h("div", { class: "card" }, h("h2", {}, "Training"), h("div", { class: "curves" }, summary.panels.map(lineChart))),
    Object.entries(summary.tables).map(([title, rows]) => scores(title, rows, summary.temperature)));
  await showEpisodes(summary.agents, chosen, remember, attempt);
}

function showNothing() {
  for (const id of ["run-state", "run-episodes", "run-steps"]) fill(byId(id));
  fill(byId("run-summary"), h("p", { class: "card" },
    "No runs to show. Make one with ", h("code", {}, "scrubgym eval"),
    ", and start the server with ", h("code", {}, "scrubgym serve --runs runs"), "."));
}

function state({ state, played, planned, panels, caveats }) {
  const evaluating = played
    ? state !== "finished" && "The run is incomplete, so agents may have played different seeds. Compare them by the paired gain."
    : "No episode has ended.";
  const training = panels.length
    ? state === "finished" && !played && "This folder holds no episodes to step through."
    : "No phase of training has ended, so there are no curves.";
  return [
    h("p", { class: "heading", role: "status" },
      badge(STATES[state], state === "stopped" ? "stopped before its end" : state),
      planned != null ? `${number(played)} of ${count(planned, "episode")}` : "training run"),
    [planned != null ? evaluating : training, ...caveats].map((text) => text && h("p", { class: "note" }, text)),
  ];
}

const rate = (share) => `${(100 * share).toFixed(0)}%`;
const fixed = (digits) => (value) => value.toFixed(digits);
const plain = (write, value) => value != null && write(value);
const estimate = (write, mean, bounds, ...more) =>
  mean != null && [write(mean), h("small", {}, bounds?.map(write).join(" to ")), more.map((text) => h("small", {}, text))];

/** A run from before agents were compared by outcome has that figure without an interval. */
const byOutcome = (line) => line.outcome_interval != null || line.return_interval == null;

/** The columns that `scrubgym eval` prints, by heading. */
function figures(line, above, range) {
  const gain = line.versus[above?.agent];
  const samples = Math.max(...Object.keys(line.pass_at));
  const returned = line.reward === "outcome" ? "outcome" : `${line.reward} return`;
  const [name, mean, bounds] = byOutcome(line)
    ? ["outcome", line.outcome ?? line.mean_return, line.outcome_interval]
    : [returned, line.mean_return, line.return_interval];
  const [gap, gapBounds] = byOutcome(line) && gain?.outcome != null
    ? [gain.outcome, gain.outcome_interval]
    : [gain?.mean_return, gain?.return_interval];
  return {
    [name]: mean != null && h("div", { class: "plotted" }, h("span", {}, estimate(signed, mean, bounds)), interval(mean, bounds, range)),
    "paired gain": estimate(signed, gap, gapBounds, gain && `over ${above.agent}, on ${count(gain.seeds, "seed")}`),
    success: estimate(rate, line.success_rate, line.success_interval),
    [`pass@${samples}`]: samples > 1 && rate(line.pass_at[samples]),
    ...(line.reward !== "outcome" && (byOutcome(line)
      ? { [returned]: estimate(signed, line.mean_return, line.return_interval) }
      : { outcome: plain(signed, line.outcome) })),
    precision: plain(fixed(3), line.precision),
    recall: plain(fixed(3), line.recall),
    F1: plain(fixed(3), line.f1),
    "cells damaged": plain(fixed(1), line.damaged),
    steps: plain(fixed(1), line.mean_steps),
    episodes: [number(line.episodes),
      line.errored > 0 && h("small", { class: "refused", title: line.failure }, `${line.errored} errored`)],
  };
}

function breakdown(title, key, lines) {
  const names = [...new Set(lines.flatMap((line) => Object.keys(line[key])))].sort();
  const cell = (figure) => figure && estimate(fixed(2), figure.mean, figure.interval, count(figure.seeds, "seed"));
  return names.length > 1 && disclosure(`${lines[0].task} ${key}`, title,
    table(["", ...lines.map((line) => line.agent)],
      names.map((name) => row(name, ...lines.map((line) => cell(line[key][name])))), title));
}

function scores(title, rows, temperature) {
  const byTask = Map.groupBy(rows, (line) => line.task);
  if (byTask.size === 2) byTask.delete("all"); // A training run pools its tasks, even if it has one.
  const tasks = [...byTask].map(([task, lines]) => {
    const ends = lines.flatMap((line) => (byOutcome(line)
      ? line.outcome_interval ?? line.outcome ?? 0 : line.return_interval));
    const range = [Math.min(0, ...ends), Math.max(0, ...ends)];
    const records = lines.map((line, at) => figures(line, lines[at - 1], range));
    const headings = [...new Set(records.flatMap(Object.keys))].filter((name) => records.some((record) => record[name]));
    const body = records.map((record, at) => h("tr", {},
      h("th", { scope: "row" }, lines[at].agent),
      headings.map((name) => h("td", { "data-label": name }, record[name]))));
    return [
      h("h3", {}, `${task} · ${lines[0].reward} reward`),
      h("div", { class: "scores" }, table(["agent", ...headings], body, task)),
      breakdown("Share of cells restored, by kind", "by_kind", lines),
      breakdown("Outcome, by table", "by_table", lines),
    ];
  });
  const settings = [title, temperature != null && `temperature ${temperature}`, "95% intervals"];
  return h("div", { class: "card" },
    h("div", { class: "heading" }, h("h2", {}, "Agents"), muted(settings.filter(Boolean).join(" · "))), tasks);
}

byId("run").addEventListener("change", ({ target }) => {
  const run = target.value;
  attempt(() => open({ run }, true));
});
byId("refresh-runs").addEventListener("click", () => attempt(() => open(chosen)));
