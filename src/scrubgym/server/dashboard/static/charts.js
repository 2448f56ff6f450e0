// Charts as SVG. Colours come from the style sheet, so they follow the theme.

import { h, signed, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [380, 170, 46, 12, 10, 22];
const HUES = 6;

const scale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);
const extent = (values) => values.reduce(
  ([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);

/** Round values that cover the range. */
function ticks([low, high], smallest = 0) {
  const rough = (high - low || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((m) => m * unit >= rough) * unit, smallest);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, n) => Number(((first + n) * step).toPrecision(6)));
}

function plot(label, xRange, yValues, draw) {
  const levels = ticks(extent(yValues));
  const x = scale(...xRange, LEFT, WIDTH - RIGHT);
  const y = scale(levels[0], levels.at(-1), HEIGHT - BOTTOM, TOP);
  const steps = ticks(xRange, 1).filter((step) => step >= xRange[0] && step <= xRange[1]);
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label, class: "chart" },
    levels.map((level) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(level), y2: y(level), class: level ? "rule" : "zero" }),
      svg("text", { x: LEFT - 6, y: y(level) + 4, "text-anchor": "end" }, String(level)),
    ]),
    steps.map((step) => svg("text", { x: x(step), y: HEIGHT - 5, "text-anchor": "middle" }, String(step))),
    draw(x, y));
}

const path = (points, x, y, hue) =>
  svg("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), class: `line ${hue}` });
const legend = (entries) =>
  h("ul", { class: "legend" }, entries.map(([name, hue]) => h("li", { class: hue }, h("span", {}, name))));

/** Each step's reward as a stack of its components, and the return so far as a line. */
export function rewardChart(history) {
  const terms = [...new Set(history.flatMap((step) => Object.keys(step.components)))];
  const hue = (term) => `hue-${terms.indexOf(term) % HUES}`;
  const totals = [[0, 0], ...history.map((step) => [step.number, step.total])];
  const bars = history.flatMap(({ number, components }) => {
    const reached = { true: 0, false: 0 };
    return Object.entries(components).map(([term, value]) =>
      ({ number, term, value, from: reached[value > 0], to: (reached[value > 0] += value) }));
  });
  const last = Math.max(history.at(-1)?.number ?? 0, 5) + 0.5;
  const heights = [...totals.map(([, total]) => total), ...bars.map((bar) => bar.to)];
  const sum = (term) => bars.reduce((total, bar) => total + (bar.term === term ? bar.value : 0), 0);
  return [
    plot("Reward by step", [0, last], heights, (x, y) => [
      bars.map(({ number, term, value, from, to }) =>
        svg("rect", {
          x: x(number - 0.35), width: x(0.7) - x(0), class: hue(term),
          y: Math.min(y(from), y(to)), height: Math.abs(y(from) - y(to)),
        }, svg("title", {}, `step ${number}, ${term}: ${signed(value)}`))),
      path(totals, x, y, "ink"),
    ]),
    legend([["return so far", "ink"], ...terms.map((t) => [`${t} ${signed(sum(t))}`, hue(t)])]),
  ];
}

/** `series` maps a name to its [x, y] points. */
export function lineChart(label, series) {
  const named = Object.entries(series).map(([name, points], at) => [name, `hue-${at % HUES}`, points]);
  const all = named.flatMap(([, , points]) => points);
  return h("figure", {}, h("figcaption", {}, label),
    plot(label, extent(all.map(([x]) => x)), all.map(([, y]) => y), (x, y) =>
      named.map(([, hue, points]) => [
        path(points, x, y, hue),
        points.length < 30 && points.map(([a, b]) => svg("circle", { cx: x(a), cy: y(b), r: 2.5, class: hue })),
      ])),
    named.length > 1 && legend(named));
}

/** An estimate as a dot on its interval, on a scale that its neighbours share. */
export function interval(mean, bounds, range) {
  if (mean == null) return null;
  const x = scale(...range, 6, 154);
  const [low, high] = bounds ?? [mean, mean];
  return svg("svg", { viewBox: "0 0 160 16", class: "interval", "aria-hidden": "true" },
    svg("line", { x1: 6, x2: 154, y1: 8, y2: 8, class: "rule" }),
    svg("line", { x1: x(0), x2: x(0), y1: 2, y2: 14, class: "zero" }),
    svg("line", { x1: x(low), x2: x(high), y1: 8, y2: 8, class: "line hue-0" }),
    svg("circle", { cx: x(mean), cy: 8, r: 3.5, class: "hue-0" }));
}

/** A share of a whole, with a mark where it should get to. */
export const gauge = (share, goal, hue = "hue-0") =>
  svg("svg", { class: "gauge", "aria-hidden": "true" },
    svg("rect", { y: 3, width: "100%", height: 8, rx: 4, class: "track" }),
    svg("rect", { y: 3, width: `${100 * share}%`, height: 8, rx: 4, class: hue }),
    goal != null && svg("rect", { x: `${100 * goal}%`, width: 2, height: 14, class: "ink" }));
