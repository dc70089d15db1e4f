// What the `?` overlay lists. Keys that do the same are separated by spaces.

export interface KeyGroup {
  title: string;
  keys: [presses: string, effect: string][];
}

export const KEY_GROUPS: KeyGroup[] = [
  {
    title: "Every view of a run",
    keys: [
      ["/", "Search"],
      ["i", "Fold inlined functions, or unfold them"],
      ["r", "Collapse direct recursion, all, or none"],
      ["x", "Clear the filters"],
      ["l", "Show or hide the timeline"],
      ["?", "This list"],
    ],
  },
  {
    title: "The selected function",
    keys: [
      ["s g t", "Show its source, flame graph or call tree"],
      ["f", "Focus on it"],
      ["h", "Hide it"],
      ["d", "Drop its samples"],
      ["m", "Open its menu"],
    ],
  },
  {
    title: "Timeline",
    keys: [
      ["← →", "Start a range, or move it or its handle"],
      ["Shift", "With those, move the range's end"],
      ["↑ ↓", "Go to another thread"],
      ["Enter", "Choose that thread alone"],
      ["Space", "Add it to the choice, or take it out"],
      ["+ - 0", "Zoom to the range, out, or all the way"],
      ["Ctrl", "With the wheel, zoom; Shift pans"],
      ["Esc", "Clear the range, then the threads"],
    ],
  },
  {
    title: "Tables and call trees",
    keys: [
      ["↑ ↓", "Move; also PgUp, PgDn, Home and End"],
      ["→ ←", "Open a row, or close it"],
      ["Enter", "Show the function's source"],
      ["c", "Copy its name; also in a flame graph"],
      ["*", "In a call tree, open all below the row"],
      [">", "In a call tree, follow the heaviest path"],
      ["n p", "In a call tree, the next or previous match"],
    ],
  },
  {
    title: "Waits",
    keys: [
      ["Enter", "Filter by the row, or show a call site's source"],
      ["→ ←", "List a row's call sites, or hide them"],
      ["s", "Show the source of its heaviest call site"],
    ],
  },
  {
    title: "Flame graphs",
    keys: [
      ["↑ ↓ ← →", "Go to a caller, a callee or a neighbour"],
      ["Enter", "Zoom in"],
      ["Backspace", "Zoom out by one frame"],
      ["Esc", "Zoom out all the way"],
      ["Space", "Select the function"],
      ["n p", "Go to the next or previous match"],
    ],
  },
  {
    title: "Source and assembly",
    keys: [
      ["n p", "Go to the next cheaper or costlier line"],
      ["N P", "The same, for instructions"],
      ["↑ ↓", "Move by one instruction"],
      ["Enter", "Follow a jump or a call"],
    ],
  },
  {
    title: "Comparisons",
    keys: [
      ["w", "Swap the runs"],
      ["i", "Fold inlined functions, or unfold them"],
      ["n p", "In the source, the next change in cost"],
      ["j k", "In the source, the next or previous edit"],
    ],
  },
];
