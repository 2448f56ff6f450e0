// Stored episodes, step by step: one agent, or two on the same seed.

import { button, fill, h, picker, signed } from "./dom.js";
import { get } from "./server.js";

const NOBODY = "(nobody)";
const distinct = (values) => [...new Set(values)];
const seedName = ({ seed, sample }) => (sample ? `${seed}, sample ${sample}` : String(seed));

export async function showEpisodes(container, run, rows, attempt) {
  const chosen = { step: 0 };
  let played, traces;

  async function load(change) {
    Object.assign(chosen, change, { step: 0 });
    if (change.task) played = await get("runs/episodes", { run, task: chosen.task });
    const seeds = distinct(played.toSorted((a, b) => a.seed - b.seed || a.sample - b.sample).map(seedName));
    if (!seeds.includes(chosen.seed)) [chosen.seed] = seeds;
    const here = played.filter((episode) => seedName(episode) === chosen.seed);
    const agents = distinct(rows.map((line) => line.agent)).filter((a) => here.some((e) => e.agent === a));
    if (!agents.includes(chosen.agent)) [chosen.agent] = agents;
    if (![NOBODY, ...agents].includes(chosen.rival)) chosen.rival = agents[1] ?? NOBODY;
    const { seed, sample } = here[0];
    traces = await Promise.all([chosen.agent, chosen.rival].filter((agent) => agent !== NOBODY)
      .map((agent) => get("runs/episode", { run, task: chosen.task, agent, seed, sample })));
    render(seeds, agents);
  }

  function render(seeds, agents) {
    const pick = (label, name, values) =>
      picker(label, values, chosen[name], (value) => attempt(() => load({ [name]: value })));
    const go = (step) => ((chosen.step = step), render(seeds, agents));
    const longest = Math.max(...traces.map((trace) => trace.steps.length));
    fill(container,
      h("h2", {}, "Episodes"),
      h("div", { class: "bar" },
        pick("Task", "task", distinct(rows.map((line) => line.task))), pick("Seed", "seed", seeds),
        pick("Agent", "agent", agents), pick("Beside", "rival", [NOBODY, ...agents]),
        h("span", { class: "buttons" },
          button("Previous step", () => go(chosen.step - 1), { disabled: chosen.step === 0 }),
          button("Next step", () => go(chosen.step + 1), { disabled: chosen.step >= longest }))),
      h("div", { class: "episodes" }, traces.map((trace, side) => episode(trace, chosen.step, go, side))));
  }

  await load({ task: rows[0].task });
}

const written = (action) => (typeof action === "string" ? action : JSON.stringify(action));

function episode(trace, wanted, go, side) {
  const at = Math.min(wanted, trace.steps.length);
  const [seen, step] = [[trace.start, ...trace.steps][at], trace.steps[at]];
  const total = trace.steps.reduce((sum, { reward }) => sum + reward, 0);
  const terms = Object.entries(step?.components ?? {}).map(([name, x]) => `${name} ${signed(x)}`);
  return h("article", {},
    h("div", { class: "heading" }, h("b", {}, trace.agent),
      h("span", { class: `badge ${trace.success ? "repaired" : "missed"}` },
        trace.success ? "success" : trace.stop === "finished" ? "no success" : trace.stop.replaceAll("_", " ")),
      h("span", { class: "muted" }, `return ${signed(total)}`)),
    trace.failure && h("p", { class: "refused" }, trace.failure),
    h("div", { class: "chips" }, trace.steps.map((taken, n) =>
      button(`${n + 1} ${written(taken.action?.action_type ?? taken.action).slice(0, 20)}`, () => go(n), {
        class: `chip ${taken.error ? "damaged" : ""}`, "data-key": `${side} ${n}`, "aria-pressed": String(n === at),
      }))),
    h("h3", {}, step ? `Step ${at + 1}: it saw` : "At the end"), h("pre", {}, seen.text),
    step && [
      h("h3", {}, "It wrote"), h("pre", { class: "wrote" }, written(step.action)),
      step.error && h("p", { class: "refused" }, step.error),
      h("p", { class: "muted" }, [`reward ${signed(step.reward)}`, ...terms].join(" · "),
        step.prompt_tokens != null && ` · ${step.prompt_tokens} + ${step.completion_tokens} tokens`),
    ]);
}
