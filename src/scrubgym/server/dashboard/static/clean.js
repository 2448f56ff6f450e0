// The Clean view: a person's own file, and keeping the server's copy of the work in step with ours.

import { writeAddress } from "./address.js";
import { actionButton, button, byId, count, disclosure, fill, h, muted, showTop } from "./dom.js";
import { findings } from "./findings.js";
import { reveal } from "./grid.js";
import { editCell, PANES, showSqlForm } from "./panes.js";
import { attempts, newKey, request, say } from "./server.js";
import * as storage from "./storage.js";

const OUTPUTS = { table: "Cleaned file", recipe: "Recipe", changes: "Change log", report: "Report" };
const LEVELS = { safe: "lossless", thorough: "sure enough" };
const MAX_BYTES = 50_000_000;
const reading = byId("read-options");

const attempt = attempts(byId("clean-view"), {
  failed: ({ status, message }) => {
    if (message.includes(" --")) byId("reading").open = true;
    return status === 409 ? "Restore my work" : undefined;
  },
  recover: async () => work && restore(),
});

/** The file that was last chosen, `{name, content}`, even if it was refused. */
let offered = null;
/** The open file: `{key, name, reading, log, time}`. `key` names it here and on the server. */
let work = null;
let content = null;
let overview = null;
/** The pane on the right, and what each pane shows. */
let shown = {};
const pending = new Set();

const call = (method, path, parts) => request(method, path, { ...parts, session: work.key });
const read = async (path, values) => (await call("GET", path, { values })).json();
const post = (decision, revision) => call("POST", "file/decisions", { json: { ...decision, revision } });

const upload = async ({ key, name, reading }, body) =>
  (await request("PUT", "file", { values: { ...reading, name }, body, session: key })).json();

async function save(bytes) {
  await storage.keep(work, bytes).catch(() =>
    say("this browser cannot store the file, so a reload would lose your decisions: download the recipe when you pause"));
}

export function enter({ file, pane }) {
  attempt(async () => {
    const kept = (await storage.allWork().catch(() => [])).find(({ key }) => key === file);
    if (file && file === work?.key) return overview ? look(Object.hasOwn(PANES, pane) ? { pane } : {}) : restore();
    if (file && !kept) say("that file is not kept in this browser: choose it again");
    if (!kept) return close();
    adopt(kept, await storage.contentOf(file), pane);
    await restore();
  });
}

function adopt(chosen, bytes, pane) {
  [work, content, overview] = [chosen, bytes, null];
  offered = { name: work.name, content };
  shown = { pane: Object.hasOwn(PANES, pane) ? pane : "evidence" };
  for (const input of reading.querySelectorAll("input")) {
    if (input.type === "checkbox") input.checked = input.name in work.reading;
    else input.value = work.reading[input.name] ?? "";
  }
  fill(byId("file-head"));
  byId("file-columns").hidden = true;
  showSqlForm(desk);
}

async function close() {
  [work, content, overview, offered] = [null, null, null, null];
  writeAddress("clean", {});
  fill(byId("file-head"));
  byId("file-columns").hidden = true;
  await showKept();
}

function choose(file) {
  if (!file) return;
  reading.reset();
  attempt(async () => {
    if (file.size > MAX_BYTES) return say("the file is over the limit of 50 MB: use scrubgym clean for it");
    // A copy: a File stands for what is on disk, and cannot be read once that is saved again.
    offered = { name: file.name, content: new Blob([await file.arrayBuffer()]) };
    await open();
  });
}

async function open() {
  const fresh = { key: newKey(), name: offered.name, reading: Object.fromEntries(new FormData(reading)), log: [], time: Date.now() };
  const opened = await upload(fresh, offered.content);
  adopt(fresh, offered.content, opened.total ? "evidence" : "table");
  await save(content);
  writeAddress("clean", { file: work.key, pane: shown.pane }, true);
  await show(opened);
  await showKept();
}

/** Sends the server whatever it lacks: the file, then the decisions. */
async function restore() {
  let { revision, log } = await read("file").catch((error) => {
    if (error.status !== 409) throw error;
    return upload(work, content);
  });
  const stored = (await storage.allWork().catch(() => [])).find(({ key }) => key === work.key);
  if (stored?.log.length > work.log.length) work.log = stored.log; // Another tab went further.
  for (const [at, decision] of work.log.slice(log.length).entries()) {
    try {
      await post(decision, revision++);
    } catch (error) {
      if (error.status !== 400) throw error;
      say(`only ${log.length + at} of your ${work.log.length} decisions still apply to what this server finds: ${error.message}`);
      break;
    }
  }
  await refresh();
  await showKept();
}

/** Tells whether the decision was made. */
async function decide(decision) {
  const key = JSON.stringify(decision);
  // Asking twice for the same is asking once, but each Undo takes back another decision.
  if (pending.has(key) && decision.verb !== "undo") return false;
  pending.add(key);
  const file = work.key;
  let place;
  const made = await attempt(async () => {
    if (file !== work.key) return;
    // If this is a second try, the first may have arrived though its answer did not.
    place ??= overview.log.length;
    const arrived = overview.log.slice(place).some((entry) =>
      Object.keys(decision).every((name) => JSON.stringify(entry[name] ?? null) === JSON.stringify(decision[name] ?? null)));
    if (!arrived) {
      await post(decision, overview.revision);
      work.log = [...overview.log, decision];
      await save();
    }
    const before = overview.decided;
    await refresh();
    if (LEVELS[decision.verb] && !arrived && overview.decided === before) say(`no open finding is ${LEVELS[decision.verb]}`);
  });
  pending.delete(key);
  return made;
}

