import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const { intervalPlaces, relativeChange, rowQuery, swapHref, wordingOf } = await load("differences");
const { changedWords, markSpans } = await load("word_diff");
const aligned = await load("aligned_source");
const { parseRoute } = await load("route");

test("values keep their meaning on every scale", () => {
  assert.equal(wordingOf("ns", "execution").difference(-1.5e9), "−1.50 s");
  assert.equal(wordingOf("ns", "execution").difference(0), "0 s");
  assert.equal(wordingOf("ns", "share").value(0.25), "25.0%");
  assert.equal(wordingOf("ns", "share").difference(0.031), "+3.1 pt");
  assert.equal(wordingOf("ns", "work").margin(0.00412), "± 0.0041 ns");
  assert.equal(wordingOf("count", "work").difference(-0.002), "−0.002");
  assert.deepEqual([relativeChange(1, 4), relativeChange(135, 1)], ["+25.0%", "×136"]);
});

test("an interval is drawn around zero, and never past the axis", () => {
  const [low, middle, high] = intervalPlaces(0.1, 0.2);
  assert.ok(low > 0 && low < 0.5 && middle > 0.5 && high > middle && high < 1);
  assert.deepEqual(intervalPlaces(0, 0), [0.5, 0.5, 0.5]);
});

test("a swap takes each work count along with its run", () => {
  const route = parseRoute(
    "#/compare/source?baseline=1&candidate=2&baseline_work=9&function=4&row=7",
  );
  const swapped = parseRoute(swapHref(route));
  assert.deepEqual(swapped.params, {
    baseline: "2",
    candidate: "1",
    candidate_work: "9",
    swapped: "4",
  });
  assert.equal(parseRoute(swapHref(swapped)).params.function, "4");
});

test("the table asks for totals by their own names", () => {
  assert.equal(rowQuery({}, "total").sort, "-total_change");
  assert.deepEqual(rowQuery({ sort: "baseline", only: "significant", search: " a " }, "total"), {
    sort: "baseline_total",
    only: "total-significant",
    search: "a",
  });
});

test("only the words that changed are marked", () => {
  const marked = (before, after) =>
    changedWords(before, after).map((ranges, side) =>
      ranges.map(([start, end]) => [before, after][side].slice(start, end)),
    );
  assert.deepEqual(marked("\tsum += a[i][j];", "  sum+=a[j][j] * größe;"), [
    ["i"],
    ["j", "* größe"],
  ]);
  assert.deepEqual(marked("", "😀 x"), [[], ["😀 x"]]);

  const spans = markSpans(
    [
      { text: '"a b"', kind: "string" },
      { text: ";", kind: "" },
    ],
    [[3, 6]],
  );
  assert.deepEqual(spans, [
    { text: '"a ', kind: "string", isChanged: false },
    { text: 'b"', kind: "string", isChanged: true },
    { text: ";", kind: "", isChanged: true },
  ]);
});

const block = (kind, row, count, baseline_line, candidate_line) => ({
  kind,
  row,
  count,
  baseline_line,
  candidate_line,
});
const line = (row, baseline, candidate) => ({ row, baseline, candidate, noise: 5 });
const own = {
  baseline: { text: "" },
  aligned_by: "text",
  blocks: [
    block("same", 0, 2, 1, 1),
    block("added", 2, 2, null, 3),
    block("edited", 4, 1, 3, 5),
    block("spaced", 5, 3, 4, 6),
    block("removed", 8, 1, 7, null),
  ],
  lines: [line(1, 90, 94), line(4, 50, 10)],
};
const header = { blocks: [block("unknown", 0, 4e9, 1, 1)], lines: [line(3e9, 0, 70)] };

test("rows are found without listing them, and edits are visited in a ring", () => {
  assert.deepEqual(aligned.shownRows(own).at(3), {
    row: 3,
    kind: "added",
    baseline: null,
    candidate: 4,
  });
  assert.equal(aligned.shownRows(own).count, 9);
  assert.equal(aligned.shownRows(header).count, 1);
  assert.equal(aligned.shownRows(header).at(0).baseline, 3e9 + 1);

  const edits = aligned.editStarts(own);
  assert.deepEqual(edits, [2, 8]);
  assert.deepEqual([aligned.stepRow(edits, 8, 1), aligned.stepRow(edits, 2, -1)], [2, 8]);
});

test("the view opens on its own file's largest change, and goes on to the largest of all", () => {
  const files = [own, header];
  const ranked = aligned.rankChanges(files, "self");
  const place = aligned.chooseRow(files, ranked, { file: 7, row: 1 });
  assert.deepEqual(place, { file: 0, row: 4 });
  assert.equal(aligned.stepChange(ranked, place, 1, true).file, 1);
  assert.equal(aligned.stepChange(ranked, place, 1, false).row, 1);
});

test("a line's change must pass its own noise and the run's", () => {
  assert.equal(aligned.isLineNoise(line(0, 90, 94), "self", 0), true);
  assert.equal(aligned.isLineNoise(line(0, 90, 100), "self", 0), false);
  assert.equal(aligned.isLineNoise(line(0, 90, 100), "self", 0.2), true);
});
