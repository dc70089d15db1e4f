import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { firstChoice, listNames, machinesText, sortNodes } = await load("nodes");
const { accountList, accountsProblem, isLoopback, joinCommand } = await load("join_command");
const { leadingRun, roundStatus, roundText } = await load("rounds");
const { phaseText, runStatus } = await load("run_status");
const { previousPoints, trendLines } = await load("trend");

const node = (id, name, more) => ({ id, name, state: "online", refusal: null, ...more });
const run = (id, state, more) => ({
  id,
  state,
  node: node(id, `n${id}`),
  created_at: 0,
  due_at: null,
  ending: state === "done" ? "exited" : null,
  ...more,
});

test("a form starts on usable nodes, but never moves a copied task", () => {
  const nodes = [
    node(1, "local", { is_built_in: true, refusal: { message: "No account" } }),
    node(2, "web-10"),
    node(3, "web-2"),
    node(4, "gone", { state: "offline" }),
  ];
  assert.deepEqual(
    sortNodes(nodes).map(({ id }) => id),
    [1, 4, 3, 2],
  );
  assert.deepEqual(firstChoice(nodes, [], []), [3]);
  assert.deepEqual(firstChoice(nodes, [], [2, 4, 99]), [2]);
  assert.deepEqual(firstChoice(nodes, [4], [2]), [4]);
  assert.deepEqual(firstChoice(nodes, [99], [2]), []);
});

test("a long list of names is cut", () => {
  const lists = [[], ["a"], ["a", "b"], ["a", "b", "c"], ["a", "b", "c", "d"]];
  assert.deepEqual(lists.map(listNames), ["", "a", "a and b", "a, b and c", "a, b and 2 more"]);
});

test("typed accounts reach the agent as one word, whatever they hold", () => {
  const offer = { command: "perfboard agent --token T" };
  for (const typed of ["ann,bob", "o'brien", "@domain users", "$(echo x) `echo y`", "-x", "A\\b"]) {
    const limits = { accounts: accountList(typed), allows_system: true, program_dirs: [] };
    const script = `sudo() { printf '%s\\n' "$@"; }; ${joinCommand(offer, "root", limits)}`;
    const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).trimEnd().split("\n");
    assert.deepEqual(words.slice(4), [`--accounts=${typed}`, "--allow-system"]);
  }
  assert.deepEqual(accountList(" ann ,, bob；李，ann;\r\n"), ["ann", "bob", "李"]);
  assert.equal(accountsProblem(["ann", "@devs"]), undefined);
  for (const bad of ["*", "@", "%wheel", "a\u001b[2J"]) assert.ok(accountsProblem([bad]), bad);
});

test("loopback addresses are told from others", () => {
  const hosts = ["127.0.0.1:7373", "localhost", "[::1]:1", "127.example.org", "10.0.0.1"];
  assert.deepEqual(
    hosts.map((host) => isLoopback(`https://${host}/`)),
    [true, true, true, false, false],
  );
});

test("a round is a success only if every run is", () => {
  const [done, failed, running] = [run(1, "done"), run(2, "failed"), run(3, "running")];
  assert.equal(roundStatus([done, done]).label, "Done");
  assert.equal(roundStatus([done, failed]).label, "Failed");
  assert.equal(roundStatus([failed, run(4, "queued")]).label, "Queued");
  assert.equal(roundText([done, failed, running, done]), "1 running · 1 failed · 2 done");
  const task = { latest_runs: [failed, { ...done, has_data: true }, running] };
  assert.deepEqual([leadingRun(task).id, leadingRun(task, 3).id], [1, 3]);
});

test("a run that is held up says by what", () => {
  const due = run(1, "queued", { due_at: Date.now() + 3_600_000, phase: "unreachable" });
  assert.match(phaseText(due), /^Due /);
  assert.equal(runStatus(due).label, "Scheduled");
  assert.equal(phaseText({ ...due, due_at: 1 }), "Waiting for n1, which is offline");
  assert.equal(runStatus(run(1, "running", { phase: "unreachable" })).label, "Unreachable");
});

test("a run's change is against its own node", () => {
  const points = [1, 2, 1, 2].map((id, index) => ({
    value: index + 1,
    run: run(id, "done", { labels: {} }),
  }));
  assert.deepEqual(
    previousPoints(points).map((point) => point?.value),
    [undefined, undefined, 1, 2],
  );
});

test("another processor starts a line of its own, among uploads too", () => {
  const point = (id, processor) => ({
    value: 1,
    processor,
    run: { node: id && node(id, `n${id}`), labels: {} },
  });
  const points = [point(2, "A"), point(1, "A"), point(2, "B"), point(null, "A"), point(null, "B")];
  assert.deepEqual(
    trendLines(points).map(({ label }) => label),
    ["A", "B", "n1", "n2 · A", "n2 · B"],
  );
  assert.ok(previousPoints(points).every((previous) => previous === undefined));
});

test("uploads are told apart by their node label", () => {
  const points = ["b", "a", "b"].map((name) => ({ value: 1, run: { labels: { node: name } } }));
  assert.deepEqual(
    trendLines(points).map(({ label }) => label),
    ["a", "b"],
  );
  assert.deepEqual(previousPoints(points), [undefined, undefined, points[0]]);
});

test("a comparison tells machines apart, with or without nodes", () => {
  const differs = (name, label) => ({
    kind: "machine",
    name,
    label,
    baseline: "x",
    candidate: "y",
  });
  const [a, b] = [node(1, "a"), node(2, "b")];
  const traits = [differs("cpus", "CPUs"), differs("kernel", "Kernel")];
  assert.equal(machinesText(a, a, [{ kind: "setting", label: "Range" }]), "");
  assert.match(machinesText(a, b, []), /different nodes, a and b\. These look alike/);
  assert.match(machinesText(a, b, traits), /which differ in CPUs, kernel\.$/);
  assert.match(machinesText(null, a, [differs("hostname", "Host")]), /different machines, x and y/);
  assert.equal(machinesText(a, a, traits), "The runs' machines differ in CPUs, kernel.");
});
