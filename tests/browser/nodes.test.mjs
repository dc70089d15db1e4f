// Joining and managing nodes, and tasks on several of them, with real agents.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { allowOnNodes, ownAccount, spawnAgent, startAgent } from "../e2e/support/agents.mjs";
import { scratch } from "../e2e/support/perfboard.mjs";
import { startServer } from "../e2e/support/server.mjs";
import { endless, shell } from "../e2e/support/tasks.mjs";
import {
  browserTest,
  button,
  field,
  link,
  logIn,
  openNewTask,
  recordingTest,
  region,
} from "./support/browser.mjs";

const BRIEF_WORK = shell("i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done");

const row = (page, name) => page.getByRole("row").filter({ has: link(page, name) });
const tick = (page, name) => page.getByRole("checkbox", { name, exact: true });
const dialog = (page) => page.getByRole("dialog");

async function manage(page, node, change) {
  await button(page, `Manage ${node}`).click();
  await page.getByRole("menuitem", { name: `${change}…` }).click();
}

/** The agent's flags, as a shell reads them from the command in the dialog. */
async function shownFlags(page) {
  const command = await region(page, "Join command").locator(".command code").textContent();
  const stubs = `sudo() { [ "$1" = systemctl ] || "$@"; }; perfboard() { printf '%s\\0' "$@"; }`;
  const words = execFileSync("sh", ["-c", `${stubs}; ${command}`], { encoding: "utf8" });
  return words.split("\0").slice(1, -1);
}

/** A test body that can start agents and servers, which are stopped when it ends. */
function withCleanup(body) {
  return async (context) => {
    const started = [];
    const keep = (one) => {
      started.unshift(one);
      return one;
    };
    try {
      await body({ ...context, keep });
    } finally {
      await context.page.goto("about:blank");
      for (const one of started) await one.stop();
    }
  };
}

browserTest(
  "the page's command joins a node, which is then renamed, revoked, joined again and deleted",
  withCleanup(async ({ page, keep, expectRefusals }) => {
    const server = keep(await startServer({ flags: ["--no-local-node"] }));
    const admin = server.addUser("admin", "admin");
    await logIn(page, server, "admin");
    await page.getByText("There is no machine to run tasks on").waitFor();
    await link(page, "Add a node").click();
    await field(page, "Name").fill("<b>lab</b>");
    await page.keyboard.press("Enter");
    await page.getByText("Other machines cannot reach this address.").waitFor();

    const accounts = field(page, "Accounts that tasks may act as");
    await accounts.fill("*");
    await page.getByText("“*” is neither a name nor a @group.").waitFor();
    assert.equal(await region(page, "Join command").count(), 0);
    await accounts.fill(` ${ownAccount}, o'brien ,`);
    await page.getByLabel("Allow system-wide tasks").check();

    // As the package does it: the command joins, and the service reads the limits from its file.
    const config = join(scratch(), "agent.conf");
    writeFileSync(config, "accounts = nobody\n");
    const joining = spawnAgent([...(await shownFlags(page)), "--config", config]);
    assert.equal(await joining.exited, 0, joining.log());
    assert.ok(readFileSync(config, "utf8").includes(`${ownAccount}, o'brien`));
    await page.getByText("Its agent is not running yet.").waitFor();
    const first = keep(spawnAgent(["--config", config], { state: joining.state }));
    await dialog(page).getByText("Allowed, for admins").waitFor();
    await link(page, "Set OS accounts").waitFor();
    await button(dialog(page), "Close").click();
    await row(page, "<b>lab</b>").getByText("admin has no OS account").waitFor();
    allowOnNodes(server, "admin");
    await row(page, "<b>lab</b>").getByText(`As ${ownAccount}`).waitFor();

    await manage(page, "<b>lab</b>", "Rename");
    await field(page, "Name").fill("42");
    await button(page, "Rename").click();
    await dialog(page).locator("[aria-invalid=true]").waitFor();
    expectRefusals(400);
    await field(page, "Name").fill("lab");
    await button(page, "Rename").click();

    await manage(page, "lab", "Revoke");
    await button(page, "Revoke").click();
    await row(page, "lab").getByText("Revoked").waitFor();
    assert.equal(await first.exited, 4);

    // The row leaves this search as the node joins, and the dialog must outlive that.
    await field(page, "Search nodes").fill("revoked");
    await manage(page, "lab", "Join again");
    await button(page, "Get the command").click();
    await page.getByRole("radio", { name: "In a terminal, as root" }).check();
    const second = keep(spawnAgent(await shownFlags(page)));
    await page.getByText("No node matches").waitFor();
    await page.getByRole("heading", { name: "lab has joined" }).waitFor();
    await button(dialog(page), "Close").click();
    await link(page, "Show all nodes").click();

    await link(page, "lab").click();
    await region(page, "What it allows").getByText(ownAccount).waitFor();
    const { checks } = await admin.get("doctor?node=lab");
    await region(page, "What you can measure")
      .getByRole("listitem")
      .nth(checks.length - 1)
      .waitFor();
    await manage(page, "lab", "Delete");
    await button(page, "Delete").click();
    await page.getByText("There is no machine to run tasks on").waitFor();
    assert.equal(await second.exited, 4);
  }),
);

