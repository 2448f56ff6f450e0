// The views and the theme.

import * as clean from "./clean.js";
import { byId } from "./dom.js";
import * as play from "./play.js";
import * as runs from "./runs.js";
import { say } from "./server.js";

const VIEWS = { play, runs, clean };

function show() {
  const wanted = location.hash.slice(1);
  const current = Object.hasOwn(VIEWS, wanted) ? wanted : "play";
  for (const name of Object.keys(VIEWS)) {
    byId(`${name}-view`).hidden = name !== current;
    document.querySelector(`nav [href="#${name}"]`).ariaCurrent = name === current ? "page" : null;
  }
  say("");
  VIEWS[current].enter?.();
}

byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
addEventListener("hashchange", show);
show();
