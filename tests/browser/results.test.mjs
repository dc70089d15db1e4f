import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile, scratch } from "../e2e/support/perfboard.mjs";
import {
  currentLine,
  field,
  link,
  logIn,
  recordingTest,
  region,
  waitInSight,
} from "./support/browser.mjs";

const spin = (rounds) => `for (volatile long i = 0; i < ${rounds}; i++);`;
const SPIN = spin(1e8);

/** Writes the files into a new folder, and compiles the first. */
function build(files, flags = ["-g"]) {
  const folder = scratch();
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const source = join(folder, Object.keys(files)[0]);
  return { source, program: compile(source, flags) };
}

/** Runs a task, and opens a view of its run. */
async function openRun({ page, server }, fields, view = "summary") {
  const admin = server.addUser("admin", "admin");
  const { runs } = await admin.runTask({ range: "user", ...fields });
  await logIn(page, server, "admin", `runs/${runs[0]}/${view}`);
  return { admin, run: runs[0] };
}

recordingTest("markup in names, source and output stays text", async (context) => {
  const { page } = context;
  const markup = "<img src=x onerror=alert(1)>";
  const { program } = build({
    "<i>.cpp": `#include <cstdio>
      struct img {};
      template <class T> void work() { ${SPIN} puts("${markup}"); }
      int main() { work<img>(); }`,
  });
  const assertShown = async (locator, text) => {
    await locator.getByText(text).first().waitFor();
    assert.equal(await page.locator("main img, main i:not(:empty)").count(), 0);
  };

  await openRun(context, { name: markup, command: [program, markup] });
  await assertShown(page.getByRole("heading", { level: 1 }), markup);
  await assertShown(region(page, "Program output"), markup);
  await link(page, "work<img>").click();
  await assertShown(currentLine(page), markup);
  await assertShown(region(page, "Code"), "<i>.cpp");
  await link(page, "Functions").click();
  await assertShown(page.getByRole("grid"), "work<img>");
  await link(page, "Tasks").click();
  await assertShown(page.getByRole("table"), markup);
});

recordingTest(
  "a crash is unmistakable, and leaves the hottest function in sight",
  async (context) => {
    const { page } = context;
    const { program } = build({ "a.c": `int main() { ${SPIN} return *(volatile int *)0; }` });
    await openRun(context, { command: [program] });
    assert.match(await page.getByRole("alert").innerText(), /SIGSEGV/);
    await waitInSight(page.getByRole("alert"));
    await waitInSight(link(page, "main"));
    await link(page, "Tasks").click();
    await page.getByRole("table").getByText("Crashed").waitFor();
  },
);

recordingTest("long output keeps both ends, and says what was dropped", async (context) => {
  await openRun(context, { command: ["seq", "3000000"] });
  const output = region(context.page, "Program output");
  await output.getByText(/MiB in the middle were dropped/).waitFor();
  assert.match(await output.locator("pre").first().textContent(), /^1\n2\n/);
  assert.match(await output.locator("pre").last().textContent(), /\n3000000\n$/);
  assert.ok(
    await output
      .locator("pre")
      .last()
      .evaluate((tail) => tail.scrollTop > 0),
  );
});

recordingTest("missing debug info says to build with -g", async (context) => {
  const { page } = context;
  const { program } = build({ "a.c": `int main() { ${SPIN} }` }, []);
  await openRun(context, { command: [program] });
  assert.match(await region(page, "Quality").innerText(), /debug info.* -g/s);
  await link(page, "main").click();
  await waitInSight(region(page, "Assembly").locator("tr[aria-current=true]"));
  assert.match(await page.getByRole("note").innerText(), /debug info.* -g/s);
});

recordingTest(
  "missing source says to give its directory, and still lists the hot lines",
  async (context) => {
    const { page } = context;
    const { program, source } = build({ "gone.c": `int main() {\n\n${SPIN}\n}` });
    rmSync(source);
    await openRun(context, { command: [program] }, "source");
    await region(page, "Assembly").waitFor();
    await page.getByRole("radio", { name: "Source" }).click();
    await page.getByRole("heading", { name: "gone.c was not found" }).waitFor();
    assert.match(await page.getByRole("note").innerText(), /source directory/i);
    assert.match(await region(page, "Hot lines").getByRole("link").first().innerText(), /^Line 3/);
  },
);

recordingTest("a key walks the hot lines of a huge file and of a header", async (context) => {
  const { page } = context;
  const { program } = build({
    "huge.c": `#include "step.h"\n${"/* filler */\n".repeat(250_000)}int main() {\n${spin(3e8)}\nstep();\n}`,
    "step.h": `static inline __attribute__((always_inline)) void step(void) {\n${spin(2e7)} // header\n}`,
  });
  await openRun(context, { command: [program] }, "source");
  await waitInSight(currentLine(page));
  assert.match(await currentLine(page).innerText(), /250003\s+for \(volatile/);
  assert.ok((await region(page, "Code").getByRole("row").count()) < 200);

  await page.keyboard.press("n");
  await waitInSight(currentLine(page).filter({ hasText: "// header" }));
  await page.reload();
  await waitInSight(currentLine(page).filter({ hasText: "// header" }));
  await page.keyboard.press("p");
  await waitInSight(currentLine(page).filter({ hasText: "250003" }));
});

recordingTest("the function table is searched, sorted and walked by keyboard", async (context) => {
  const { page } = context;
  const names = Array.from({ length: 300 }, (_, index) => `f${index}`);
  const bodies = names.map((name) => `void ${name}(void) { ${spin(name === "f7" ? 1e8 : 2e6)} }`);
  const calls = names.map((name) => `${name}();`).join("");
  const { program } = build({ "a.c": `${bodies.join("\n")}\nint main() { ${calls} }` });
  const { admin, run } = await openRun(
    context,
    { command: [program], frequency_hz: 4000 },
    "functions",
  );
  const { rows } = await admin.get(`runs/${run}/report`);
  const cursor = page.getByRole("row", { selected: true });
  const waitForCursor = (name) => waitInSight(link(cursor, name));

  await waitForCursor("f7");
  assert.ok(rows.length > 150 && (await page.getByRole("row").count()) < 100);
  await page.getByRole("grid").press("End");
  await waitForCursor(rows.at(-1).function);
  await page.keyboard.press("Home");
  await page.keyboard.press("ArrowDown");
  await waitForCursor(rows[1].function);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: rows[1].function, exact: true }).waitFor();
  await page.goBack();
  await waitForCursor(rows[1].function);

  await page.keyboard.press("/");
  await page.keyboard.type("MAIN a.c");
  await waitForCursor("main");
  await field(page, "Search functions").fill("a.c");
  await waitForCursor("f7");
  await link(page, "Total").click();
  await waitForCursor("main");
});
