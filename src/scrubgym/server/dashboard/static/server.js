// Calls to the server, and the message that shows when one fails.

import { button, byId, fill, h } from "./dom.js";

// Made anew on each load: stored, it would be shared with a duplicated tab.
const SESSION = crypto.getRandomValues(new Uint32Array(4)).join("-");

class Refusal extends Error {
  constructor(text, status) {
    super(text);
    this.status = status;
  }
}

export async function request(method, path, { query = {}, json, body } = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const headers = { "X-Session-Id": SESSION };
  if (json !== undefined) [headers["Content-Type"], body] = ["application/json", JSON.stringify(json)];
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, { method, headers, body })
    .catch(() => {
      throw new Refusal("the server does not answer: check that it is running, and try again", 0);
    });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(detail ?? `the server failed with status ${response.status}`, response.status);
}

export const get = async (path, query) => (await request("GET", path, { query })).json();
export const post = async (path, json) => (await request("POST", path, { json })).json();

export function say(text, ...remedies) {
  const sentence = text && h("span", {}, text[0].toUpperCase() + text.slice(1));
  fill(byId("message"), sentence, remedies, text && button("Dismiss", () => say("")));
}

/**
 * Gives a view's `attempt(work)`. Work runs one piece at a time, in the order asked for.
 * `remedy(error)` may offer a button that sets things right.
 */
export function attempts(view, remedy) {
  let queue = Promise.resolve();
  return (work) => (queue = queue.then(async () => {
    view.setAttribute("aria-busy", "true");
    try {
      await work();
      say("");
      return true;
    } catch (error) {
      say(error.message, remedy(error));
      return false;
    } finally {
      view.setAttribute("aria-busy", "false");
    }
  }));
}
