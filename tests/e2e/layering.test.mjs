// Includes point one way, and each library is used by one layer only.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { root } from "./support/perfboard.mjs";

const layersBelow = {
  core: [],
  store: ["core"],
  agent: ["store", "core", "include"],
  tasks: ["store", "core"],
  web: ["tasks", "store", "core"],
  cli: ["web", "tasks", "agent", "store", "core"],
};

const confined = [
  {
    what: "SQL",
    owner: "store",
    pattern:
      /\bsqlite3(_\w+|\.h|\s*\*)|"store\/database\.h"|"(SELECT|INSERT|UPDATE|PRAGMA) |"(DELETE FROM|CREATE TABLE) /,
  },
  {
    what: "libdw or libelf",
    owner: "agent",
    pattern: /<(elfutils\/\w+|libelf|gelf|dwarf)\.h>|\b(dwfl_\w+|dwarf_begin\w*|elf_begin)\(/,
  },
  {
    what: "perf events",
    owner: "agent",
    pattern: /<linux\/perf_event\.h>|\b(SYS|__NR)_perf_event_open\b|\bperf_event_attr\b/,
  },
];

function violations(path, text) {
  const layer = path.split("/")[0];
  const allowed = [layer, ...layersBelow[layer]];
  const found = [];
  for (const [, bracket, header] of text.matchAll(/^\s*#\s*include\s*(["<])(.*?)[">]/gm)) {
    const target = posix.normalize(header).split("/")[0];
    const isOurs = bracket === '"' || target in layersBelow;
    if (isOurs && !allowed.includes(target)) found.push(`${path} includes ${header}`);
  }
  for (const { what, owner, pattern } of confined) {
    if (layer !== owner && pattern.test(text)) found.push(`${path} uses ${what}`);
  }
  return found;
}

function sourcesUnder(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return sourcesUnder(path);
    return /\.[ch]$/.test(path) ? [path] : [];
  });
}

for (const layer of Object.keys(layersBelow)) {
  test(`${layer}/ keeps to its layer`, () => {
    const paths = sourcesUnder(layer);
    const found = paths.flatMap((path) => violations(path, readFileSync(join(root, path), "utf8")));
    assert.ok(paths.length > 0);
    assert.deepEqual(found, []);
  });
}

test("each kind of violation is caught", () => {
  for (const [path, text] of [
    ["core/a.c", '#include "store/run_file.h"'],
    ["core/a.c", '#include "core/../web/server.h"'],
    ["core/a.c", '#include "../cli/flags.h"'],
    ["tasks/a.c", "#  include <agent/node.h>"],
    ["web/a.c", '#include "agent/node.h"'],
    ["agent/a.c", '#include "tasks/queue.h"'],
    ["web/a.c", "#include <sqlite3.h>"],
    ["tasks/a.c", 'run("SELECT id FROM tasks");'],
    ["cli/a.c", "#include <elfutils/libdw.h>"],
    ["web/a.c", "syscall(SYS_perf_event_open);"],
  ]) {
    assert.equal(violations(path, text).length, 1, `${path}: ${text}`);
  }
});
