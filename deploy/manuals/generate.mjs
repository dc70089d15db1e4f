// Writes the manual pages and the shells' completion: generate.mjs PERFBOARD SETUP DATE VERSION DIR
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bashCompletion, zshCompletion } from "./completion.mjs";
import { readCommands, readProgram } from "./help.mjs";
import { mainPage, setupPage } from "./man.mjs";

const [perfboard, setupScript, date, version, folder] = process.argv.slice(2);
const edition = `${date} "Perfboard ${version}"`;
const commands = readCommands(perfboard);
const setup = readProgram(setupScript, "perfboard-setup", "set up the Perfboard services");

mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries({
  "perfboard.1": mainPage(commands, edition),
  "perfboard-setup.8": setupPage(setup, edition),
  "perfboard.bash": bashCompletion(commands),
  _perfboard: zshCompletion(commands),
})) {
  writeFileSync(join(folder, name), text);
}
