// In the top bar, above results: the link to what is shown, and the list of keys.
import { Fragment, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../components/button";
import { Dialog } from "../components/dialog";
import { copyText } from "../hooks/clipboard";
import { useShortcut } from "../hooks/use_shortcut";
import { KEY_GROUPS } from "../logic/keys";

const OUTCOME_MS = 2000;

function CopyLink(): VNode {
  const [outcome, setOutcome] = useState<string | null>(null);
  useEffect(() => {
    if (outcome === null) return undefined;
    const timer = setTimeout(() => setOutcome(null), OUTCOME_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  const copy = async (): Promise<void> =>
    setOutcome((await copyText(location.href)) ? "Copied" : "Copy it from the address bar");
  return (
    <Button
      look="quiet"
      icon="link"
      label={outcome ?? "Copy link"}
      title="The link opens this view with its filters"
      onClick={copy}
    />
  );
}

function KeyList({ onClose }: { onClose: () => void }): VNode {
  return (
    <Dialog title="Keys" onClose={onClose}>
      <div class="key-groups">
        {KEY_GROUPS.map(({ title, keys }) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {keys.map(([presses, effect]) => (
                <Fragment key={presses}>
                  <dt>
                    {presses.split(" ").map((press) => (
                      <kbd key={press}>{press}</kbd>
                    ))}
                  </dt>
                  <dd>{effect}</dd>
                </Fragment>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}

export function PageTools(): VNode {
  const [showsKeys, setShowsKeys] = useState(false);
  useShortcut("?", () => setShowsKeys(true));
  return (
    <div class="page-tools">
      <CopyLink />
      <Button
        look="quiet"
        icon="keys"
        label="Keys"
        title="Press ? for this list"
        onClick={() => setShowsKeys(true)}
      />
      {showsKeys && <KeyList onClose={() => setShowsKeys(false)} />}
    </div>
  );
}
