// Stored episodes: a list of their outcomes, and one agent's steps beside another's on one seed.

import { query } from "./address.js";
import { badge, button, byId, count, disclosure, fill, h, muted, pager, picker, signed, table, written } from "./dom.js";
import { get } from "./server.js";

const SEEDS = 8;
const NOBODY = "(nobody)";
const FILTERS = {
  "all seeds": () => true,
  "success differs": ([a, b]) => a && b && a.success !== b.success,
  "outcome differs": ([a, b]) => a && b && signed(a.outcome) !== signed(b.outcome),
};

const among = (value, offered, fallback = offered[0]) => (offered.includes(value) ? value : fallback);

/**
 * `agents` are by task. `wanted` is as in the address: run, task, agent, beside, show, seed, sample
 * and step. `remember` is told what is shown in the end.
 */
export async function showEpisodes(agents, wanted, remember, attempt) {
  const [list, viewer] = [byId("run-episodes"), byId("run-steps")];
  const tasks = Object.keys(agents);
  if (!tasks.length) return [list, viewer].forEach((part) => fill(part));
  const { run } = wanted;
  const task = among(wanted.task, tasks);
  const agent = among(wanted.agent, agents[task]);
  const others = agents[task].filter((name) => name !== agent);
  const beside = among(wanted.beside, [...others, NOBODY]);
  const pair = beside === NOBODY ? [agent] : [agent, beside];
  const filters = Object.keys(FILTERS).slice(0, pair.length > 1 ? undefined : 1);
  const show = among(wanted.show, filters);

  const played = (await get("runs/episodes", { run, task })).filter((one) => pair.includes(one.agent));
  const seeds = [...Map.groupBy(played, (one) => `${one.seed} ${one.sample}`).values()]
    .map((own) => ({ ...own[0], sides: pair.map((name) => own.find((one) => one.agent === name)) }))
    .filter(({ sides }) => FILTERS[show](sides))
    .sort((a, b) => a.seed - b.seed || a.sample - b.sample);
  const at = Math.max(seeds.findIndex((one) => one.seed === Number(wanted.seed) && one.sample === Number(wanted.sample ?? 0)), 0);
  const { seed, sample, sides = [] } = seeds[at] ?? {};
  const traces = await Promise.all(sides.filter(Boolean).map((one) =>
    get("runs/episode", { run, task, agent: one.agent, seed, sample })));

  const chosen = { run, task, agent, beside, show, seed, sample: sample || null };
  const load = (change) => attempt(() => showEpisodes(agents, { ...chosen, ...change }, remember, attempt));

  function showList(offset) {
    const pick = (label, name, values) => picker(label, values, chosen[name], (value) => {
      showList(offset); // The pickers keep naming what is shown until the rest has arrived.
      load({ [name]: value });
    });
    const line = (one) => h("tr", { class: one === seeds[at] && "sought" },
      h("th", { scope: "row" }, button(one.sample ? `${one.seed}, sample ${one.sample}` : String(one.seed),
        () => load({ seed: one.seed, sample: one.sample }), { class: "small", "aria-pressed": String(one === seeds[at]) })),
      one.sides.map((side) => h("td", {}, side ? [ending(side), " ", signed(side.outcome), muted(` in ${count(side.steps, "step")}`)] : muted("not played"))),
      h("td", {}, muted(one.origin)));
    fill(list, h("h2", {}, "Episodes"),
      h("div", { class: "bar" }, pick("Task", "task", tasks), pick("Agent", "agent", agents[task]),
        pick("Beside", "beside", [...others, NOBODY]), pick("Show", "show", filters)),
      seeds.length
        ? table(["seed", ...pair.map((name) => `outcome of ${name}`), ""], seeds.slice(offset, offset + SEEDS).map(line), "Episodes")
        : h("p", { class: "muted" }, "The two agree on every seed that both have played."),
      pager({ offset, size: SEEDS, total: seeds.length }, "seed", showList));
  }

  /** Steps count from 1, and one past the last is the end. */
  function showStep(asked) {
    const end = Math.max(0, ...traces.map((trace) => trace.steps.length)) + 1;
    const step = Math.min(Math.max(asked, 1), end);
    remember({ ...chosen, step });
    if (!traces.length) return fill(viewer);
    const fork = traces.length > 1 ? firstDifference(...traces) : null;
    fill(viewer,
      h("div", { class: "heading" }, h("h2", {}, `Seed ${seed}`, sample > 0 && `, sample ${sample}`), fork === 0 && muted("Both took the same actions."),
        h("span", { class: "buttons" },
          fork > 0 && button(`First difference: step ${fork}`, () => showStep(fork), { class: "fork" }),
          button("Previous step", () => showStep(step - 1), { disabled: step === 1 }),
          button("Next step", () => showStep(step + 1), { disabled: step === end }))),
      h("div", { class: "episodes" }, traces.map((trace, side) => episode(trace, step, fork, showStep, side))));
    for (const thread of viewer.querySelectorAll(".thread")) {
      thread.scrollTop = step > 1 ? thread.querySelector(".current")?.offsetTop ?? thread.scrollHeight : 0;
    }
  }

  showList(at - (at % SEEDS));
  showStep((seed === Number(wanted.seed) && Number(wanted.step)) || 1);
}

