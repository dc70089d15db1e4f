import { useEffect, useRef, useState } from "preact/hooks";
import { asApiError } from "../../api/client";
import type { Problem, Run } from "../../api/types";
import { useLogin } from "../../hooks/contexts";
import { formatBytes } from "../../logic/format";
import { type ParamChanges, withQuery } from "../../logic/route";

export interface Item {
  file: File;
  /** How much has been sent, while it is under way. */
  share?: number;
  run?: Run;
  problem?: Problem;
}

interface Uploads {
  items: Item[];
  isBusy: boolean;
  /** A refusal of the series or the labels, which holds for every file. */
  problem: Problem | undefined;
  /** Sends, one by one, those that are not on the server yet. Resolves to the runs that it made. */
  send: (fields: ParamChanges, limitBytes: number) => Promise<Run[]>;
}

/** A browser that is refused in mid-upload reports only a broken connection, so this is asked first. */
async function obstacleOf(file: File, limitBytes: number): Promise<Problem | undefined> {
  if (file.size > limitBytes) {
    return {
      kind: "too-large",
      message: `It is larger than the server's limit of ${formatBytes(limitBytes)}`,
      remedy: "Record a shorter run, or ask an admin to raise `--max-upload`.",
    };
  }
  const unreadable = {
    kind: "invalid",
    message: "It cannot be read",
    remedy: "Choose it again. It may be a folder, or have changed since.",
  };
  const start = file.size > 0 ? file.slice(0, 1) : file;
  return start.arrayBuffer().then(
    () => undefined,
    () => unreadable,
  );
}

/** What becomes of each file. Whatever is under way is cancelled when the component goes. */
export function useUploads(files: File[]): Uploads {
  const { api } = useLogin();
  const [states, setStates] = useState(new Map<File, Item>());
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();
  const [controller] = useState(() => new AbortController());
  const isSending = useRef(false);
  const items = files.map((file) => states.get(file) ?? { file });
  const note = (item: Item): void => setStates((old) => new Map(old).set(item.file, item));
  useEffect(() => () => controller.abort(), []);

  const sendOne = async (file: File, fields: ParamChanges, limitBytes: number): Promise<Item> => {
    const obstacle = await obstacleOf(file, limitBytes);
    if (obstacle) return { file, problem: obstacle };
    note({ file, share: 0 });
    const upload = { file, onProgress: (share: number) => note({ file, share }) };
    const path = withQuery("runs", { ...fields, file: file.name });
    return api<Run>(path, { upload, signal: controller.signal }).then(
      (run) => ({ file, run }),
      (error) => ({ file, problem: asApiError(error).problem }),
    );
  };

  const send: Uploads["send"] = async (fields, limitBytes) => {
    const runs: Run[] = [];
    if (isSending.current) return runs;
    isSending.current = true;
    setBusy(true);
    setProblem(undefined);
    for (const { file } of items.filter(({ run }) => !run)) {
      const item = await sendOne(file, fields, limitBytes);
      const isAboutFields = Object.hasOwn(fields, item.problem?.field ?? "");
      note(isAboutFields ? { file } : item);
      if (item.run) runs.push(item.run);
      if (isAboutFields) setProblem(item.problem);
      if (isAboutFields || controller.signal.aborted) break;
    }
    isSending.current = false;
    setBusy(false);
    return runs;
  };
  return { items, isBusy, problem, send };
}
