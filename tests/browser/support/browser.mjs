// Drives the system's Chromium against a real server.
import assert from "node:assert/strict";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { password, startServer } from "../../e2e/support/server.mjs";
import { skipUnlessSampling } from "../../e2e/support/tasks.mjs";
import { enterView, startView } from "../../e2e/support/view.mjs";

// The headless shell takes half the CPU time of the whole browser.
const NAMES = [
  "chromium-headless-shell",
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
];
const PATIENCE_MS = 60_000;

function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

const folders = (process.env.PATH ?? "").split(delimiter);
const executablePath =
  process.env.CHROMIUM ??
  NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);

export function launchBrowser() {
  // In the POSIX locale, Chromium cannot open a file whose name is not ASCII.
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  return chromium.launch({ executablePath, env, args: ["--disable-gpu", "--disable-quic"] });
}

/** A 1280x720 page. What it logs as an error or a warning is added to `errors`. */
export async function openPage(browser, errors, options = {}) {
  const viewport = { width: 1280, height: 720 };
  const context = await browser.newContext({ viewport, locale: "en-US", ...options });
  const page = await context.newPage();
  context.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => errors.push(String(error.stack)));
  page.on("console", (message) => {
    if (["error", "warning"].includes(message.type())) errors.push(message.text());
  });
  return page;
}

// The tests of a file share a browser, which closes when no test follows. An `after` hook cannot
// close it: Node.js 18 runs that only once nothing else keeps the process alive.
let sharedBrowser;
let closing;

function borrowBrowser() {
  clearTimeout(closing);
  sharedBrowser ??= launchBrowser();
  return sharedBrowser;
}

function returnBrowser(browser) {
  closing = setTimeout(() => {
    sharedBrowser = undefined;
    browser.close();
  }, 200);
}

/**
 * A test with its own new server and page. It fails on any console error, except the refusals
 * that it claims with `expectRefusals`: Chromium logs every 4xx answer as an error.
 */
export function browserTest(name, body, obstacle = false) {
  const skip = executablePath ? obstacle : "no Chromium is on PATH, and CHROMIUM does not name one";
  test(name, { skip }, async () => {
    const errors = [];
    const expectRefusals = (status) => {
      const others = errors.filter((text) => !text.includes(`status of ${status}`));
      assert.ok(others.length < errors.length, `no request was refused with ${status}`);
      errors.splice(0, errors.length, ...others);
    };
    const [server, browser] = await Promise.all([startServer(), borrowBrowser()]);
    const page = await openPage(browser, errors);
    try {
      await body({ page, server, expectRefusals });
      assert.deepEqual(errors, []);
    } finally {
      await page.context().close();
      await server.stop().finally(() => returnBrowser(browser));
    }
  });
}

async function findSamplingObstacle() {
  const server = await startServer();
  try {
    return await skipUnlessSampling(server.addUser("admin", "admin"));
  } finally {
    await server.stop();
  }
}

const samplingObstacle = await findSamplingObstacle();

/** A browser test that records, and so is skipped where this account cannot sample. */
export function recordingTest(name, body, skip = false) {
  browserTest(name, body, samplingObstacle || skip);
}

/**
 * Opens one run file, or two as a comparison, under `perfboard view` until the page closes. They
 * are runs 1 and 2. `go("runs/1/functions")` shows a view, and `api` is a client for the same data.
 */
export async function viewFiles(page, files, view) {
  const served = await startView(files);
  page.once("close", () => served.stop());
  await page.goto(served.link);
  await page.waitForURL(/#\/(runs|compare)/);
  const go = (path) => page.goto(`${served.url}/#/${path}`);
  if (view) await go(view);
  return { url: served.url, go, api: await enterView(await served.freshLink()) };
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const link = (scope, name) => scope.getByRole("link", { name, exact: true });
export const field = (scope, label) => scope.getByLabel(label, { exact: true });
export const region = (scope, name) => scope.getByRole("region", { name, exact: true });

/** Fills in the login form that the page shows. */
export async function submitLogin(page, name, secret = password) {
  await field(page, "User name").fill(name);
  await field(page, "Password").fill(secret);
  await button(page, "Log in").click();
}

/** Opens a view, such as "runs/1", by way of the login. */
export async function logIn(page, server, name, view = "tasks") {
  await page.goto(`${server.url}/#/${view}`);
  await submitLogin(page, name);
  await page.locator(".user-name").waitFor();
}

/** Makes the first admin with the server's one-time link. */
export async function setUp(page, server, name) {
  await page.goto(server.setupLink);
  await field(page, "User name").fill(name);
  await field(page, "Password").fill(password);
  await field(page, "Repeat the password").fill(password);
  await button(page, "Create the admin").click();
}

export async function openNewTask(page) {
  await button(page, "New task").click();
  await page.getByRole("menuitem", { name: "Hotspot functions" }).click();
}

/** Waits until an element is wholly in the window and nothing covers it, without scrolling. */
export async function waitInSight(locator) {
  const element = await locator.elementHandle();
  await locator.page().waitForFunction((target) => {
    const { left, top, bottom } = target.getBoundingClientRect();
    const isOnTop = (y) => target.contains(document.elementFromPoint(left + 2, y));
    return isOnTop(top + 2) && isOnTop(bottom - 2);
  }, element);
}

/** The marked line of the source view. */
export const currentLine = (page) => region(page, "Code").locator("tr[aria-current=true]");
