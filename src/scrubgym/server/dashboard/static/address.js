// The address names what is shown, as `#view?name=value&...`.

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
  sessionStorage.setItem(view, hash);
  if (readAddress()[0] !== view || location.hash === hash) return;
  history[push ? "pushState" : "replaceState"](null, "", hash);
}