recordingTest(
  "a task runs on two nodes, whose runs are told apart and compared",
  withCleanup(async ({ page, server, keep, expectRefusals }) => {
    const admin = server.addUser("admin", "admin");
    allowOnNodes(server, "admin");
    const east = keep(await startAgent(server, admin, { name: "east" }));
    keep(await startAgent(server, admin, { name: "west" }));
    await (await startAgent(server, admin, { name: "gone" })).stop();
    await admin.runTask({ command: ["true"] });
    const local = (await admin.get("nodes")).nodes[0].name;

    await logIn(page, server, "admin");
    await openNewTask(page);
    await page.getByText(/^Offline · Seen/).waitFor();
    assert.ok(await tick(page, "gone").isDisabled());
    await page.getByRole("radio", { name: "Attach to running processes" }).check();
    await page.locator("[name=pids]").fill("1");
    await tick(page, local).uncheck();
    await button(page, "Start").click();
    await page.getByText("No node is ticked.").waitFor();
    const listed = page.waitForResponse((reply) =>
      reply.url().endsWith(`processes?node=${east.id}`),
    );
    await tick(page, "east").check();
    assert.ok((await listed).ok());
    assert.equal(await page.locator("[name=pids]").inputValue(), "");
    await tick(page, "west").check();
    assert.ok(await page.getByRole("radio", { name: "Process id" }).isDisabled());

    await page.getByRole("radio", { name: "Launch a program" }).check();
    await page.locator("[name=command]").fill("/no/such/program");
    await button(page, "Start").click();
    await page.locator(".field-error").getByText(/east/).waitFor();
    expectRefusals(400);
    await page.locator("[name=command]").fill(BRIEF_WORK[0]);
    await page.locator("[name=arguments]").fill(`-c '${BRIEF_WORK[2]}'`);
    await button(page, "Start").click();

    await link(page, "east: Done").waitFor();
    await link(page, "west: Done").click();
    await link(page, "on west").waitFor();
    await button(page, "Run again").click();
    await page.getByText("Run 4 of 4").waitFor();
    await link(page, "east: Done").waitFor();
    await link(page, "west: Done").waitFor();
    await page.getByRole("link", { name: /^Runs/ }).click();
    await page.getByTitle("Compare run 4 with run 2 before it").waitFor();
    assert.deepEqual(
      await page
        .locator(".legend > span")
        .allTextContents()
        .then((names) => names.sort()),
      ["east", "west"],
    );
    const { points } = await admin.get(`tasks/${(await admin.get("tasks")).tasks[0].id}/trend`);
    assert.match(points[0].processor, /^[1-9]\d* × ./);
    await field(page, "Node").selectOption("east");
    await link(page, "Run 4").waitFor({ state: "detached" });
    await page.getByTitle("Compare run 3 with run 1 before it").waitFor();
    await link(page, "Compare with east").click();
    await region(page, "Verdict").getByText("different nodes, west and east").waitFor();

    await link(page, "Tasks").click();
    await row(page, "sh").getByText("2 done").waitFor();
    await link(row(page, "true"), "Edit as new task").click();
    assert.ok(await tick(page, local).isChecked());
    assert.ok(!(await tick(page, "west").isChecked()));
    await openNewTask(page);
    await page.getByText("One run each on east and west.").waitFor();

    await link(page, "Tasks").click();
    await field(page, "Node").selectOption("west");
    await link(page, "true").waitFor({ state: "detached" });
    await link(page, "sh").click();
    await link(page, "on west").waitFor();
  }),
);

recordingTest(
  "runs on a lost node say so, and can be given up",
  withCleanup(async ({ page, server, keep }) => {
    const admin = server.addUser("admin", "admin");
    allowOnNodes(server, "admin");
    const agent = await startAgent(server, admin, { name: "far" });
    const running = await admin.post("tasks", { command: endless, node: "far" });
    const queued = await admin.post("tasks", { command: ["true"], nodes: ["far", "local"] });
    const waiting = queued.latest_runs.find((run) => run.node.name === "far");
    await admin.waitFor(queued, (run) => run.state === "done", "to end on the other node");
    await admin.waitFor(running, (run) => run.has_data, "to have data");
    // A server that has just started knows at once that it has not heard from a node.
    await agent.stop("SIGKILL");
    await server.stop();
    const restarted = keep(await startServer({ data: server.data }));

    const client = restarted.tokenClient("admin");
    await logIn(page, restarted, "admin", `runs/${waiting.id}`);
    await page.getByText("Waiting for far, which is offline").waitFor();
    await link(page, "Tasks").click();
    await row(page, "sh").getByText("Unreachable").waitFor();
    await link(page, "sh").click();
    await page.getByText("far has lost touch with the server.").waitFor();
    await button(page, "Give up…").click();
    await button(page, "Give up").click();
    await page.getByText("Stopped", { exact: true }).first().waitFor();
    assert.ok((await client.get(`tasks/${running.id}`)).latest_run.has_data);

    // One failure fails the round, also for the filter, though its last run went well.
    await client.post(`nodes/${agent.id}/revoke`);
    await link(page, "Tasks").click();
    await field(page, "State").selectOption("failed");
    await link(page, "sh").waitFor({ state: "detached" });
    await row(page, "true").getByText("1 failed · 1 done").waitFor();
    assert.equal((await client.get(`tasks/${queued.id}`)).state, "failed");
  }),
);
