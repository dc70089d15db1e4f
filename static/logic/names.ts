const WHOLE_BELOW = 24;
const SHORTEST_TAIL = 10;
const LONGEST_TAIL = 22;

/** True of the last part of a template's argument, which would pass for the function's name. */
function closesEarlierBracket(part: string): boolean {
  return !part.includes("operator") && part.split(">").length > part.split("<").length;
}

/**
 * Splits a name into a head that may be cut short and a tail that stays in sight. The tail is the
 * last part of a C++ name or a path where that fits, since it tells similar names apart.
 */
export function splitName(name: string): [head: string, tail: string] {
  if (name.length < WHOLE_BELOW) return [name, ""];

  const end = Array.from(name.slice(-2 * LONGEST_TAIL)).slice(-LONGEST_TAIL);
  const window = end.join("");
  const lastPart = Math.max(window.lastIndexOf("::"), window.lastIndexOf("/"));
  const isOwnPart = lastPart >= 0 && !closesEarlierBracket(window.slice(lastPart));
  const tail = isOwnPart ? window.slice(lastPart) : end.slice(-SHORTEST_TAIL).join("");
  return [name.slice(0, -tail.length), tail];
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** `file.c:12`, as far as it is known. */
export function placeName(file: string | null, line: number | null): string {
  if (!file) return "";
  return line ? `${baseName(file)}:${line}` : baseName(file);
}

/** For where CSS cannot shorten a name, as in a `<select>`. */
export function shorten(name: string, length: number): string {
  const [head, tail] = splitName(name);
  if (name.length <= length) return name;
  return `${Array.from(head)
    .slice(0, length - tail.length - 1)
    .join("")}…${tail}`;
}
