// The views and the theme.

import { readAddress, thisBrowser, thisTab } from "./address.js";
import * as clean from "./clean.js";
import { byId } from "./dom.js";
import * as play from "./play.js";
import * as runs from "./runs.js";

const VIEWS = { play, runs, clean };
const { style } = document.documentElement;

function show() {
  const [current, values] = readAddress();
  if (!Object.hasOwn(VIEWS, current)) return location.replace("#play");
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== current;
    byId(`${name}-link`).ariaCurrent = name === current ? "page" : null;
  }
  VIEWS[current].enter(values);
}

byId("theme").addEventListener("click", () => {
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  thisBrowser.setItem("theme", (style.colorScheme = dark ? "light" : "dark"));
});
style.colorScheme = thisBrowser.getItem("theme") ?? "";
for (const name of Object.keys(VIEWS)) byId(`${name}-link`).href = thisTab.getItem(name) ?? `#${name}`;
// The views share one page, so the browser cannot know how far each was scrolled.
const scrolled = new Map();
history.scrollRestoration = "manual";
addEventListener("hashchange", ({ oldURL, newURL }) => {
  const changesView = byId(`${readAddress()[0]}-view`)?.hidden;
  scrolled.set(oldURL, scrollY);
  show();
  if (changesView) scrollTo(0, scrolled.get(newURL) ?? 0);
});
show();
