// Trying a call against the policy.
import { api } from "./api.js";
import { byId, element, fill, formById, messageOf, note } from "./dom.js";
import { fetchServers } from "./servers.js";
import { stageName } from "./words.js";

/**
 * @typedef {{verdict: "run" | "refuse" | "review" | "ask", reason: string, kind: string,
 *   mode: string, hasClassifier: boolean, steps: {stage: string, finding: string}[]}} Ruling
 */

const verdicts = {
  run: ["good", "It would run"],
  refuse: ["bad", "It would be refused"],
  review: ["info", "The classifier would review it"],
  ask: ["warn", "A person would be asked"],
};
const form = formById("trial");
/** @type {import("./servers.js").Server[]} */
let servers = [];

/** @param {string} list @param {{name: string}[]} things */
const suggest = (list, things) => fill(byId(list), things.map(({ name }) => element("option", { value: name })));

const suggestTools = () => suggest("tool-names", servers.find(({ name }) => name === form.server.value)?.tools ?? []);

/** The arguments go as they were typed, since parsing them here would change their numbers. */
function requestBody() {
  const typed = form.arguments.value.trim() || "{}";
  try {
    JSON.parse(typed);
  } catch (error) {
    throw new Error(`The arguments are not JSON: ${messageOf(error)}`);
  }
  const groups = String(form.groups.value).split(",").map((group) => group.trim()).filter(Boolean);
  const rest = JSON.stringify({ server: form.server.value.trim(), tool: form.tool.value.trim(), groups });
  return `{"arguments":${typed},${rest.slice(1)}`;
}

/** @param {Ruling} ruling */
function rulingParts({ verdict, reason, kind, mode, hasClassifier, steps }) {
  const lacksModel = verdict === "review" && !hasClassifier;
  const [tone, title] = verdicts[lacksModel ? "ask" : verdict];
  const findings = steps.map(({ stage, finding }) =>
    element("li", "", element("strong", "", stageName(stage)), element("span", "muted", finding)),
  );
  return [
    note(tone, title, lacksModel ? `It needs review, and no classifier is configured: ${reason}` : reason),
    element("p", "muted", `A tool of kind ${kind}, in ${mode} mode.`),
    element("ol", "steps", ...findings),
  ];
}

form.server.oninput = suggestTools;
form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    fill(byId("verdict"), rulingParts(await api("try", requestBody())));
  } catch (error) {
    fill(byId("verdict"), [note("bad", "This call cannot be tried", messageOf(error))]);
  }
});

/** @type {import("./dom.js").Page} */
export const trialPage = {
  async show([server, tool]) {
    if (tool) {
      form.server.value = server;
      form.tool.value = tool;
      form.arguments.focus();
    }
    servers = await fetchServers();
    suggest("server-names", servers);
    suggestTools();
  },
};
