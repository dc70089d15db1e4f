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
    title: "A comparison",
    keys: [
      ["w", "Swap the runs"],
      ["n p", "In the source, go to a smaller or larger change in cost"],
      ["j k", "In the source, go to the next or the previous edit"],
    ],
  },
  {
    title: "Timeline",
    keys: [
      ["← →", "Start a range, or move it or its handle"],
      ["Shift+← Shift+→", "Move the range's end"],
      ["↑ ↓", "Go to another thread"],
      ["Enter", "Choose that thread alone"],
      ["Space", "Add it to the choice, or take it out"],
      ["+ - 0", "Zoom to the range, out, or to the whole run"],
      ["Esc", "Clear the range, then the threads"],
    ],
  },
  {
    title: "Tables and call trees",
    keys: [
      ["↑ ↓", "Move; also PgUp, PgDn, Home and End"],
      ["→ ←", "Open a row, or close it"],
      ["Enter", "Show the function's source"],
    ],
  },
];
