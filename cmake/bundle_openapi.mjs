// Joins the files of the OpenAPI description into one: bundle_openapi.mjs FOLDER OUTPUT.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const ROOT = "openapi.yaml";
const SECTIONS = ["parameters", "responses", "schemas"];

const [folder, output] = process.argv.slice(2);
const read = (/** @type {string} */ name) => parse(readFileSync(join(folder, name), "utf8"));
const names = readdirSync(folder).filter((name) => name.endsWith(".yaml") && name !== ROOT);
const parts = new Map(names.sort().map((name) => [name, read(name)]));
const whole = read(ROOT);

for (const [path, { $ref }] of Object.entries(whole.paths)) {
  const [name, key] = $ref.split("#/pathItems/");
  whole.paths[path] = parts.get(name)?.pathItems[key];
  if (!whole.paths[path]) throw new Error(`${ROOT}: there is no ${$ref}`);
}

for (const section of SECTIONS) {
  whole.components[section] = {};
  for (const [name, part] of parts) {
    for (const [key, value] of Object.entries(part[section] ?? {})) {
      if (key in whole.components[section]) throw new Error(`${name}: another file has ${key}`);
      whole.components[section][key] = value;
    }
  }
}

const text = JSON.stringify(whole, (key, value) =>
  key === "$ref" ? value.replace(/^.*#/, "#/components") : value,
);
writeFileSync(output, text);
