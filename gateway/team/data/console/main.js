// The frame: signing in, the theme, the address and the keyboard.
import { decisionsPage } from "./decisions.js";
import { attempt, byId, markCurrent, pause } from "./dom.js";
import { overviewPage } from "./overview.js";
import { approvalsPage, watchQueue } from "./queue.js";
import { serversPage } from "./servers.js";
import { signIn, signOut } from "./sign_in.js";
import { trialPage } from "./trial.js";

/** By the name of its section, in the order of their keys. */
const pages = new Map([
  ["approvals", approvalsPage],
  ["decisions", decisionsPage],
  ["overview", overviewPage],
  ["servers", serversPage],
  ["try", trialPage],
]);
const themes = ["system", "light", "dark"];
const themeKey = "autogate.theme";
let page = approvalsPage;

/** @param {string} theme */
function useTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").textContent = `Theme: ${theme}`;
  byId("theme").onclick = () => {
    const next = themes[(themes.indexOf(theme) + 1) % themes.length];
    localStorage.setItem(themeKey, next);
    useTheme(next);
  };
}

async function showPage() {
  const [, asked, ...subject] = location.hash.split("/");
  page = pages.get(asked) ?? approvalsPage;
  for (const [name, each] of pages) byId(name).hidden = each !== page;
  for (const link of document.querySelectorAll("nav a")) {
    markCurrent(link, pages.get(link.getAttribute("href")?.slice(2) ?? "") === page);
  }
  await page.show(subject.map(decodeURIComponent));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const field = document.querySelector("input:not([type=radio]):focus, textarea:focus, select:focus");
  if (field instanceof HTMLElement && event.key === "Escape") field.blur();
  if (field || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  const key = event.key.toLowerCase();
  // A key that is held down may move through a list, but never answers call after call.
  if (event.repeat && (key === "y" || key === "n")) return;

  const name = [...pages.keys()][Number(key) - 1];
  const action = name ? () => (location.hash = `#/${name}`) : page.keys?.[key];
  if (!action) return;
  event.preventDefault();
  action();
}

useTheme(localStorage.getItem(themeKey) ?? "system");
// A printed link that is pasted into an open tab changes only the hash.
addEventListener("hashchange", () => location.hash.startsWith("#token=") && location.reload());

const { principal, mode, serving } = await signIn();
byId("principal").textContent = principal;
byId("mode").textContent = `${serving ? "Team gateway" : "This computer"} · ${mode} mode`;
byId("check-servers").hidden = serving;
byId("trial-groups").hidden = !serving;
byId("sign-out").onclick = signOut;
byId("app").hidden = false;
addEventListener("hashchange", () => attempt(showPage()));
addEventListener("keydown", onKey);
attempt(showPage());
watchQueue();
for (;;) {
  await pause(3000);
  // The queue's banner already says when the gateway is away.
  if (!document.hidden) await page.refresh?.().catch(() => {});
}
