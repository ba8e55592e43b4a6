// Building the page. Text only ever becomes text nodes, and the CSP forbids every other way.

/** @typedef {Node | string | false | undefined} Child */

/**
 * A page of the console.
 * @typedef {object} Page
 * @property {(subject: string[]) => Promise<void>} show Gets what follows its name in the address.
 * @property {() => Promise<void>} [refresh] Called every few seconds while it is in view.
 * @property {Record<string, () => void>} [keys]
 */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties Or just its classes.
 * @param {Child[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, typeof properties === "string" ? { className: properties } : properties);
  return fill(made, children);
}

/**
 * @template {HTMLElement} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
  return parent;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const formById = (id) => /** @type {HTMLFormElement} */ (byId(id));

/** @param {string} title @param {string} text */
export const emptyState = (title, text) =>
  element("div", "card empty", element("h2", "", title), element("p", "", text));

/** @param {string} tone @param {string} text */
export const tag = (tone, text) => element("span", `tag ${tone}`, text);

/** @param {string} tone @param {string} title @param {string} text */
export const note = (tone, title, text) =>
  element("p", `note ${tone}`, element("strong", "", title), text);

/** @param {Element} link @param {boolean} isCurrent */
export function markCurrent(link, isCurrent) {
  link.ariaCurrent = isCurrent ? "true" : null;
}

/** @param {number} milliseconds @returns {Promise<void>} */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 3500);
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Waits for `work`, and tells the person if it fails.
 * @param {Promise<unknown> | undefined} work
 */
export async function attempt(work) {
  try {
    await work;
  } catch (error) {
    toast(messageOf(error));
  }
}

/**
 * Answers can overtake each other. Of the requests passed through the function that this returns,
 * all but the latest give `undefined`.
 */
export function latestOnly() {
  let turns = 0;
  /** @type {<Answer>(request: Promise<Answer>) => Promise<Answer | undefined>} */
  const pass = async (request) => {
    const turn = ++turns;
    const answer = await request;
    return turn === turns ? answer : undefined;
  };
  return pass;
}
