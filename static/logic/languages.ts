// Prism's grammars. It only tokenizes here, and never touches the page.
import Prism from "prismjs/components/prism-core";
import "prismjs/components/prism-clike";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-fortran";
import "prismjs/components/prism-go";
import "prismjs/components/prism-rust";
import "prismjs/components/prism-zig";
import type { Grammar } from "prismjs";
import { baseName } from "./names";

Prism.manual = true;

export const tokenize = Prism.tokenize;

export interface Language {
  grammar: Grammar;
  hasBlockComments: boolean;
}

// The C++ library's headers have no extension.
const LANGUAGES: [name: string, fileName: RegExp, hasBlockComments: boolean][] = [
  ["c", /\.[ciy]$/, true],
  ["cpp", /\.(C|cc|cpp|cxx|c\+\+|cu|h|hh|hpp|hxx|tcc|ipp|inl|inc)$|^[^.]+$/, true],
  ["rust", /\.rs$/, true],
  ["go", /\.go$/, true],
  ["zig", /\.zig$/, false],
  ["fortran", /\.f(or|\d\d)?$/i, false],
];

export function languageOf(path: string): Language | null {
  const [name, , hasBlockComments = false] =
    LANGUAGES.find(([, fileName]) => fileName.test(baseName(path))) ?? [];
  const grammar = name && Prism.languages[name];
  return grammar ? { grammar, hasBlockComments } : null;
}
