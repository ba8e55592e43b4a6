// Real Chromium, for the console.
import assert from "node:assert/strict";
import { after, before } from "node:test";

import { chromium } from "playwright-core";

import { autogate, eventually } from "./project.js";

const executablePath = process.env.CHROMIUM ?? "/usr/bin/chromium";

/** Starts `autogate console`, and gives the link that it prints. */
export async function consoleLink(project) {
  const child = project.start(autogate, ["console"]);
  return eventually(() => {
    if (child.exitCode !== null) throw new Error(`console ended: ${child.err}`);
    return child.out.match(/http:\S+(?=\n)/)?.[0];
  });
}

/**
 * One browser for a file's tests. The function that this returns opens a page, and fails the test
 * on any script error, breach of the CSP, dialog, or request to another host than loopback.
 */
export function useBrowser() {
  let browser;
  before(async () => (browser = await chromium.launch({ executablePath })));
  after(() => browser.close());
  return async (project, url, options) => {
    const page = await browser.newPage(options);
    const faults = [];
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("dialog", (dialog) => faults.push(dialog.message()));
    page.on("console", (said) => /Content.Security|Trusted/.test(said.text()) && faults.push(said.text()));
    page.on("request", (sent) => new URL(sent.url()).hostname === "127.0.0.1" || faults.push(sent.url()));
    project.onEnd(() => page.close());
    page.assertClean = () => assert.deepEqual(faults, []);
    await page.goto(url);
    return page;
  };
}
