// Signing in: by the token in a printed link, by a key, or through the identity provider.
import { api, forgetCredential, hasCredential, keepCredential } from "./api.js";
import { byId, messageOf } from "./dom.js";

/** @typedef {{principal: string, mode: string, serving: boolean}} Session */

const flowKey = "autogate.flow";
const redirectUri = location.origin + location.pathname;

async function goToProvider() {
  const { url, state, verifier } = await api("sign-in/begin", { redirectUri });
  sessionStorage.setItem(flowKey, JSON.stringify({ state, verifier, page: location.hash }));
  location.assign(url);
}

/** @param {URLSearchParams} reply */
async function returnFromProvider(reply) {
  const flow = JSON.parse(sessionStorage.getItem(flowKey) ?? "{}");
  sessionStorage.removeItem(flowKey);
  history.replaceState(null, "", redirectUri + (flow.page ?? ""));
  if (!flow.state || reply.get("state") !== flow.state) {
    throw new Error("This sign-in was not started in this tab. Please try again.");
  }
  const code = reply.get("code");
  if (!code) throw new Error(`The identity provider refused: ${reply.get("error")}`);
  const { idToken } = await api("sign-in/finish", { redirectUri, code, verifier: flow.verifier });
  keepCredential(idToken, "id-token");
}

/** Takes a credential out of the address, so that it stays out of the history. */
async function readAddress() {
  const reply = new URLSearchParams(location.search);
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    history.replaceState(null, "", redirectUri);
    keepCredential(token, "key");
  } else if (reply.has("code") || reply.has("error")) {
    await returnFromProvider(reply);
  }
}

/** @param {unknown} error */
function complain(error) {
  forgetCredential();
  byId("sign-in-problem").textContent = messageOf(error);
}

/** @returns {Promise<Session>} */
function askForCredential() {
  const key = /** @type {HTMLInputElement} */ (byId("sign-in-key"));
  const provider = byId("sign-in-oidc");
  byId("sign-in").hidden = false;
  key.focus();
  provider.onclick = () => goToProvider().catch(complain);
  api("sign-in").then(({ oidc }) => (provider.hidden = !oidc), complain);
  return new Promise((resolve) => {
    byId("sign-in-form").onsubmit = async (event) => {
      event.preventDefault();
      try {
        keepCredential(key.value.trim(), "key");
        resolve(await api("session"));
        byId("sign-in").remove();
      } catch (error) {
        complain(error);
      }
    };
  });
}

/** @returns {Promise<Session>} */
export async function signIn() {
  try {
    await readAddress();
    if (hasCredential()) return await api("session");
  } catch (error) {
    complain(error);
  }
  return askForCredential();
}

export function signOut() {
  forgetCredential();
  location.reload();
}
