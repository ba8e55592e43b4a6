// Charts, drawn as boxes so that they fit any width and follow the theme.
import { element } from "./dom.js";
import { compact, whole } from "./words.js";

/** @typedef {{name: string, colour: string, values: number[]}} Series */

/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @param {string} colour */
export const swatch = (colour) => element("span", `swatch ${colour}`);

/**
 * The least round, even number that is not below `value`.
 * @param {number} value
 */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const tops = [1, 2, 3, 4, 6, 8, 10].map((step) => step * unit);
  return tops.find((top) => top >= value && top % 2 === 0) ?? value;
}

/**
 * Stacked columns, one for each of `labels`.
 * @param {string} title @param {string[]} labels @param {Series[]} series
 */
export function columnChart(title, labels, series) {
  const top = roundUp(Math.max(...labels.map((_, at) => sum(series.map(({ values }) => values[at])))));
  const columns = labels.map((label, at) => {
    const present = series.filter(({ values }) => values[at] > 0);
    const bars = present.map(({ colour, values }) => {
      const bar = element("div", `bar ${colour}`);
      bar.style.height = `${(100 * values[at]) / top}%`;
      return bar;
    });
    const details = [label, ...present.map(({ name, values }) => `${name}: ${whole(values[at])}`)];
    return element("div", { className: "column", title: details.join("\n") }, ...bars);
  });
  const totals = series.map(({ name, values }) => `${name} ${whole(sum(values))}`);
  const ticks = [0, 0.5, 1].map((place) => labels[Math.round(place * (labels.length - 1))]);
  const legend = series.map(({ name, colour }) => element("li", "", swatch(colour), name));
  const chart = element(
    "div",
    { className: "chart", role: "img", ariaLabel: `${title}: ${totals.join(", ")}` },
    element("div", "y-axis", ...[top, top / 2, 0].map((value) => element("span", "", compact(value)))),
    element("div", "columns", ...columns),
    element("div", "x-axis", ...ticks.map((tick) => element("span", "", tick))),
  );
  return element("div", "card padded", element("h2", "", title), element("ul", "legend", ...legend), chart);
}

/** The marks of `timeRange`, each 100 times the last. */
export const timeScale = () =>
  element("div", "scale", ...["1 µs", "100 µs", "10 ms", "1 s", "100 s"].map((mark) => element("span", "", mark)));

/**
 * A dot at the median with a line on to the slow end.
 * @param {string} colour @param {number} medianMicros @param {number} slowMicros
 */
export function timeRange(colour, medianMicros, slowMicros) {
  /** @param {number} micros */
  const place = (micros) => Math.min(Math.log10(Math.max(micros, 1)) / 8, 1) * 100;
  const bar = element("div", `bar ${colour}`);
  bar.style.left = `${place(medianMicros)}%`;
  bar.style.width = `${place(slowMicros) - place(medianMicros)}%`;
  return element("div", "track", bar);
}
