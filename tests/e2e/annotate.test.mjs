import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { generateAarch64Run, generateHugeRun, needsCrossTools } from "./support/generated_run.mjs";
import { compile, output, perfboard, record, report } from "./support/perfboard.mjs";
import { lineOf, MS, needsKernel, needsProgram, needsX86, row } from "./support/profiles.mjs";
import { enterView, startView } from "./support/view.mjs";

const annotate = (file, name, flags = []) =>
  JSON.parse(output(["annotate", "--json", "--function", name, ...flags, file])).assembly;
const sum = (items, key) => items.reduce((total, item) => total + item[key], 0);
const hottest = ({ instructions, hot }) => instructions.find(({ index }) => index === hot[0].index);
const calleeName = ({ functions }, { callees }) => functions[callees[0]?.function]?.function;

const program = compile("loops.c");
const file = record([program], ["--range", "user", "--event", "cpu-clock"]);

/** Each instruction that objdump finds in the parts, as { address, text }. */
function objdump(path, parts, flags) {
  return parts.flatMap(({ address, size }) => {
    const range = [`--start-address=${address}`, `--stop-address=${Number(address) + size}`];
    const args = ["-d", "--no-show-raw-insn", ...flags, ...range, path];
    const listing = execFileSync("objdump", args, { encoding: "utf8", maxBuffer: 1 << 28 });
    return [...listing.matchAll(/^ *([0-9a-f]+):\t(.*)$/gm)].map(([, at, text]) => ({
      address: `0x${at}`,
      text,
    }));
  });
}

test("instructions, targets and lines are those of objdump and addr2line", {
  skip: needsX86,
}, () => {
  for (const name of ["nested", "interpret", "recurse", "main"]) {
    const assembly = annotate(file, name);
    const { instructions, parts, frames } = assembly;
    const expected = objdump(program, parts, ["-M", "intel"]);
    const addresses = instructions.map(({ address }) => address);
    const places = execFileSync("addr2line", ["-e", program, ...addresses], { encoding: "utf8" });

    assert.deepEqual(
      addresses,
      expected.map(({ address }) => address),
    );
    assert.deepEqual(
      instructions.map(({ frame }) => frames[frame].line),
      [...places.matchAll(/:(\d+)/g)].map(([, line]) => Number(line)),
    );
    instructions.forEach(({ text, target }, index) => {
      const [mnemonic, operand] = expected[index].text.split(/ +/);
      if (text.startsWith("nop")) return;
      assert.equal(text.split(" ")[0], mnemonic.replace("movabs", "mov"));
      if (target) assert.equal(target.address, `0x${operand}`);
    });
  }
  const calls = annotate(file, "main", ["--syntax", "att"]).instructions.map(({ text }) => text);
  assert.ok(
    calls.some((text) => /^call \*/.test(text)),
    calls.join("\n"),
  );
});

test("costs add up to the report's, and loops nest, with the cold part inside", {
  skip: needsX86,
}, () => {
  const assembly = annotate(file, "nested");
  const { instructions, blocks, loops, parts } = assembly;
  const { total } = row(report(file), "nested");
  const [outer, inner] = loops;

  assert.match(hottest(assembly).text, /^u?div /);
  assert.equal(sum(instructions, "self"), total);
  assert.equal(sum(blocks, "self"), total);
  assert.deepEqual([loops.length, outer.depth, inner.depth, inner.parent], [2, 1, 2, 0]);
  assert.ok(inner.self > 0.9 * total && outer.self >= inner.self);
  assert.deepEqual(
    parts.map(({ name }) => name),
    ["nested", "nested.cold"],
  );
  assert.equal(blocks.find(({ first }) => first === parts[1].first).loop, 0);
  assert.equal(instructions.findLast(({ flow }) => flow === "call").target.name, "complain");
});

test("the cases of a switch are in the loop around it", { skip: needsX86 }, () => {
  const { loops, instructions } = annotate(file, "interpret");
  assert.ok(instructions.some(({ flow, target }) => flow === "jump" && !target));
  assert.ok(loops[0].self >= 0.95 * sum(instructions, "self"));
});

test("a caller without samples of its own opens, and its calls bear the cost once", () => {
  const main = annotate(file, "main");
  const calls = main.instructions.filter(({ flow }) => flow === "call");
  assert.deepEqual(
    calls.map((call) => [call.target?.name, calleeName(main, call), call.self, call.total]),
    [["nested"], [undefined, "interpret"], ["recurse"]].map(([target, callee = target]) => [
      target,
      callee,
      0,
      row(report(file), callee).total,
    ]),
  );
  const recurse = annotate(file, "recurse");
  assert.equal(hottest(recurse).total, recurse.function.total);
  assert.equal(hottest(recurse).callees[0].total, recurse.function.total);
});

