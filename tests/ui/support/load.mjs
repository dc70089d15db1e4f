import { join } from "node:path";
import { buildSync } from "esbuild";
import { root } from "../../e2e/support/perfboard.mjs";

/** Imports a TypeScript module of static/logic. */
export function load(name) {
  const entryPoints = [join(root, "static/logic", `${name}.ts`)];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, format: "esm", write: false });
  return import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
  );
}