const refresh = async (offset = overview?.offset) => show(await read("file", { offset }));

const isAlike = (a, b) => ["title", "columns", "reason"].every((part) => String(a[part]) === String(b[part]));

async function show(fresh) {
  const place = Math.max(overview?.findings.findIndex(({ identity }) => identity === shown.finding) ?? 0, 0);
  const examined = overview?.offset === fresh.offset ? overview.findings[place] : undefined;
  overview = fresh;
  if (overview.log.length > work.log.length) {
    work.log = overview.log;
    await save();
  }
  byId("file-columns").hidden = false;
  showHead();
  // A finding has a new identity once a part of it is decided, but the reader is still at work on it.
  const { findings: listed, log } = overview;
  const last = log.at(-1) ?? {};
  const answered = last.identity === shown.finding && !last.only;
  const same = listed.find(({ identity }) => identity === shown.finding)
    ?? listed.find((other) => examined && !answered && isAlike(other, examined));
  if (same) return look({ finding: same.identity });
  const next = listed[examined ? Math.min(place, listed.length - 1) : 0];
  await look({ finding: next?.identity, evidence: 0, ...(shown.rows?.previewed && { rows: {} }) });
}

/** Changes what the panes show. */
async function look(change) {
  const wanted = { ...shown, ...change };
  const pane = await PANES[wanted.pane].render({ ...desk, overview, shown: wanted });
  shown = wanted;
  writeAddress("clean", { file: work.key, pane: shown.pane });
  fill(byId("findings"), findings({ ...desk, overview, shown }));
  fill(byId("tabs"), Object.entries(PANES).map(([name, { title }]) =>
    button(name === "decisions" ? `${title} (${overview.decided})` : title, () => desk.look({ pane: name }), {
      "data-key": name, "aria-pressed": String(name === shown.pane),
    })));
  byId("sql-form").hidden = shown.pane !== "sql";
  fill(byId("pane"), pane);
  if (change.pane || (shown.pane === "evidence" && "evidence" in change)) {
    byId("desk").scrollTop = 0;
    if (getComputedStyle(byId("desk")).position !== "sticky") showTop(byId("desk"));
  }
  if (change.rows) reveal(byId("pane"), change.rows);
}

/** What the findings and the panes may do. */
const desk = {
  decide, read, call,
  look: (change) => attempt(() => look(change)),
  turn: (offset) => attempt(() => refresh(offset)),
  edit: (...cell) => editCell(desk, ...cell),
};

async function download(part) {
  const { headers, content } = await call("GET", `file/outputs/${part}`);
  const name = decodeURIComponent(headers.get("Content-Disposition").split("''")[1]);
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  await refresh(); // Writing may have added a note.
}

function showHead() {
  const { name, shape, notes, problems, cells_changed, rows_removed, can_undo } = overview;
  fill(byId("file-head"),
    h("div", { class: "heading" }, h("h2", {}, name),
      h("span", { class: "muted", role: "status" },
        `${count(shape[0], "row")}, ${count(shape[1], "column")} · `,
        `${count(cells_changed, "cell")} changed, ${count(rows_removed, "row")} removed`)),
    [...notes, ...problems].map((note) => h("p", { class: "note" }, note)),
    h("div", { class: "bar" },
      actionButton("Accept all lossless", () => decide({ verb: "safe" })),
      actionButton("Accept all that is sure", () => decide({ verb: "thorough" })),
      actionButton("Undo", () => decide({ verb: "undo" }), { disabled: !can_undo }),
      h("span", { class: "buttons" }, muted("Download"),
        Object.entries(OUTPUTS).map(([part, label]) =>
          actionButton(label, () => attempt(() => download(part)), { class: part === "table" && "primary" })))));
}

async function showKept() {
  const kept = (await storage.allWork().catch(() => [])).sort((a, b) => b.time - a.time);
  const forget = ({ key, name }) => confirm(`Forget ${name} and its decisions?`) && attempt(async () => {
    await storage.forget(key);
    await (key === work?.key ? close() : showKept());
  });
  fill(byId("kept"), kept.length > 0 && disclosure("kept", `Kept in this browser: ${count(kept.length, "file")}`,
    h("ul", { class: "list" }, kept.map((one) =>
      h("li", { class: "heading" }, h("a", { href: `#clean?file=${one.key}` }, one.name),
        muted(`opened ${new Date(one.time).toLocaleString()}`, one.key === work?.key && " · open now"),
        h("span", { class: "buttons" }, button("Forget", () => forget(one), { class: "small", "aria-label": `Forget ${one.name}` })))))));
  byId("kept").firstChild?.toggleAttribute("open", !work);
}

byId("file").addEventListener("change", ({ target }) => {
  choose(target.files[0]);
  target.value = ""; // Or choosing the same file again, once mended, would do nothing.
});
reading.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!offered) return say("choose a file first");
  const decided = offered.content === content ? overview?.decided : 0;
  const question = `Read the file again, without your ${count(decided ?? 0, "decision")}? They stay under "Kept in this browser".`;
  if (!decided || confirm(question)) attempt(open);
});
byId("clean-view").addEventListener("dragover", (event) => event.preventDefault());
byId("clean-view").addEventListener("drop", (event) => {
  event.preventDefault();
  choose(event.dataTransfer.files[0]);
});
