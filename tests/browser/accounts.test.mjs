import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually } from "../e2e/support/perfboard.mjs";
import { ageSessions } from "../e2e/support/routine.mjs";
import { Client, password } from "../e2e/support/server.mjs";
import {
  browserTest,
  button,
  field,
  link,
  logIn,
  region,
  submitLogin,
} from "./support/browser.mjs";

const dialog = (page) => page.getByRole("dialog");
const shownSecret = (page) => dialog(page).locator(".command code").first().textContent();

async function choosePassword(page, secret, label = "Password") {
  await field(page, label).fill(secret);
  await field(page, "Repeat the password").fill(secret);
  await page.keyboard.press("Enter");
}

browserTest("an invitation leads to a member with an OS account", async (context) => {
  const { page, server, expectRefusals } = context;
  const admin = server.addUser("admin", "admin");
  await logIn(page, server, "admin", "admin");
  await button(page, "Invite").click();
  await field(page, "OS account on joined nodes").fill("dev");
  await page.keyboard.press("Enter");
  const url = await shownSecret(page);
  await region(page, "Open links").getByText("Member · dev on joined nodes").waitFor();

  await page.goto(`${url}).`);
  await page.getByText("You are logged in as admin").waitFor();
  await field(page, "User name").fill("<i>Зоя</i>");
  await choosePassword(page, password);
  await button(page, "<i>Зоя</i>").waitFor();
  assert.doesNotMatch(page.url(), /token/);
  assert.equal(await link(page, "Admin").count(), 0);
  assert.equal((await admin.get("users/2")).accounts[0].os_account, "dev");

  await page.goto(`${server.url}/#/admin/users`);
  await page.getByText("This page is for admins").waitFor();
  await page.goto(url);
  await page.getByText("This link has been used").waitFor();
  expectRefusals(401);
});

browserTest("an admin edits a user, and the log shows it", async (context) => {
  const { page, server, expectRefusals } = context;
  const admin = server.addUser("admin", "admin");
  const dev = server.addUser("dev", "viewer");
  await admin.post("nodes", { name: "db1" });
  await logIn(page, server, "admin", "admin/users/1");
  await button(page, "Disable").click();
  await button(dialog(page), "Disable").click();
  await dialog(page).getByText("admin is the only admin").waitFor();
  expectRefusals(409);
  await page.keyboard.press("Escape");

  await link(page, "Users").click();
  await link(page, "dev").click();
  await button(page, "Change role").click();
  await field(page, "Role").selectOption("member");
  await button(page, "Change").click();
  await button(page, "Set for one node").click();
  await field(page, "Service accounts").fill("postgres");
  await button(page, "Save").click();
  await button(page, "Edit db1").click();
  // Another admin's edit, while this dialog is open.
  server.command(["user", "set", "dev", "--node", "db1", "--service-accounts", "redis"]);
  await field(page, "OS account").fill("dba");
  await button(page, "Save").click();
  await page.getByRole("row", { name: /db1 dba redis/ }).waitFor();
  assert.equal((await dev.get("session")).user.role, "member");

  await button(region(page, "API tokens"), "Revoke").click();
  await button(dialog(page), "Revoke").click();
  await page.getByText("No tokens.").waitFor();
  await dev.expect(401, "GET", "session");

  await button(page, "Reset password").click();
  await button(page, "Create the link").click();
  assert.match(await shownSecret(page), /#\/reset\?token=/);
  await button(page, "Close").click();

  await link(page, "Users").click();
  await region(page, "Open links").getByText("Reset link for dev").waitFor();
  await button(page, "Add a user").click();
  await field(page, "User name").fill("passing");
  await field(page, "Password").fill(password);
  await button(page, "Add").click();
  await link(page, "passing").click();
  await button(page, "Delete").click();
  await button(dialog(page), "Delete").click();
  await link(page, "dev").waitFor();
  assert.equal(await link(page, "passing").count(), 0);

  await link(page, "Audit log").click();
  await page.getByText("dev; OS account on db1: dba").waitFor();
  await field(page, "Outcome").selectOption("refused");
  await page.getByText("dev; OS account on db1: dba").waitFor({ state: "detached" });
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    link(page, "Download CSV").click(),
  ]);
  const rows = readFileSync(await download.path(), "utf8")
    .trim()
    .split("\r\n");
  assert.equal(rows.length, 2);
  assert.match(rows[1], /"user.change","admin; disabled","refused"/);
});

