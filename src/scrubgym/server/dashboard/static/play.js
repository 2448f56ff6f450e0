// The Play view: one episode, by hand or by the heuristic.
//
// The address holds the instance and every action. Each request sends them all, and the server
// takes those that it has not taken yet: so a reload, a restart or a repeated request loses nothing.

import { thisTab, writeAddress } from "./address.js";
import { rewardChart } from "./charts.js";
import { actionButton, byId, fill, h, options } from "./dom.js";
import { aim, showControls } from "./forms.js";
import { grid, reveal } from "./grid.js";
import * as panels from "./panels.js";
import { attempts, get, newKey, request, say } from "./server.js";

const PAUSE_MS = 350;
const setup = byId("setup");
const session = thisTab.getItem("session") ?? newKey();
thisTab.setItem("session", session);

const attempt = attempts(byId("play-view"), {
  failed: () => {
    [awaited, typing] = [null, false];
    setPlaying(null);
    showSetup();
    if (board) showAddress();
  },
});

let tasks = [];
let board = null;
let shown = {};
/** The instance that was last asked for, until it arrives. */
let awaited = null;
/** Whether a seed is being typed, which an answer must not overwrite. */
let typing = false;
let playing = null;
/** The suggestions whose answer is on its way. */
const pending = new Set();

const instance = () => {
  const { task_id, seed, split, reward } = board.state;
  return { task_id, seed, split, reward };
};
const taken = () => board.steps.map((step) => step.action);

function actionsIn({ actions = "[]", step }) {
  try {
    return [...JSON.parse(actions)].slice(0, step && Number(step));
  } catch {
    say("the actions in this address cannot be read, so the episode starts afresh");
    return [];
  }
}

export function enter(address) {
  setPlaying(null);
  const { task, seed = 0, split, reward, content } = address;
  attempt(async () => {
    if (!tasks.length) tasks = await get("tasks");
    if (!board) showSetup();
    await reach({ reset: { task_id: task, seed: Number(seed), split, reward }, actions: actionsIn(address) }, {});
    if (content && !board.content_hash.startsWith(content)) {
      say("this server has another table for that task and seed than the one that the link was made on");
    }
  });
}

/** Asks for an episode, and shows it. With `push`, Back returns to the one before. */
async function reach(destination, wanted = shown, push = false) {
  const earlier = board && JSON.stringify(instance());
  const wasInPlay = board?.state.done === false;
  board = await (await request("PUT", "board", { json: destination, values: wanted, session })).json();
  shown = wanted;
  showAddress(push);
  if (JSON.stringify(instance()) !== earlier) {
    showControls(board.controls, board.table.columns, send);
    if (!awaited) showSetup();
  }
  render();
  if (wasInPlay && board.state.done) byId("verdict").scrollIntoView({ block: "nearest" });
}

function showAddress(push) {
  const { task_id: task, ...rest } = instance();
  const actions = taken();
  const steps = actions.length && { step: actions.length, actions: JSON.stringify(actions) };
  writeAddress("play", { task, ...rest, content: board.content_hash.slice(0, 8), ...steps }, push);
}

/** The pickers name the episode that is shown. */
function showSetup() {
  const { task_id, seed = 0, split = "train", reward } = board ? instance() : {};
  const listed = tasks.find((task) => task.id === task_id);
  // A task with difficulty parameters is played under an id that the server does not list.
  const offered = listed || !board ? tasks : [...tasks, { id: task_id, env: board.state.env }];
  fill(setup.task_id, [...Map.groupBy(offered, (task) => task.env)].map(([label, own]) =>
    h("optgroup", { label }, options(own.map((task) => task.id), task_id))));
  fill(setup.reward, options(listed?.rewards ?? [reward ?? ""], reward));
  setup.split.value = split;
  if (!typing) setup.seed.value = seed;
}

