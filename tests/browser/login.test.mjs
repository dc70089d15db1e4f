import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { isRoot } from "../e2e/support/profiles.mjs";
import { password } from "../e2e/support/server.mjs";
import {
  browserTest,
  button,
  field,
  link,
  logIn,
  recordingTest,
  region,
  setUp,
  submitLogin,
} from "./support/browser.mjs";

browserTest(
  "before there is an admin, the page says where the link is",
  async ({ page, server }) => {
    await page.goto(server.url);
    await page.getByText("one-time link").waitFor();

    await page.goto(server.setupLink);
    await field(page, "User name").fill("admin");
    await field(page, "Password").fill(password);
    await field(page, "Repeat the password").fill("something else");
    await button(page, "Create the admin").click();
    await page.getByText("The two passwords differ").waitFor();

    await setUp(page, server, "admin");
    await page.getByRole("heading", { name: "No tasks yet" }).waitFor();
    assert.doesNotMatch(page.url(), /token/);
  },
);

recordingTest(
  "a deep link survives the login, and a login survives a reload",
  async ({ page, server, expectRefusals }) => {
    const { runs } = await server.addUser("admin", "admin").runTask({ command: ["true"] });
    await page.goto(`${server.url}/#/runs/${runs[0]}/history`);
    await submitLogin(page, "admin", "not the password");
    await page.getByRole("alert").waitFor();
    expectRefusals(401);

    await submitLogin(page, "admin");
    await link(page, "Run 1").waitFor();
    await page.reload();
    await link(page, "Run 1").waitFor();

    await button(page, "admin").click();
    await page.getByRole("menuitem", { name: "Log out" }).click();
    await button(page, "Log in").waitFor();
    assert.equal((await page.request.get(`${server.url}/api/v1/session`)).status(), 401);
    await page.reload();
    await button(page, "Log in").waitFor();
  },
);

recordingTest(
  "what was typed survives an expired session",
  async ({ page, server, expectRefusals }) => {
    server.addUser("admin", "admin");
    await logIn(page, server, "admin", "tasks/new");
    await field(page, "Application path").fill("/bin/true");
    await page.waitForLoadState("networkidle");
    await page.context().clearCookies();
    await button(page, "Start").click();
    await page.getByText("Your session has ended").waitFor();
    expectRefusals(401);

    await submitLogin(page, "admin");
    await button(page, "Start").click();
    await page.getByRole("heading", { name: "true", exact: true }).waitFor();
  },
);

recordingTest("users who cannot start or manage tasks are told so", async ({ page, server }) => {
  await server.addUser("admin", "admin", userInfo().username).runTask({ command: ["true"] });
  const cases = [
    ["viewer", /You are a viewer/],
    ["member", isRoot ? /member has no OS account/ : /Only admins can start programs/],
  ];
  for (const [role, reason] of cases) {
    server.addUser(role, role);
    await logIn(page, server, role);
    await link(page, "true").click();
    await page.getByText("Only the task's owner and admins see").waitFor();
    assert.equal(await region(page, "Program output").count(), 0);
    assert.equal(await page.getByRole("button", { name: /Run again/ }).count(), 0);
    assert.equal(await button(page, "New task").count(), role === "viewer" ? 0 : 1);

    await page.goto(`${server.url}/#/tasks/new`);
    await page.getByText(reason).waitFor();
    await button(page, role).click();
    await page.getByRole("menuitem", { name: "Log out" }).click();
    await button(page, "Log in").waitFor();
  }
});
