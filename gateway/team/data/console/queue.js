// The live queue, and answering the call that is selected in it.
import { api, hasStatus } from "./api.js";
import { argumentBlocks } from "./argument.js";
import { attempt, byId, element, fill, latestOnly, markCurrent, messageOf, note, pause, toast } from "./dom.js";
import { signOut } from "./sign_in.js";
import { span, whole } from "./words.js";

/**
 * @typedef {{id: string, tool: string, principal: string, created: string, expires: string}} Heading
 * @typedef {Heading & {gist: string}} Entry
 * @typedef {Heading & {reason: string, approverOnly: boolean, own: boolean,
 *   choices: {name: string, effect: string}[], arguments: import("./argument.js").Argument[]}} Question
 */

/** A key or a click that was meant for the last call must not answer the next. */
const timeToSee = 400;

/** @type {Record<string, {label: string, style?: string, key?: string}>} */
const wording = {
  allow_once: { label: "Approve", style: "approve", key: "Y" },
  reject: { label: "Reject", style: "reject", key: "N" },
  allow_always: { label: "Always allow" },
  switch_to_default: { label: "Switch mode" },
};

/** @type {Entry[]} */
let entries = [];
let selected = "";
/** The queue can tell of an answer before its request returns, or still list the call afterwards. */
let answered = "";
/** @type {Map<string, HTMLButtonElement>} */
let buttons = new Map();
const latest = latestOnly();

/** @param {string} time @param {(distance: string) => string} phrase */
function ticking(time, phrase) {
  const shown = element("span", "ticking muted");
  const update = () => (shown.textContent = phrase(span(Math.abs(Date.now() - Date.parse(time)))));
  shown.addEventListener("tick", update);
  update();
  return shown;
}

/** @param {Question} question @param {string} choice */
async function answer({ id, tool }, choice) {
  const offered = [...buttons.values()];
  for (const button of offered) button.disabled = true;
  answered = id;
  try {
    await api(`approvals/${id}`, { choice });
    toast(choice === "reject" ? `Rejected ${tool}.` : `Approved ${tool}. If it was refused, have the agent repeat it.`);
  } catch (error) {
    answered = "";
    for (const button of offered) button.disabled = false;
    throw error;
  }
  entries = entries.filter((entry) => entry.id !== id);
  drawQueue();
  if (selected === id) await select(entries[0]?.id ?? "");
}

/** @param {Question} question */
function choicesOf(question) {
  if (question.own) return [element("p", "muted", "You made this call, so another approver must answer it.")];
  const usual = element("div", "choices");
  const rows = [usual];
  for (const { name, effect } of question.choices) {
    const { label, style = "", key } = wording[name];
    const onclick = () => attempt(answer(question, name));
    const button = element("button", { className: style, disabled: true, onclick }, label);
    buttons.set(name, button);
    if (key) {
      button.ariaKeyShortcuts = key;
      button.append(element("kbd", { ariaHidden: "true" }, key));
      usual.prepend(button);
    } else {
      rows.push(element("div", "choices", button, element("span", "muted", effect)));
    }
  }
  usual.append(element("span", "more-below tag warn", "↓ More below"), ticking(question.expires, (distance) => `Expires in ${distance}`));
  return rows;
}

function markOverflow() {
  const pane = byId("question");
  pane.classList.toggle("has-more", pane.scrollHeight - pane.scrollTop - pane.clientHeight > 24);
}

/** @param {Question} question */
function drawQuestion(question) {
  const { id, tool, principal, reason, approverOnly } = question;
  const blocks = argumentBlocks(question.arguments);
  const from = principal === "local" ? "" : `, for ${principal}`;
  const call = element("div", "call");
  fill(call, [
    element("div", "", element("h2", "", tool), element("p", "muted", `Approval ${id}${from}`)),
    note("warn", approverOnly ? "Why an approver is asked" : "Why you are asked", reason),
    ...blocks,
    blocks.length === 0 && element("p", "muted", "The call has no arguments."),
  ]);
  fill(byId("question"), [call, element("footer", "", ...choicesOf(question))]).scrollTop = 0;
  markOverflow();
  const offered = [...buttons.values()];
  setTimeout(() => offered.forEach((button) => (button.disabled = false)), timeToSee);
}

