import assert from "node:assert/strict";
import { test } from "node:test";
import { load } from "./support/load.mjs";

const format = await load("format");
const { listedName, placeName, shorten, splitName } = await load("names");
const { plainOutput } = await load("output");

test("times have three digits, and move up a unit where they would round to 1000", () => {
  const times = [0, 999, 1500, 999_400, 999_600, 4.012e9, 59.96e9, 3723e9];
  assert.deepEqual(times.map(format.formatTime), [
    "0 s",
    "999 ns",
    "1.50 µs",
    "999 µs",
    "1.00 ms",
    "4.01 s",
    "60.0 s",
    "3,723 s",
  ]);
});

test("a value follows its unit", () => {
  assert.equal(format.formatValue(2e6, "ns"), "2.00 ms");
  assert.equal(format.formatValue(2 ** 30, "bytes"), "1.00 GiB");
  assert.equal(format.formatValue(12_345_678_901, "count"), "12.3 G");
  assert.equal(format.formatValue(17, null), "17");
});

test("what is not known is never shown as zero", () => {
  for (const name of ["formatTime", "formatBytes", "formatCount", "formatShare", "formatValue"]) {
    assert.equal(format[name](null), format.UNKNOWN, name);
  }
  assert.equal(format.formatShare(0 / 0), format.UNKNOWN);
});

test("a part is rounded neither to nothing nor to the whole", () => {
  const shares = [0, 0.0001, 0.1234, 0.9999, 1];
  assert.deepEqual(shares.map(format.formatShare), ["0%", "<0.1%", "12.3%", ">99.9%", "100%"]);
});

test("differences carry their sign", () => {
  assert.equal(format.formatDifference(-1.5e9, "ns"), "−1.50 s");
  assert.equal(format.formatDifference(2e6, "ns"), "+2.00 ms");
  assert.equal(format.formatDifference(0, "ns"), "0 s");
  assert.equal(format.formatChange(-0.25), "−25.0%");
  assert.equal(format.formatChange(3), "+300%");
});

test("the stopwatch shows hours only when it needs them", () => {
  assert.deepEqual([7.9, 750, 3723].map(format.formatClock), ["0:07", "12:30", "1:02:03"]);
});

test("a long name keeps its last part, and loses nothing", () => {
  assert.deepEqual(splitName("main"), ["main", "", ""]);
  assert.equal(splitName("std::vector<std::pair<int, long>>::push_back")[1], "::push_back");
  assert.deepEqual(splitName("std::swap<char, std::allocator<char> >"), [
    "std",
    "::swap",
    "<char, std::allocator<char> >",
  ]);
  assert.equal(splitName("a_function_template<std::string>")[1], "a_function_template");
  assert.equal(splitName("/usr/include/c++/12/bits/stl_algo.h")[1], "/stl_algo.h");
  for (const name of ["x".repeat(1000), "𝒇".repeat(40), `a${"𝒇".repeat(40)}b`]) {
    const parts = splitName(name);
    assert.equal(parts.join(""), name);
    assert.doesNotMatch(parts.join("|"), /\p{Surrogate}/u);
  }
});

test("names are shortened in the middle, and keep their last part", () => {
  assert.equal(shorten("short", 5), "short");
  assert.equal(shorten("abcdefghij", 7), "abc…hij");
  assert.equal(shorten("abcdefghij", 2), "");
  assert.equal(shorten("a_very_long_namespace::push_back", 18), "a_very…::push_back");
  assert.equal(shorten("😀".repeat(8), 7), "😀…😀");
});

test("template arguments go first, and operators are not taken for them", () => {
  const many = `<${"pair<a, b>, ".repeat(90)}decltype(x->y) >`;
  assert.equal(shorten(`std::vector${many}::insert${many}`, 40), "std::vector<…>::insert<…>");
  assert.equal(shorten(`stream${many}::operator<<`, 40), "stream<…>::operator<<");
  assert.equal(shorten(`box${many}::operator->`, 40), "box<…>::operator->");
  assert.equal(shorten(`<Vec${many} as Drop>::drop`, 40), "<Vec<…> as Drop>::drop");
  assert.equal(shorten(`pipeline::merge${many}`, 9), "p…::merge");
  assert.equal(shorten("vector<int>::size", 17), "vector<int>::size");
  assert.equal(shorten("a<bcdefghij", 7), "a<b…hij");
});

test("inner template arguments go before outer ones, which tell instances apart", () => {
  const map = `map<${"pair<a, b>, ".repeat(90)}c>`;
  assert.equal(listedName(`ns::merge<${map}, 2, ${map} >`), "ns::merge<map<…>, 2, map<…> >");
  assert.equal(listedName("vector<pair<a, b> >::size"), "vector<pair<a, b> >::size");
});

test("a place is named as far as it is known", () => {
  assert.equal(placeName("/src/a.c", 12), "a.c:12");
  assert.equal(placeName("a.c", null), "a.c");
  assert.equal(placeName(null, null), "");
});

test("output loses its colour codes and keeps its text", () => {
  assert.equal(plainOutput("\x1b[1;31merror\x1b[0m [1m\r\n10%\r20%"), "error [1m\n10%\n20%");
});
