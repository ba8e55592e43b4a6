// The gateway's API. The credential lasts as long as the tab and is no cookie, so no other site can
// make the browser send it.

const storageKey = "autogate.credential";

class ApiError extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error @param {number[]} statuses */
export const hasStatus = (error, ...statuses) =>
  error instanceof ApiError && statuses.includes(error.status);

export const hasCredential = () => sessionStorage.getItem(storageKey) !== null;
export const forgetCredential = () => sessionStorage.removeItem(storageKey);

/** @param {string} token @param {"key" | "id-token"} type */
export function keepCredential(token, type) {
  if (!/^[ -~]+$/.test(token)) throw new Error("A key has only ASCII letters, digits and signs.");
  const headers = { Authorization: `Bearer ${token}`, "Autogate-Credential": type };
  sessionStorage.setItem(storageKey, JSON.stringify(headers));
}

/**
 * Gives the answer's JSON, or `undefined` for "no change". Throws ApiError.
 * @param {string} path
 * @param {object | string} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function api(path, body) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    body: typeof body === "object" ? JSON.stringify(body) : body,
    headers: {
      ...JSON.parse(sessionStorage.getItem(storageKey) ?? "{}"),
      ...(body && { "Content-Type": "application/json" }),
    },
  }).catch(() => {
    throw new ApiError(0, "The gateway cannot be reached.");
  });
  if (response.status === 204) return undefined;
  if (response.ok) return response.json();
  const said = await response.json().catch(() => ({}));
  const message = said.error_description ?? said.error ?? `HTTP ${response.status}`;
  throw new ApiError(response.status, message);
}
