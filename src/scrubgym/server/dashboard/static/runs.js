// The Runs view: agents side by side, and training curves.

import { interval, lineChart } from "./charts.js";
import { button, byId, fill, h, options, row, signed, table } from "./dom.js";
import { showEpisodes } from "./episodes.js";
import { attempts, get } from "./server.js";

const CURVES = [
  ["Warm-up loss", "sft", "loss"],
  ["Held-out return", "grpo", "held_out/return/"],
  ["Held-out success", "grpo", "held_out/success/"],
  ["Training return", "grpo", "reward"],
  ["Curriculum level", "grpo", "level"],
  ["Entropy of an action", "grpo", "action_entropy"],
];
const attempt = attempts(byId("runs-view"), () => button("Try again", enter));

export function enter() {
  attempt(async () => {
    const names = await get("runs");
    fill(byId("run"), options(names, byId("run").value));
    if (names.length) return open();
    fill(byId("run-episodes"));
    fill(byId("run-summary"), h("p", { class: "card" },
      "No runs to show. Make one with ", h("code", {}, "scrubgym eval"),
      ", and start the server with ", h("code", {}, "scrubgym serve --runs runs"), "."));
  });
}

async function open() {
  const run = byId("run").value;
  fill(byId("run-summary"));
  fill(byId("run-episodes"));
  const summary = await get("runs/summary", { run });
  const tables = Object.entries(summary.tables);
  fill(byId("run-summary"), curves(summary.curves), tables.map(scores));
  if (summary.has_episodes) {
    await showEpisodes(byId("run-episodes"), run, tables[0][1], attempt);
  }
}

const rate = (share) => (share == null ? "–" : `${(100 * share).toFixed(0)}%`);
const estimate = (write, mean, bounds) =>
  [write(mean), bounds && h("span", { class: "muted" }, ` (${bounds.map(write).join(" to ")})`)];

function scores([title, rows]) {
  const lines = [...Map.groupBy(rows, (line) => line.task).values()].flatMap((own) => {
    const returns = [0, ...own.flatMap((line) => line.return_interval ?? [line.mean_return ?? 0])];
    const range = [Math.min(...returns), Math.max(...returns)];
    return own.map((line, at) => {
      const gain = at > 0 && line.versus[own[at - 1].agent];
      return row(
        at === 0 && h("b", {}, line.task), line.agent,
        [line.episodes, line.errored > 0 && h("span", { class: "refused" }, ` and ${line.errored} errored`)],
        interval(line.success_rate, line.success_interval, [0, 1]),
        estimate(rate, line.success_rate, line.success_interval),
        interval(line.mean_return, line.return_interval, range),
        estimate(signed, line.mean_return, line.return_interval),
        gain && estimate(signed, gain.mean_return, gain.return_interval));
    });
  });
  const headings = ["task", "agent", "episodes", "success", "", "return", "", "paired gain on the row above"];
  return h("div", { class: "card" },
    h("h2", {}, `Agents, ${title}, with 95% intervals`), table(headings, lines, title));
}

function curves(logs) {
  const charts = CURVES.map(([title, phase, key]) => {
    const series = {};
    for (const entry of logs[phase] ?? []) {
      for (const [name, value] of Object.entries(entry)) {
        const wanted = key.endsWith("/") ? name.startsWith(key) : name === key;
        if (wanted && value != null) (series[name.split("/").at(-1)] ??= []).push([entry.step, value]);
      }
    }
    return Object.keys(series).length > 0 && lineChart(title, series);
  });
  return charts.some(Boolean) &&
    h("div", { class: "card" }, h("h2", {}, "Training, by step"), h("div", { class: "curves" }, charts));
}

byId("run").addEventListener("change", () => attempt(open));
byId("refresh-runs").addEventListener("click", enter);