function begin() {
  if (!setup.reportValidity()) return;
  setPlaying(null);
  typing = false;
  setup.seed.value ||= Math.floor(Math.random() * 1e6);
  const { seed, ...chosen } = Object.fromEntries(new FormData(setup));
  const reset = (awaited = { ...chosen, reward: chosen.reward || null, seed: Number(seed) });
  attempt(async () => {
    if (awaited && awaited !== reset) return; // Another was picked meanwhile.
    await reach({ reset }, {}, true);
    if (awaited === reset) awaited = null;
    if (!awaited) showSetup();
  });
}

/** Takes a step, and tells whether it was accepted. `choose` gives the action when its turn comes. */
async function act(choose) {
  const arrived = await attempt(async () => {
    if (board.state.done) return say("the episode had ended, so that action was not taken");
    const action = choose();
    if (action == null) return say("that is no longer listed, so nothing was done");
    await reach({ reset: instance(), actions: [...taken(), action] });
  });
  return arrived && !board.steps.at(-1)?.error;
}

const send = (action) => act(() => action);

/** Suggestions are numbered afresh after each step, so a click that waits finds its own again. */
async function answer(cue, verb) {
  const identity = ({ title, detail }) => `${verb} ${title.replace(/^\d+\. /, "")} ${detail}`;
  const key = identity(cue);
  if (pending.has(key)) return;
  pending.add(key);
  await act(() => board.cues.find((other) => identity(other) === key)?.[verb]);
  pending.delete(key);
}

const autoStep = () => board && reach({ reset: instance(), actions: taken(), auto: true });

function render() {
  const { controls, state, steps, table } = board;
  const look = (wanted) => attempt(() => reach({ reset: instance(), actions: taken() }, wanted));
  const pick = (row, at) => aim({ row: row.number, column: table.columns[at] });
  byId("play-columns").hidden = false;
  byId("play-columns").classList.toggle("even", controls.syntax === "sql");
  byId("acting").classList.toggle("over", state.done);
  byId("auto-step").disabled = state.done;
  fill(byId("act-head"), h("h2", {}, state.done ? "Last step" : "Act"),
    !state.done && h("span", { class: "buttons" },
      controls.undo && actionButton("Undo", () => send(controls.undo)),
      controls.submit && actionButton("Submit", () => send(controls.submit), { class: "primary", title: "End the episode, and have it graded" })));
  fill(byId("figures"), panels.figures(board));
  fill(byId("brief"), board.brief);
  fill(byId("play-grid"), grid(table, shown, look, Object.keys(controls.verbs).length ? pick : null));
  reveal(byId("play-grid"), shown);
  fill(byId("instructions"), board.instructions);
  fill(byId("model-text"), board.last.observation.metadata.text);
  fill(byId("response"), panels.response(board));
  fill(byId("steps"), panels.earlierSteps(board));
  fill(byId("cues"), panels.cues(board, answer));
  fill(byId("gauges"), panels.gauges(board));
  fill(byId("verdict"), panels.verdict(board));
  fill(byId("rewards"), steps.some((step) => step.reward) && [h("h2", {}, "Reward by step"), rewardChart(steps)]);
}

/** `spell` is a token for one spell of automatic play, or null to end it. */
function setPlaying(spell) {
  playing = spell;
  byId("auto-play").textContent = spell ? "Pause" : "Auto play";
}

async function autoPlay() {
  if (playing) return setPlaying(null);
  if (board?.state.done && !awaited) begin();
  const spell = {};
  setPlaying(spell);
  while (playing === spell) {
    const arrived = await attempt(autoStep);
    if ((!arrived || !board || board.state.done) && playing === spell) setPlaying(null);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  }
}

setup.seed.addEventListener("input", () => (typing = true));
setup.addEventListener("change", ({ target }) => {
  if (target === setup.task_id) {
    fill(setup.reward, options(tasks.find((task) => task.id === target.value)?.rewards ?? [""]));
  }
  begin();
});
setup.addEventListener("submit", (event) => {
  event.preventDefault();
  begin();
});
byId("auto-step").addEventListener("click", () => attempt(autoStep));
byId("auto-play").addEventListener("click", autoPlay);
