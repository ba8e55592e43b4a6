// The servers' health and tools.
import { api } from "./api.js";
import { attempt, byId, element, emptyState, fill, note, tag } from "./dom.js";
import { counted } from "./words.js";

/**
 * @typedef {{name: string, remote: boolean, state: "up" | "down" | "idle", problem: string,
 *   tools: {name: string, kind: string}[]}} Server
 */

const states = { up: ["good", "Up"], down: ["bad", "Down"], idle: ["neutral", "Not started"] };
/** @type {Record<string, string>} */
const kindTones = { safe: "good", read: "good", write: "warn", shell: "warn", sql: "info", fetch: "info" };
const checkButton = /** @type {HTMLButtonElement} */ (byId("check-servers"));
let drawn = "";

/** @returns {Promise<Server[]>} */
export const fetchServers = async () => (await api("servers")).servers;

/** @param {Server} server */
function serverCard({ name, remote, state, problem, tools }) {
  const [tone, label] = states[state];
  const facts = (remote ? "Remote" : "Local process") + (state === "up" ? ` · ${counted(tools.length, "tool")}` : "");
  const links = tools.map((tool) => {
    const href = `#/try/${encodeURIComponent(name)}/${encodeURIComponent(tool.name)}`;
    const kind = tag(kindTones[tool.kind] ?? "neutral", tool.kind);
    return element("li", "", element("a", { href, title: "Try a call" }, element("code", "", tool.name), kind));
  });
  return element(
    "article",
    "card padded",
    element("div", "title", element("h2", "", name), tag(tone, label), element("span", "muted", facts)),
    problem && note("bad", "Problem", problem),
    links.length > 0 && element("ul", "tools", ...links),
  );
}

/** @param {Server} one @param {Server} other */
const downFirst = (one, other) => Number(other.state === "down") - Number(one.state === "down");

/** @param {Server[]} servers */
function drawServers(servers) {
  if (drawn === JSON.stringify(servers)) return;
  drawn = JSON.stringify(servers);
  const none = emptyState("The settings name no server", "For those that a client wraps, run autogate doctor.");
  fill(byId("server-cards"), servers.length > 0 ? servers.toSorted(downFirst).map(serverCard) : [none]);
}

checkButton.onclick = async () => {
  checkButton.disabled = true;
  await attempt(api("servers/check", {}).then(({ servers }) => drawServers(servers)));
  checkButton.disabled = false;
};

const refresh = async () => drawServers(await fetchServers());

/** @type {import("./dom.js").Page} */
export const serversPage = { show: refresh, refresh };
