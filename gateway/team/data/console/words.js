// How the page names stages, and writes numbers and times.

/** Who settles calls. `colour` is a class of the style sheet. */
export const settlers = [
  { name: "Fast path", colour: "series-fast", stages: { fast_path: "Fast path" } },
  {
    name: "Rules",
    colour: "series-rules",
    stages: {
      allow_rule: "Allow rule",
      ask_rule: "Ask rule",
      deny_rule: "Deny rule",
      external_write: "Outside write",
      mode: "Mode",
    },
  },
  {
    name: "Classifier",
    colour: "series-classifier",
    stages: { classifier_stage1: "Classifier, stage 1", classifier_stage2: "Classifier, stage 2" },
  },
  { name: "Guard", colour: "series-guard", stages: { guard: "Guard", own_controls: "Own controls" } },
  { name: "People", colour: "series-person", stages: { person: "A person", hook: "A hook" } },
  {
    name: "Other",
    colour: "series-other",
    stages: {
      nobody_to_ask: "Nobody to ask",
      unreadable: "Too long to review",
      delegated: "Team gateway",
      rate_limit: "Rate limit",
      cancelled: "Cancelled",
      error: "Error",
    },
  },
];

/** @type {Map<string, string>} */
export const stageNames = new Map(settlers.flatMap(({ stages }) => Object.entries(stages)));

/** @param {string} stage */
export const stageName = (stage) => stageNames.get(stage) ?? stage;

/** @param {string} stage */
export const settlerOf = (stage) =>
  settlers.find(({ stages }) => stage in stages) ?? settlers[settlers.length - 1];

export const whole = new Intl.NumberFormat("en").format;
export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
export const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 }).format;

/** @param {number} count @param {string} thing */
export const counted = (count, thing) => `${whole(count)} ${thing}${count === 1 ? "" : "s"}`;

/** @param {number} micros */
export function duration(micros) {
  if (micros < 1000) return `${micros} µs`;
  const [amount, unit] = micros < 1e6 ? [micros / 1e3, "ms"] : [micros / 1e6, "s"];
  return `${amount.toFixed(amount < 10 ? 1 : 0)} ${unit}`;
}

/** @param {number} milliseconds */
export function span(milliseconds) {
  const seconds = Math.max(Math.round(milliseconds / 1000), 0);
  if (seconds < 100) return `${seconds} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {Intl.DateTimeFormatOptions} parts @returns {(time: string | number) => string} */
function timeFormat(parts) {
  const format = new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...parts });
  return (time) => (Number.isNaN(+new Date(time)) ? "" : format.format(new Date(time)));
}

export const day = timeFormat({ month: "short", day: "numeric" });
export const minute = timeFormat({ hour: "2-digit", minute: "2-digit" });
export const moment = timeFormat({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" });