browserTest("one's own page makes tokens and changes the password", async (context) => {
  const { page, server, expectRefusals } = context;
  server.addUser("admin", "admin");
  server.addUser("reader", "viewer");
  await page.goto(server.command(["user", "recover", "reader"]).trim());
  await choosePassword(page, password);
  await button(page, "reader").click();
  const elsewhere = await server.login("reader");
  await page.getByRole("menuitem", { name: "Your account" }).click();

  // The session ends while a dialog is open.
  await button(page, "New token").click();
  await field(page, "Name").fill("nightly");
  await region(page, "Sessions").getByText("this one").waitFor();
  await page.waitForLoadState("networkidle");
  await page.context().clearCookies();
  await button(page, "Create").click();
  await submitLogin(page, "reader");
  expectRefusals(401);
  await button(page, "Create").click();
  const headers = { Authorization: `Bearer ${await shownSecret(page)}` };
  assert.equal((await new Client(server.url, headers).get("tokens")).tokens[0].name, "nightly");
  await dialog(page)
    .getByText(`export PERFBOARD_SERVER=${server.url}/ PERFBOARD_TOKEN=pbt_`)
    .waitFor();
  await button(page, "Close").click();

  await button(page, "Change password").click();
  await field(page, "Current password").fill("not this");
  await choosePassword(page, "a new password", "New password");
  await page.getByText("not your current password").waitFor();
  expectRefusals(403);
  await field(page, "Current password").fill(password);
  await button(page, "Change").click();
  await page.getByText("Your password is changed").waitFor();
  await elsewhere.expect(401, "GET", "session");

  // This browser is known, so a stranger's guesses from the same address do not keep it out.
  const guess = () => server.anonymous.request("POST", "login", { name: "reader", password });
  await eventually(async () => (await guess()).status === 429, "the throttle");
  await button(page, "reader").click();
  await page.getByRole("menuitem", { name: "Log out" }).click();
  await submitLogin(page, "reader", "a new password");
  await page.getByRole("heading", { name: "Your account" }).waitFor();
});

browserTest(
  "a page that only polls loses its session, and is there again after",
  async (context) => {
    const { page, server, expectRefusals } = context;
    const minutes = 8 * 60;
    const idlePoll = () =>
      page.waitForResponse((answer) => answer.request().headers()["x-idle-ms"] >= minutes * 60_000);
    server.addUser("admin", "admin");
    await page.clock.install();
    await logIn(page, server, "admin", "nodes");
    await page.getByRole("table").waitFor();
    await Promise.all([idlePoll(), page.clock.fastForward(minutes * 60_000)]);
    ageSessions(server, minutes);
    // If this poll counted as use, the session would outlive the default of 12 hours.
    const [answer] = await Promise.all([idlePoll(), page.clock.fastForward(30_000)]);
    assert.equal(answer.status(), 200);
    ageSessions(server, minutes);
    await page.clock.fastForward(30_000);
    await page.getByText("Your session has ended").waitFor();
    await submitLogin(page, "admin");
    await page.getByRole("heading", { name: "Nodes" }).waitFor();
    expectRefusals(401);
  },
);

browserTest("the top bar fits a narrow window, with a long name", async ({ page, server }) => {
  const name = "an admin with a rather long name";
  server.addUser(name, "admin");
  await logIn(page, server, name, "compare");
  for (const width of [360, 420, 700, 1000]) {
    await page.setViewportSize({ width, height: 720 });
    const hidden = await page
      .locator(".top-bar, .top-bar > nav")
      .evaluateAll((boxes) => boxes.map((box) => box.scrollWidth - box.clientWidth));
    assert.deepEqual(hidden, [0, 0], `at ${width} px`);
  }
});
