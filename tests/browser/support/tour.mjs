// Every page of the dashboard, with something on it.
import { nextYear } from "../../e2e/support/team.mjs";
import { settled } from "./trees.mjs";

const SAMPLED = [
  "summary",
  "functions",
  "functions?by=thread",
  "flame",
  "tree",
  "source?panes=both",
  "history",
];

/** Runs `makeTask(analysis)` under several analyses, and lists the views of all that then exists. */
export async function furnish(admin, makeTask) {
  const { name, ...spec } = makeTask("hotspot");
  const project = await admin.post("projects", { name });
  await admin.post("templates", { name, spec });
  await admin.post("tasks", { ...spec, name, schedule: nextYear });
  await admin.post("users", { name: "guest", role: "viewer" });

  const runs = {};
  for (const analysis of ["hotspot", "wait", "counters", "memory"]) {
    const task = await admin.runTask({ ...makeTask(analysis), project: project.name });
    runs[analysis] = task.runs[0];
  }
  await admin.expect(200, "PATCH", `runs/${runs.hotspot}`, { note: name, tags: [name] });
  const compared = `baseline=${runs.hotspot}&candidate=${runs.memory}`;
  return [
    ...["tasks", "tasks/new", "schedules", "templates", "projects", "nodes", "nodes/local"],
    ...["account", "admin/users", "admin/audit", "admin/storage"],
    ...SAMPLED.map((view) => `runs/${runs.hotspot}/${view}`),
    ...["summary", "waits", "regions"].map((view) => `runs/${runs.wait}/${view}`),
    `runs/${runs.counters}/counters`,
    `runs/${runs.memory}/memory`,
    ...["", "/functions", "/flame", "/source"].map((view) => `compare${view}?${compared}`),
  ];
}

/** Goes to a view, and waits until it has asked for all that it shows. */
export async function visit(page, server, view) {
  await page.goto(`${server.url}/#/${view}`);
  for (let round = 0; round < 3; round++) {
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20))),
    );
    await settled(page);
  }
}
