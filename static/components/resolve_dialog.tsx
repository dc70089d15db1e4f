// Sends debug files and source for a run that has ended.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ApiError } from "../api/client";
import type { Run } from "../api/types";
import type { UploadOptions } from "../api/uploads";
import { useLogin } from "../hooks/contexts";
import { useResource } from "../hooks/use_resource";
import { formatBytes, plural } from "../logic/format";
import { runHref, withQuery } from "../logic/route";
import { packTar } from "../logic/tar";
import { FormDialog } from "./form_dialog";

const UNWANTED = /(^|\/)(\.git|node_modules)\//;

function refusal(message: string, remedy: string): ApiError {
  return new ApiError(400, { kind: "invalid", message, remedy });
}

/** One file goes as it is, since it may be an archive itself. */
function bundle(files: File[]): [name: string | null, content: Blob] {
  const [first] = files;
  if (first && files.length === 1) return [first.name, first];
  return [null, packTar(files.map((file) => [file.webkitRelativePath || file.name, file]))];
}

export function ResolveDialog({ run, onClose }: { run: Run; onClose: () => void }): VNode {
  const { api } = useLogin();
  const limit = useResource<UploadOptions>("upload-options").data?.limit_bytes;
  const [files, setFiles] = useState<File[]>([]);
  const [share, setShare] = useState<number>();

  const add = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const added = [...(input.files ?? [])].filter(
      (file) => !UNWANTED.test(file.webkitRelativePath),
    );
    setFiles([...files, ...added]);
    input.value = "";
  };
  const submit = async (): Promise<void> => {
    const [name, file] = bundle(files);
    if (files.length === 0) throw refusal("No file is chosen", "Choose files or a folder.");
    if (limit && file.size > limit)
      throw refusal(`That is more than the limit of ${formatBytes(limit)}`, "Send it in parts.");
    const upload = { file, onProgress: setShare };
    await api(withQuery(`runs/${run.id}/resolve`, { file: name }), { upload }).finally(() =>
      setShare(undefined),
    );
    // Its functions have new ids, which the page and its filters do not know.
    location.hash = runHref(run.id);
    location.reload();
  };
  const size = files.reduce((sum, file) => sum + file.size, 0);
  return (
    <FormDialog title="Add symbols or source" action="Add" onSubmit={submit} onClose={onClose}>
      {() => (
        <>
          <p>
            Give unstripped binaries, debug files and source files, or one tar or zip archive of
            them. Symbols are matched by build id, and only what the run needs is kept. Everyone
            here can then read that source.
          </p>
          <div class="resolve-choices">
            <label class="drop-zone">
              <input type="file" multiple class="for-readers" onChange={add} />
              <span class="link-button">Choose files</span>
            </label>
            <label class="drop-zone">
              <input
                type="file"
                class="for-readers"
                onChange={add}
                {...{ webkitdirectory: true }}
              />
              <span class="link-button">Choose a folder</span>
            </label>
          </div>
          <p class="muted" aria-live="polite">
            {files.length > 0 && `${plural(files.length, "file")}, ${formatBytes(size)}`}
          </p>
          {share !== undefined && (
            <progress
              key={share === 1}
              aria-label="Progress"
              value={share === 1 ? undefined : share}
            />
          )}
        </>
      )}
    </FormDialog>
  );
}
