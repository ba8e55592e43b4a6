// Who settled what, how quickly, and with how many tokens.
import { api } from "./api.js";
import { columnChart, sum, swatch, timeRange, timeScale } from "./charts.js";
import { attempt, byId, element, emptyState, fill, formById, latestOnly } from "./dom.js";
import { compact, counted, day, duration, minute, percent, settlerOf, settlers, stageName, whole } from "./words.js";

/**
 * @typedef {{stage: string, allowed: number, refused: number, inputTokens: number,
 *   outputTokens: number, medianMicros: number, slowMicros: number}} Tally
 * @typedef {{start: string, stepSeconds: number, stages: Tally[], steps: Tally[][]}} Report
 */

const form = formById("range");
const latest = latestOnly();

/** @param {Tally[]} tallies */
const calls = (tallies) => sum(tallies.map(({ allowed, refused }) => allowed + refused));

/** @param {Tally[]} tallies @param {"refused" | "inputTokens" | "outputTokens"} what */
const totalOf = (tallies, what) => sum(tallies.map((tally) => tally[what]));

/** @param {Tally[]} tallies @param {string[]} names */
const settledBy = (tallies, ...names) =>
  calls(tallies.filter(({ stage }) => names.includes(settlerOf(stage).name)));

/** @param {Tally[]} stages */
function figures(stages) {
  const all = calls(stages);
  const atOnce = settledBy(stages, "Fast path", "Rules", "Guard");
  const reviewed = settledBy(stages, "Classifier");
  const asked = calls(stages.filter(({ stage }) => stage === "person" || stage === "nobody_to_ask"));
  const tokens = totalOf(stages, "inputTokens") + totalOf(stages, "outputTokens");
  const cards = [
    ["Calls", whole(all), `${whole(totalOf(stages, "refused"))} refused`],
    ["Settled at once", percent(atOnce / all), "with no model and no person"],
    ["Settled by the model", percent(reviewed / all), `${compact(tokens)} tokens`],
    ["Needed a person", percent(asked / all), counted(asked, "call")],
  ].map(([name, value, detail]) =>
    element("p", "card", element("span", "muted", name), element("strong", "", value), element("span", "muted", detail)),
  );
  return element("div", "figures", ...cards);
}

/** @param {Report} report */
function charts({ start, stepSeconds, stages, steps }) {
  const labels = steps.map((_, at) => {
    const time = Date.parse(start) + at * stepSeconds * 1000;
    return [stepSeconds > 3600 && day(time), stepSeconds < 86_400 && minute(time)].filter(Boolean).join(", ");
  });
  const bySettler = settlers
    .filter(({ name }) => settledBy(stages, name) > 0)
    .map(({ name, colour }) => ({ name, colour, values: steps.map((step) => settledBy(step, name)) }));
  const tokens = [
    { name: "Read", colour: "series-classifier", values: steps.map((step) => totalOf(step, "inputTokens")) },
    { name: "Written", colour: "series-rules", values: steps.map((step) => totalOf(step, "outputTokens")) },
  ];
  return element("div", "charts", columnChart("Who settled what", labels, bySettler), columnChart("Model tokens", labels, tokens));
}

/** @param {Tally[]} stages */
function stageTable(stages) {
  /** @param {"th" | "td"} cell @param {string[]} texts */
  const numbers = (cell, ...texts) => texts.map((text) => element(cell, "number", text));
  const rows = stages
    .toSorted((one, other) => calls([other]) - calls([one]))
    .map((tally) => {
      const { stage, allowed, refused, medianMicros, slowMicros } = tally;
      const { colour } = settlerOf(stage);
      return element(
        "tr",
        "",
        element("td", "", swatch(colour), stageName(stage)),
        ...numbers("td", percent(calls([tally]) / calls(stages)), whole(allowed), whole(refused)),
        element("td", "", timeRange(colour, medianMicros, slowMicros)),
        ...numbers("td", duration(medianMicros), duration(slowMicros)),
      );
    });
  const heading = element(
    "tr",
    "",
    element("th", "", "Settled by"),
    ...numbers("th", "Share", "Allowed", "Refused"),
    element("th", "", timeScale()),
    ...numbers("th", "Median", "95th"),
  );
  const table = element("table", "", element("thead", "", heading), element("tbody", "", ...rows));
  return element("div", "card stages", element("h2", "", "Time to decide"), table);
}

async function drawReport() {
  /** @type {Report | undefined} */
  const report = await latest(api(`statistics?range=${form.range.value}`));
  if (!report) return;
  const parts =
    report.stages.length === 0
      ? [emptyState("No calls in this period", "The charts fill in as agents use their tools.")]
      : [figures(report.stages), charts(report), stageTable(report.stages)];
  fill(byId("report"), parts);
}

form.onchange = () => attempt(drawReport());

/** @type {import("./dom.js").Page} */
export const overviewPage = { show: drawReport, refresh: drawReport };
