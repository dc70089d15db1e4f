import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { navigate } from "../hooks/use_route";
import { useShortcut } from "../hooks/use_shortcut";
import { amend, type Route } from "../logic/route";
import { Icon } from "./icon";

const TYPING_PAUSE_MS = 150;

interface Props {
  label: string;
  text: string;
  onChange: (text: string) => void;
  /** Called when Enter or the down arrow asks to go on to the results. */
  onLeave?: () => void;
}

export function SearchInput({ label, text, onChange, onLeave }: Props): VNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut("/", () => input.current?.focus());

  const onKeyDown = (event: KeyboardEvent): void => {
    if (!onLeave || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
    event.preventDefault();
    onLeave();
  };

  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {!text && <kbd>/</kbd>}
    </div>
  );
}

type BoxProps = Pick<Props, "label" | "onLeave"> & { route: Route };

/** Edits the URL's `search`. One search is one step for Back, however it was typed. */
export function SearchBox({ label, route, onLeave }: BoxProps): VNode {
  const applied = route.params.search ?? "";
  const [text, setText] = useState(applied);
  const sent = useRef(applied);

  // The echo of our own change must not undo what has been typed since.
  useLayoutEffect(() => {
    if (applied !== sent.current) setText(applied);
    sent.current = applied;
  }, [applied]);

  useEffect(() => {
    if (text === applied) return undefined;
    const timer = setTimeout(() => {
      sent.current = text;
      navigate(amend(route, { search: text, page: null }), { replace: Boolean(applied && text) });
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [text, route]);

  return <SearchInput label={label} text={text} onChange={setText} onLeave={onLeave} />;
}