test("an inlined function is shown in its hosts, and the selection filters samples", async () => {
  const view = await startView([file]);
  try {
    const client = await enterView(view.link);
    const id = (name) => row(report(file), name).function_id;
    const path = `runs/1/assembly?function=${id("scramble")}`;
    const first = await client.get(path);
    const second = await client.get(`${path}&host=${id("flat")}`);

    assert.deepEqual(
      first.hosts.map((host) => host.function),
      ["nested", "flat"],
    );
    assert.equal(sum(first.hosts, "self"), first.function.self);
    for (const [index, { instructions, frames }] of [first, second].entries()) {
      const own = instructions.filter((instruction) => instruction.own);
      assert.equal(sum(own, "self"), first.hosts[index].self);
      assert.ok(own.length < instructions.length);
      assert.ok(own.every(({ frame }) => frames[frame].line === lineOf("loops.c", "slow line")));
    }
    assert.equal((await client.get(`${path}&drop=${id("nested")}`)).host, id("flat"));
    assert.deepEqual((await client.get(`${path}&fold_inlined=true`)).hot, first.hot);
    for (const [status, field, value] of [
      [404, "host", id("main")],
      [400, "syntax", "arm"],
      [400, "address", "-1"],
      [400, "limit", 1e6],
    ]) {
      assert.equal((await client.expect(status, "GET", `${path}&${field}=${value}`)).field, field);
    }
    await client.expect(404, "GET", "runs/1/assembly?function=999999");
  } finally {
    await view.stop();
  }
});

test("a stripped program that is gone still opens, corrected for skid", () => {
  const stripped = compile("loops.c", ["-O2", "-s"]);
  const run = record([stripped], ["--range", "user", "--event", "cpu-clock"]);
  rmSync(stripped);
  const { assembly } = JSON.parse(output(["annotate", "--json", run]));
  assert.match(assembly.function.function, /^loops\+0x/);
  assert.match(hottest(assembly).text, /^u?div /);
  assert.match(output(["annotate", run]), /ms +\d+% +0x\w+ \|\| +u?div /);
});

test("kernel time goes to the system call, and kernel code says why it is absent", {
  skip: needsKernel,
}, () => {
  const run = record(["dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=6000"]);
  const { rows } = report(run);
  const kernel = annotate(run, `#${rows.find((each) => each.module === "[kernel]").function_id}`);
  const [caller] = rows
    .filter((each) => each.module.startsWith("libc") && /read/.test(each.function))
    .sort((a, b) => b.total - a.total);
  assert.deepEqual([kernel.instructions, kernel.problems[0].kind], [[], "kernel-code"]);
  assert.match(hottest(annotate(run, `#${caller.function_id}`)).text, /^(syscall|call |svc |bl )/);
});

test("the text shows hot lines and instructions, and a wrong name is refused", () => {
  const text = output(["annotate", "--asm", "--function", " SCRAM ", file]);
  assert.match(text, /ms +\d+% +9 +return value \* 2654435761U/);
  assert.match(text, /\* marks the copy in nested/);
  assert.match(text, /ms +\d+% \* +0x\w+ \|\| +u?div .* loops\.c:9/);
  assert.doesNotMatch(output(["annotate", file]), /Assembly|int main/);
  assert.match(output(["annotate", "--whole", file]), /int main/);

  const missing = perfboard(["annotate", "--function", "nothing", file]);
  assert.equal(missing.status, 1);
  assert.match(missing.stderr, /No sampled function has "nothing"/);
  assert.equal(perfboard(["annotate", "--syntax", "arm", file]).status, 2);
});

test("AArch64 code reads as llvm-objdump reads it", { skip: needsCrossTools }, () => {
  const { file: run, functions, division } = generateAarch64Run();
  for (const { name, lines } of functions) {
    const { instructions, arch } = annotate(run, name);
    assert.equal(arch, "aarch64");
    assert.deepEqual(
      instructions.map(({ address, target }) => [Number(address), target?.address]),
      lines.map(({ address, text }) => [address, text.match(/^[bct].*(0x\w+) </)?.[1]]),
    );
    instructions.forEach(({ text }, index) => {
      const [mnemonic] = lines[index].text.split("\t");
      assert.ok(text.startsWith(mnemonic), `${text} is not ${lines[index].text}`);
    });
  }
  const nested = annotate(run, "nested");
  assert.deepEqual(
    [Number(nested.hot[0].address), nested.hot[0].self],
    [division.address, 90 * MS],
  );
  assert.equal(nested.loops.findLast(({ self }) => self > 0).depth, 2);
  assert.ok(annotate(run, "main").instructions.some(({ target }) => target?.name === "nested"));
});

test("a function of 1 MB comes in parts, around its hottest instruction", {
  skip: needsProgram("sqlite3"),
}, () => {
  const { instructions, instruction_count, hot } = annotate(generateHugeRun(), "huge");
  assert.equal(instruction_count, 1 << 19);
  assert.deepEqual(
    hot.map(({ address }) => address),
    ["0x180000", "0x1ffffc"],
  );
  assert.equal(instructions[instructions.length / 2].address, "0x180000");
  assert.ok(instructions.length <= 50_000);
});
