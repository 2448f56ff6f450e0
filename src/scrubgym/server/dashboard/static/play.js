// The Play view: one episode, by hand or by the heuristic.

import { rewardChart } from "./charts.js";
import { button, byId, fill, h, options } from "./dom.js";
import { aim, showForm } from "./forms.js";
import { grid } from "./grid.js";
import * as panels from "./panels.js";
import { attempts, get, post } from "./server.js";

const PAUSE_MS = 350;
const setup = byId("setup");
const attempt = attempts(byId("play-view"), ({ status }) => {
  if (status === 409) return button("Start again", reset);
  return status === 0 && button("Try again", board ? () => attempt(refresh) : enter);
});

let tasks = [];
let board = null;
let history = [];
let shown = { offset: 0, only: "" };
let playing = null;

export function enter() {
  if (board) return;
  attempt(async () => {
    tasks = await get("tasks");
    const groups = Map.groupBy(tasks, (task) => task.env);
    fill(setup.task_id, [...groups].map(([label, own]) =>
      h("optgroup", { label }, options(own.map((task) => task.id)))));
    offerRewards();
    await begin();
  });
}

function offerRewards() {
  fill(setup.reward, options(tasks.find((task) => task.id === setup.task_id.value).rewards));
}

async function begin() {
  const { seed, ...chosen } = Object.fromEntries(new FormData(setup));
  await post("reset", { ...chosen, seed: seed === "" ? null : Number(seed) });
  [history, shown] = [[], { offset: 0, only: "" }];
  await refresh();
}

function reset() {
  setPlaying(null);
  if (tasks.length) attempt(begin);
  else enter();
}

async function step(path, action) {
  if (board?.state.done) return;
  const answer = await post(path, action);
  await refresh(answer.action ?? action);
}

const send = (action) => attempt(() => step("step", action));

/** All that is shown comes from the board, so a lost answer costs only a refresh. */
async function refresh(action) {
  const earlier = board;
  board = await get("board", shown);
  const { state, last, table } = board;
  if (state.episode_id !== earlier?.state.episode_id) {
    history = [];
    showForm(byId("action-form"), state.env, table.columns, send);
  }
  if (state.step_count > (history.at(-1)?.number ?? 0)) {
    const { components } = last.observation.metadata;
    history.push({ number: state.step_count, total: state.total_reward, components, action });
  }
  render();
}

function render() {
  const { observation } = board.last;
  const { text, error } = observation.metadata;
  const action = history.at(-1)?.action;
  const look = (wanted) => attempt(() => ((shown = wanted), refresh()));
  fill(byId("figures"), panels.figures(board));
  fill(byId("brief"), board.brief);
  fill(byId("play-grid"), grid(board.table, shown.only, look, aim.bind(null, byId("action-form"))));
  fill(byId("model-text"), text);
  fill(byId("cues"), panels.cues(board, send));
  fill(byId("classifier"), panels.classifier(board));
  fill(byId("verdict"), panels.verdict(board));
  fill(byId("rewards"), h("h2", {}, "Reward history"), rewardChart(history));
  fill(byId("response"), action != null && [
    h("code", {}, typeof action === "string" ? action : action.message ?? JSON.stringify(action)),
    h("span", { class: error ? "refused" : "" },
      error ?? observation.result ?? observation.response ?? observation.last_action_result),
  ]);
  for (const control of [...byId("acting").querySelectorAll("button"), byId("auto-step"), byId("auto-play")]) {
    control.disabled = board.state.done;
  }
}

/** `run` is a token for one spell of automatic play, or null to end it. */
function setPlaying(run) {
  playing = run;
  byId("auto-play").textContent = run ? "Pause" : "Auto play";
}

async function autoPlay() {
  const run = playing ? null : {};
  setPlaying(run);
  while (run && playing === run) {
    const failed = !(await attempt(() => step("auto")));
    if ((failed || board.state.done) && playing === run) setPlaying(null);
    await new Promise((resume) => setTimeout(resume, PAUSE_MS));
  }
}

setup.task_id.addEventListener("change", offerRewards);
setup.addEventListener("submit", (event) => {
  event.preventDefault();
  reset();
});
byId("auto-step").addEventListener("click", () => attempt(() => step("auto")));
byId("auto-play").addEventListener("click", autoPlay);
byId("command-line").addEventListener("submit", async (event) => {
  event.preventDefault();
  const { command } = event.target;
  const typed = command.value;
  if ((await send(typed)) && command.value === typed) command.value = "";
});
