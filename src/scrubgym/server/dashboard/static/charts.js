// Charts as SVG. Colours come from the style sheet, so they follow the theme.

import { h, signed, svg } from "./dom.js";

const [WIDTH, HEIGHT, RIGHT, TOP, BOTTOM, CHARACTER] = [380, 190, 14, 10, 38, 6.5];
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

/** The y axis's ticks, each a height and a label. On a log scale, heights are logarithms. */
function yTicks(heights, { log_scale, y_range, y_ticks }) {
  if (y_ticks) return [...y_ticks.entries()];
  if (log_scale) return ticks(extent(heights), 1).map((power) => [power, String(Number(`1e${power}`))]);
  return ticks(y_range ?? extent(heights)).map((level) => [level, String(level)]);
}

function plot(panel, xRange, heights, draw) {
  const levels = yTicks(heights, panel);
  const left = Math.min(12 + CHARACTER * Math.max(...levels.map(([, text]) => text.length)), WIDTH / 2);
  const x = scale(...xRange, left, WIDTH - RIGHT);
  const y = scale(levels[0][0], levels.at(-1)[0], HEIGHT - BOTTOM, TOP);
  const steps = ticks(xRange, 1).filter((step) => step >= xRange[0] && step <= xRange[1]);
  const text = (content, at, height, anchor) => svg("text", { x: at, y: height, "text-anchor": anchor }, content);
  return svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": panel.title, class: "chart" },
    levels.map(([level, label]) => [
      svg("line", { x1: left, x2: WIDTH - RIGHT, y1: y(level), y2: y(level), class: label === "0" ? "zero" : "rule" }),
      text(label, left - 6, y(level) + 4, "end"),
    ]),
    steps.map((step) => text(String(step), x(step), HEIGHT - BOTTOM + 16, "middle")),
    text(panel.x_label, (left + WIDTH - RIGHT) / 2, HEIGHT - 4, "middle"),
    draw(x, y));
}

const path = (points, x, y, hue) =>
  svg("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" "), class: `line ${hue}` });
const legend = (entries) =>
  h("ul", { class: "legend" }, entries.map(([name, hue]) => h("li", { class: hue }, h("span", {}, name))));

/** Each step's reward as a stack of its components, and the return so far as a line. */
export function rewardChart(steps) {
  let total = 0;
  const history = steps.map(({ components, reward }, at) => ({ number: at + 1, components, total: (total += reward) }));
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
    plot({ title: "Reward by step", x_label: "step" }, [0, last], heights, (x, y) => [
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

/** A panel of a training run, as `curves.png` draws it. */
export function lineChart(panel) {
  const placed = (points) =>
    (panel.log_scale ? points.filter(([, y]) => y > 0).map(([x, y]) => [x, Math.log10(y)]) : points);
  const named = Object.entries(panel.series).map(([name, points], at) => [name, `hue-${at % HUES}`, placed(points)]);
  const all = named.flatMap(([, , points]) => points);
  return all.length > 0 && h("figure", {}, h("figcaption", {}, panel.title),
    plot(panel, extent(all.map(([x]) => x)), all.map(([, y]) => y), (x, y) =>
      named.map(([, hue, points]) => [
        path(points, x, y, hue),
        points.length < 30 && points.map(([a, b]) => svg("circle", { cx: x(a), cy: y(b), r: 2.5, class: hue })),
      ])),
    named[0][0] && legend(named));
}

/** An estimate as a dot on its interval, on a scale that its neighbours share. */
export function interval(mean, bounds, range) {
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
