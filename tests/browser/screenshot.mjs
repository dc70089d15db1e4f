// Makes docs/images/dashboard.png from a real run: node tests/browser/screenshot.mjs
import { dirname, join } from "node:path";
import { compile, root } from "../e2e/support/perfboard.mjs";
import { startServer } from "../e2e/support/server.mjs";
import { currentLine, launchBrowser, logIn, openPage, region } from "./support/browser.mjs";
import { settled } from "./support/trees.mjs";

// A relative source path and a program found on PATH keep local folders out of the picture.
const program = compile("examples/column_sum.c", ["-O1", "-g", `-ffile-prefix-map=${root}=`], {
  cwd: root,
});

const [server, browser] = await Promise.all([startServer(), launchBrowser()]);
try {
  const admin = server.addUser("admin", "admin");
  const { runs } = await admin.runTask({
    name: "Matrix sum by columns",
    command: ["column_sum"],
    environment: { PATH: dirname(program) },
    source_dir: root,
  });
  const page = await openPage(browser, [], {
    viewport: { width: 1280, height: 660 },
    deviceScaleFactor: 1.5,
  });
  await logIn(page, server, "admin", `runs/${runs[0]}/source?panes=both`);
  await currentLine(page).waitFor();
  await region(page, "Timeline").waitFor();
  await settled(page);
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(root, "docs/images/dashboard.png") });
} finally {
  await browser.close();
  await server.stop();
}
