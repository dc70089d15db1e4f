// Makes the pictures in docs/images from real runs: node tests/browser/screenshot.mjs [NAME...]
import { basename, dirname, join } from "node:path";
import { compile, root } from "../e2e/support/perfboard.mjs";
import { startServer } from "../e2e/support/server.mjs";
import { currentLine, launchBrowser, logIn, openPage, region } from "./support/browser.mjs";
import { settled } from "./support/trees.mjs";

const PICTURES = {
  dashboard: {
    example: "column_sum.c",
    task: { name: "Matrix sum by columns" },
    view: "source?panes=both",
    screen: { viewport: { width: 1280, height: 660 }, deviceScaleFactor: 1.5 },
    parts: (page) => [currentLine(page), region(page, "Timeline")],
  },
  waits: {
    example: "lock_wide.c",
    task: { name: "Prices under one lock", analysis: "wait" },
    view: "summary",
    screen: { viewport: { width: 1280, height: 1040 } },
    parts: (page) => [page.getByText("Threads waiting"), page.locator(".top-waits")],
  },
  counters: {
    example: "transpose_naive.c",
    task: { name: "Naive transpose", analysis: "counters", metrics: ["cache"], simulate: true },
    view: "counters",
    screen: { viewport: { width: 1280, height: 800 } },
    parts: (page) => [region(page, "L1 load miss ratio")],
  },
  memory: {
    example: "counters_adjacent.cpp",
    task: { name: "Four counters in one line", analysis: "memory" },
    view: "memory",
    screen: { viewport: { width: 1280, height: 880 } },
    parts: (page) => [region(page, "Call stack"), region(page, "Timeline")],
  },
};

// A relative source path and a program found on PATH keep local folders out of the picture.
async function recordExample(admin, { example, task }) {
  const flags = ["-O1", "-g", "-pthread", `-ffile-prefix-map=${root}=`];
  const program = compile(`examples/${example}`, flags, { cwd: root });
  const { runs } = await admin.runTask({
    ...task,
    command: [basename(program)],
    environment: { PATH: dirname(program) },
    source_dir: root,
  });
  return runs[0];
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PICTURES);
const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
try {
  const admin = server.addUser("admin", "admin");
  for (const name of names) {
    const picture = PICTURES[name];
    const run = await recordExample(admin, picture);
    const page = await openPage(browser, [], picture.screen);
    await logIn(page, server, "admin", `runs/${run}/${picture.view}`);
    for (const part of picture.parts(page)) await part.waitFor();
    await settled(page);
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(root, `docs/images/${name}.png`) });
  }
} finally {
  await browser.close();
  await server.stop();
}