/** @param {string} id */
async function select(id) {
  selected = id;
  buttons = new Map();
  byId("question").inert = true;
  for (const link of byId("queue").querySelectorAll("a")) markCurrent(link, link.dataset.id === id);
  byId("queue").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  try {
    const question = await latest(id ? api(`approvals/${encodeURIComponent(id)}`) : Promise.resolve());
    if (question) drawQuestion(question);
  } catch (error) {
    if (selected === id) drawAbsence(messageOf(error));
  }
  if (selected === id) byId("question").inert = false;
}

/**
 * No other call takes its place by itself, since the person may be about to press a key.
 * @param {string} why
 */
function drawAbsence(why) {
  buttons = new Map();
  const words = [element("h2", "", "This call is no longer waiting"), element("p", "", why)];
  fill(byId("question"), [element("div", "empty", ...words)]);
  if (entries.length === 0) toast(why);
}

/** @param {Entry} entry */
function entryLink({ id, tool, gist, principal, created }) {
  /** @param {Event} event */
  const onclick = (event) => {
    event.preventDefault();
    select(id);
  };
  const link = element(
    "a",
    { href: `#/approvals/${id}`, onclick },
    element("strong", "clipped", tool),
    ticking(created, (distance) => distance),
    element("code", "clipped", gist),
    principal !== "local" && element("span", "clipped muted", principal),
  );
  link.dataset.id = id;
  markCurrent(link, id === selected);
  return element("li", "", link);
}

/** Rows that stay are left alone, so that they keep the focus. */
function drawQueue() {
  const list = byId("queue");
  const missing = new Map(entries.map((entry) => [entry.id, entry]));
  for (const link of list.querySelectorAll("a")) {
    if (!missing.delete(link.dataset.id ?? "")) link.parentElement?.remove();
  }
  list.append(...[...missing.values()].map(entryLink));
  byId("queue-panes").hidden = entries.length === 0;
  byId("queue-empty").hidden = entries.length > 0;
}

/** @param {Entry[]} list */
const holdsSelected = (list) => list.some(({ id }) => id === selected);

/** @param {{total: number, approvals: Entry[]}} queue */
function takeQueue({ total, approvals }) {
  const wasIdle = entries.length === 0;
  const hasLeft = selected !== answered && holdsSelected(entries) && !holdsSelected(approvals);
  entries = approvals.filter(({ id }) => id !== answered);
  byId("waiting").textContent = total > 0 ? whole(total) : "";
  document.title = total > 0 ? `(${total}) autogate` : "autogate";
  drawQueue();
  if (entries.length === 0) {
    select("");
  } else if (wasIdle && !selected) {
    select(entries[0].id);
  } else if (hasLeft) {
    drawAbsence("It has been answered elsewhere, withdrawn, or has expired.");
  }
}

/** Runs for as long as the tab is open, whichever page it shows. */
export async function watchQueue() {
  setInterval(() => {
    for (const shown of document.querySelectorAll(".ticking")) shown.dispatchEvent(new Event("tick"));
  }, 1000);
  for (let seen = ""; ; ) {
    try {
      const queue = await api(`queue?seen=${seen}`);
      byId("trouble").replaceChildren();
      if (queue) takeQueue(queue);
      seen = queue?.tag ?? seen;
    } catch (error) {
      if (hasStatus(error, 401, 403)) return signOut();
      byId("trouble").textContent = `The queue is not live. ${messageOf(error)}`;
      seen = "";
      await pause(1000);
    }
  }
}

/** @param {number} step */
function move(step) {
  const at = entries.findIndex(({ id }) => id === selected);
  const next = entries[at < 0 ? 0 : at + step];
  if (next) select(next.id);
}

byId("question").addEventListener("scroll", markOverflow);
new ResizeObserver(markOverflow).observe(byId("question"));

/** @type {import("./dom.js").Page} */
export const approvalsPage = {
  async show([id]) {
    if (id) await select(id);
  },
  keys: {
    j: () => move(1),
    k: () => move(-1),
    arrowdown: () => byId("question").scrollBy(0, 80),
    arrowup: () => byId("question").scrollBy(0, -80),
    y: () => buttons.get("allow_once")?.click(),
    n: () => buttons.get("reject")?.click(),
  },
};
