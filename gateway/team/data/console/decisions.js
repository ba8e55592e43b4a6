// Searching the audit log.
import { api } from "./api.js";
import { argumentBlocks } from "./argument.js";
import { attempt, byId, element, fill, formById, latestOnly, tag } from "./dom.js";
import { duration, moment, stageName, stageNames, whole } from "./words.js";

/**
 * A line of the log. What it lacks is absent.
 * @typedef {{time: string, call: string, decision: string, stage: string, label: string,
 *   principal: string, conversation: string, gist: string, micros: number, tokens: number,
 *   reason?: string, approver?: string, outcome?: string,
 *   arguments?: import("./argument.js").Argument[]}} Line
 */

const pageSize = 100;
const form = formById("search");
const rows = byId("decision-rows");
const dialog = /** @type {HTMLDialogElement} */ (byId("decision"));
const latest = latestOnly();
let limit = pageSize;
let newest = "";

/** @param {Line} line */
const decisionTag = ({ decision }) => (decision === "allow" ? tag("good", "Allowed") : tag("bad", "Refused"));

/** @param {Line} summary */
async function openDecision(summary) {
  /** @type {{lines: Line[]}} */
  const { lines } = await api(`decisions?call=${encodeURIComponent(summary.call)}`);
  const line = lines.find(({ decision }) => decision) ?? summary;
  const ending = lines.find(({ outcome }) => outcome);
  const outcome = ending ? `${ending.outcome?.replace("_", " ")}, after ${duration(ending.micros)}` : "unknown";
  /** @type {[string, import("./dom.js").Child][]} */
  const facts = [
    ["Decision", decisionTag(line)],
    ["Settled by", `${stageName(line.stage)}, in ${duration(line.micros)}`],
    ["Reason", line.reason],
    ["Approver", line.approver],
    ["Model tokens", line.tokens > 0 && whole(line.tokens)],
    ["Outcome", line.decision === "allow" && outcome],
    ["Time", moment(line.time)],
    ["From", line.principal],
    ["Conversation", element("code", "", line.conversation)],
    ["Call", element("code", "", line.call)],
  ];
  const terms = facts.flatMap(([name, value]) => (value ? [element("dt", "", name), element("dd", "", value)] : []));
  byId("decision-title").textContent = line.label;
  fill(byId("decision-details"), [element("dl", "", ...terms), ...argumentBlocks(line.arguments ?? [])]);
  dialog.showModal();
}

/** @param {Line} line */
function decisionRow(line) {
  const open = () => attempt(openDecision(line));
  return element(
    "tr",
    { tabIndex: 0, onclick: open, onkeydown: ({ key }) => void (key === "Enter" && open()) },
    element("td", "muted", moment(line.time)),
    element("td", "", decisionTag(line)),
    element("td", { title: line.label }, line.label),
    element("td", "", element("code", "", line.gist)),
    element("td", "", stageName(line.stage)),
    element("td", "muted", line.principal),
    element("td", "number muted", duration(line.micros)),
  );
}

function query() {
  const fields = ["q", "decision", "stage"].map((name) => [name, form[name].value]);
  return new URLSearchParams(fields.filter(([, value]) => value));
}

async function search() {
  const asked = `decisions?limit=${limit}&${query()}`;
  /** @type {{lines: Line[], more: boolean} | undefined} */
  const found = await latest(api(asked));
  if (!found || newest === asked + found.lines[0]?.call) return;
  newest = asked + found.lines[0]?.call;
  fill(rows, found.lines.map(decisionRow));
  byId("no-decisions").hidden = found.lines.length > 0;
  byId("more-decisions").hidden = !found.more;
}

/** @param {number} step */
function move(step) {
  const all = [...rows.querySelectorAll("tr")];
  const at = all.findIndex((row) => row === document.activeElement);
  all[at < 0 ? 0 : at + step]?.focus();
}

let typing = 0;
form.stage.append(...[...stageNames].map(([value, name]) => element("option", { value }, name)));
form.oninput = () => {
  limit = pageSize;
  clearTimeout(typing);
  typing = setTimeout(() => attempt(search()), 150);
};
form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(search());
});
byId("more-decisions").onclick = () => {
  limit *= 2;
  attempt(search());
};
byId("close-decision").onclick = () => dialog.close();

/** @type {import("./dom.js").Page} */
export const decisionsPage = {
  show: search,
  // A search can read the whole log, and rows must not move under a person who is using them.
  async refresh() {
    const inUse = dialog.open || scrollY > 0 || rows.matches(":hover, :focus-within");
    if (!inUse && query().size === 0) await search();
  },
  keys: { "/": () => form.q.focus(), j: () => move(1), k: () => move(-1) },
};
