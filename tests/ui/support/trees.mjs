const split = (stack) => stack.split(" ").filter(Boolean);
const NAMES = [];

/** A function has one id in all answers. */
export function idOf(name) {
  if (!NAMES.includes(name)) NAMES.push(name);
  return NAMES.indexOf(name);
}

export const pathTo = (stack) => split(stack).map(idOf).join(",");

/**
 * What the API answers for `{"main work": self}`, or for two runs with `[baseline, candidate]`.
 * The stacks in `without` are left out, with all below them.
 */
export function answerOf(stacks, { without = [], search = null } = {}) {
  const isPair = Array.isArray(Object.values(stacks)[0]);
  const prefixes = isPair ? ["baseline_", "candidate_"] : [""];
  const newNode = (parent, name) => ({ parent, name, children: {}, self: [0, 0], total: [0, 0] });
  const top = newNode(null, null);
  for (const [stack, costs] of Object.entries(stacks)) {
    const path = [top];
    for (const name of split(stack)) {
      path.at(-1).children[name] ??= newNode(path.at(-1), name);
      path.push(path.at(-1).children[name]);
    }
    [costs].flat().forEach((cost, side) => {
      path.at(-1).self[side] += cost;
      for (const node of path) node.total[side] += cost;
    });
  }

  const leftOut = without.map((stack) => split(stack).reduce((at, name) => at.children[name], top));
  const childrenOf = (node) => Object.values(node.children);
  const listed = [top];
  for (const node of listed) listed.push(...childrenOf(node).filter((c) => !leftOut.includes(c)));
  const indexes = new Map(listed.map((node, index) => [node, index]));
  const nodes = {
    parent: listed.map(({ parent }) => indexes.get(parent) ?? -1),
    function: listed.map(({ name }) => (name === null ? -1 : idOf(name))),
    inlined: listed.map(() => 0),
    omitted: listed.map((node) => childrenOf(node).filter((c) => leftOut.includes(c)).length),
  };
  const functions = NAMES.map((name, id) => ({
    [isPair ? "id" : "function_id"]: id,
    function: name,
    module: name.split(".")[1] ?? "app",
    kernel: name.endsWith(".kernel"),
    matches: name === search,
  }));
  const answer = { metric: { unit: "ns" }, root: 0, functions, nodes };
  prefixes.forEach((prefix, side) => {
    answer[`${prefix}total`] = top.total[side];
    answer[`${prefix}samples`] = top.total[side];
    answer[`${prefix}matched`] = null;
    nodes[`${prefix}self`] = listed.map((node) => node.self[side]);
    nodes[`${prefix}total`] = listed.map((node) => node.total[side]);
  });
  return answer;
}
