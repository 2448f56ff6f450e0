// The address names what is shown, as `#view?name=value&...`.

/** A browser that blocks storage, as it may in a frame, throws at the mere mention of it. */
function storage(name) {
  try {
    return window[name];
  } catch {
    return { getItem: () => null, setItem: () => {} };
  }
}

export const [thisTab, thisBrowser] = ["sessionStorage", "localStorage"].map(storage);

export function readAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  return [view || "play", Object.fromEntries(new URLSearchParams(query))];
}

export const query = (values) =>
  new URLSearchParams(Object.entries(values).filter(([, value]) => value != null && value !== ""));

/** Records where a view stands. With `push`, Back returns to where it stood before. */
export function writeAddress(view, values, push = false) {
  const hash = `#${view}?${query(values)}`;
  document.getElementById(`${view}-link`).href = hash;
  thisTab.setItem(view, hash);
  if (readAddress()[0] !== view || location.hash === hash) return;
  history[push ? "pushState" : "replaceState"](null, "", hash);
}
