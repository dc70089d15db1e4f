declare module "prismjs/components/prism-core" {
  import type * as Prism from "prismjs";

  const core: Pick<typeof Prism, "languages" | "tokenize"> & { manual: boolean };
  export default core;
}