function ending({ success, failure }) {
  if (failure) return badge("damaged", "errored");
  return success ? badge("repaired", "success") : badge("missed", "no success");
}

/** The first step at which two agents took different actions, or 0. */
function firstDifference(...traces) {
  const canonical = (action) => (action && typeof action === "object"
    ? Object.entries(action).filter(([, value]) => value != null).sort() : action);
  const [a, b] = traces.map((trace) => trace.readings.map(({ action }) => JSON.stringify(canonical(action))));
  return (a.length > b.length ? a : b).findIndex((_, at) => a[at] !== b[at]) + 1;
}

const label = ({ action }) => (action == null ? "no action" : action.action_type ?? written(action));
const seen = (text) => h("pre", {}, text);

function reply(step, { action, reasoning, answer }, key) {
  const terms = Object.entries(step.components).map(([name, value]) => `${name} ${signed(value)}`);
  const tokens = step.prompt_tokens != null && `${step.prompt_tokens} + ${step.completion_tokens} tokens`;
  return [
    reasoning && disclosure(`reasoning ${key}`, "Reasoning", seen(reasoning)),
    action != null && written(action) !== written(answer) && disclosure(`reply ${key}`, "The whole reply", seen(written(answer))),
    h("pre", { class: "wrote" }, written(action ?? answer)),
    step.finish_reason && h("p", { class: "refused" }, `The reply is incomplete (${step.finish_reason}).`),
    step.error && h("p", { class: "refused" }, step.error),
    h("p", { class: "detail" }, [`reward ${signed(step.reward)}`, ...terms, tokens].filter(Boolean).join(" · ")),
  ];
}

function episode(trace, wanted, fork, go, side) {
  const { steps, readings, task, seed, split, reward, content_hash: content } = trace;
  const at = Math.min(wanted - 1, steps.length);
  const views = [trace.start, ...steps];
  const replied = (n) => reply(steps[n], readings[n], `${side} ${n}`);
  const actions = JSON.stringify(steps.slice(0, at).map((step, n) => readings[n].action ?? step.action));
  const conversation = () => h("div", { class: "thread", tabindex: 0, role: "log", "aria-label": `${trace.agent}'s conversation` },
    trace.instructions && disclosure(`instructions ${side}`, "Instructions", seen(trace.instructions)),
    seen(trace.start.text),
    steps.map((step, n) => h("div", { class: n === at && "current" }, h("h3", {}, `Step ${n + 1}`), replied(n), seen(step.text))));
  const single = () => [
    h("h3", {}, at < steps.length ? `Step ${at + 1}: it saw` : "At the end"), seen(views[at].text),
    at < steps.length && [h("h3", {}, "It answered"), replied(at)],
  ];
  return h("article", {},
    h("div", { class: "heading" }, h("b", {}, trace.agent), ending(trace),
      muted(`return ${signed(steps.reduce((sum, step) => sum + step.reward, 0))}`, trace.stop === "out_of_budget" && " · out of budget"),
      trace.playable && h("a", { class: "buttons", href: `#play?${query({ task, seed, split, reward, content, actions })}` }, "Play from here")),
    trace.failure && h("p", { class: "refused" }, trace.failure),
    h("div", { class: "chips" }, readings.map((reading, n) =>
      button(`${n + 1} ${label(reading).slice(0, 80)}`, () => go(n + 1), {
        class: `chip step${steps[n].error ? " damaged" : ""}${n + 1 === fork ? " fork" : ""}`,
        title: n + 1 === fork && "The first step that differs",
        "data-key": `${side} ${n}`, "aria-pressed": String(n === at),
      }))),
    trace.history ? conversation() : single());
}
