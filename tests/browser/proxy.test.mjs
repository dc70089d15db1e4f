// The dashboard under a sub-path of real nginx, over HTTPS.
import assert from "node:assert/strict";
import { skipWithoutNginx, startBehindNginx } from "../e2e/support/nginx.mjs";
import { compile } from "../e2e/support/perfboard.mjs";
import {
  browserTest,
  button,
  link,
  openPage,
  recordingTest,
  setUp,
  submitLogin,
} from "./support/browser.mjs";

/** Gives `body` a page that must ask for nothing outside the sub-path, and log no error. */
async function behindNginx(browser, options, body) {
  const proxy = await startBehindNginx(options);
  const errors = [];
  const page = await openPage(browser, errors, { ignoreHTTPSErrors: true });
  page.on("request", (request) => {
    const url = request.url();
    if (url.startsWith("https:") && !url.startsWith(proxy.url)) errors.push(`asked for ${url}`);
  });
  try {
    await body(page, proxy, errors);
    assert.deepEqual(errors, []);
  } finally {
    await page.context().close();
    await proxy.stop();
  }
}

async function followFromAnotherSite(page, site, url) {
  await page.goto(site);
  await page.evaluate((target) => location.assign(target), url);
}

async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), link(page, name).click()]);
  assert.equal(await file.failure(), null);
}

const OTHER_VIEWS = ["tasks/new", "nodes", "account", "admin/users", "admin/audit"];

const proxyTest = skipWithoutNginx
  ? (name, body) => browserTest(name, body, skipWithoutNginx)
  : recordingTest;

proxyTest("links lead through the proxy, and no view breaks the policy", (given) =>
  behindNginx(given.page.context().browser(), {}, async (page, { url, server }, errors) => {
    await setUp(page, server, "admin");
    await button(page, "New task").first().waitFor();
    const [{ path, secure }] = await page.context().cookies(`${url}/`);
    assert.deepEqual({ path, secure }, { path: "/perfboard/", secure: true });

    const task = { command: [compile("two_burns.c")], duration_s: 0.3 };
    const [run] = (await server.tokenClient("admin").runTask(task)).runs;
    const history = `${url}#/runs/${run}/history`;
    await followFromAnotherSite(page, given.server.url, history);
    await link(page, "Run 1").waitFor();

    await page.evaluate(() => localStorage.clear());
    await page.context().clearCookies();
    await followFromAnotherSite(page, given.server.url, history);
    await submitLogin(page, "admin");
    await link(page, "Run 1").waitFor();

    const tabs = await page.locator(`nav a[href^="#/runs/${run}/"]`).all();
    assert.ok(tabs.length > 4);
    for (const tab of tabs) {
      await tab.click();
      await page.locator(".loading").first().waitFor({ state: "detached" });
    }
    await download(page, "Download the run file");
    for (const view of OTHER_VIEWS) {
      await page.goto(`${url}/#/${view}`);
      await page.getByRole("heading", { level: 1 }).waitFor();
      await page.locator(".loading").first().waitFor({ state: "detached" });
    }
    await download(page, "Download CSV");
    assert.deepEqual(errors, []);

    // The same watch does see a violation.
    const ran = await page.evaluate(() => {
      const script = document.createElement("script");
      script.src = "data:text/javascript,window.ran=true";
      document.body.append(script);
      return new Promise((done) => {
        script.onerror = script.onload = () => done(window.ran);
      });
    });
    assert.equal(ran, undefined);
    assert.match(errors.pop(), /Content Security Policy/);
  }),
);

const careless = [
  ["location /perfboard/", "location /perfboard"],
  ["http://perfboard;", "http://perfboard/;"],
];

proxyTest("a proxy may take the sub-path off, and a link may lack its slash", (given) =>
  behindNginx(given.page.context().browser(), { edits: careless }, async (page, proxy) => {
    proxy.server.addUser("admin", "admin");
    await page.goto(`${proxy.url}#/tasks`);
    await submitLogin(page, "admin");
    await page.getByRole("heading", { name: "No tasks yet" }).waitFor();
    assert.equal(page.url(), `${proxy.url}/#/tasks`);
  }),
);
