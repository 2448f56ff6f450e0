// Calls to the server, the order in which they are made, and the message when one fails.

import { query } from "./address.js";
import { button, byId, fill, h } from "./dom.js";

export const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");

class Refusal extends Error {
  constructor(text, status) {
    super(text);
    this.status = status;
  }
}

export async function request(method, path, { values = {}, json, body, session = "" } = {}) {
  const headers = { "X-Session-Id": session };
  if (json !== undefined) [headers["Content-Type"], body] = ["application/json", JSON.stringify(json)];
  // From `location`, since `fetch` refuses a base address that holds a user name and a password.
  const address = new URL(`${path}?${query(values)}`, location.origin + location.pathname);
  let response, content;
  try {
    response = await fetch(address, { method, headers, body });
    content = await response.blob();
  } catch {
    throw new Refusal("the server does not answer: check that it is running, and try again", 0);
  }
  const read = async () => JSON.parse(await content.text());
  if (response.ok) return { headers: response.headers, content, json: read };
  const { detail } = await read().catch(() => ({}));
  throw new Refusal(detail ?? `the server failed with status ${response.status}`, response.status);
}

export const get = async (path, values, session) => (await request("GET", path, { values, session })).json();

export function say(text, ...remedies) {
  const sentence = text && h("span", {}, text[0].toUpperCase() + text.slice(1));
  fill(byId("message"), sentence, remedies, text && button("Dismiss", () => say("")));
}

const mayPass = ({ status }) => [0, 401, 409, 429].includes(status) || status >= 500;

/**
 * Gives a view's `attempt(work)`, which runs work in the order asked for and tells if it succeeded.
 *
 * After a failure that may pass, the work and all that waited behind it are held, and one button
 * runs `recover` and then sends them again. `failed(error)` may give that button another label.
 */
export function attempts(view, { failed, recover } = {}) {
  let queue = Promise.resolve();
  let held = [];
  let waiting = 0;

  async function run(work) {
    if (held.length) return !held.push(work);
    try {
      await work();
      return true;
    } catch (error) {
      const label = failed?.(error) ?? "Try again";
      if (mayPass(error)) held = [work];
      say(error.message, mayPass(error) && button(label, retry));
      if (error.status === undefined) reportError(error);
      return false;
    }
  }

  function attempt(work) {
    held = [];
    if (!waiting++) say("");
    view.ariaBusy = "true";
    return (queue = queue.then(() => run(work)).finally(() => (view.ariaBusy = String(--waiting > 0))));
  }

  function retry() {
    for (const work of new Set([recover, ...held])) if (work) attempt(work);
  }

  return attempt;
}
