import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button } from "../../components/button";
import { UploadDialog } from "./upload_dialog";

/** Whether files are being dragged over the window. Those that are dropped go to `onDrop`. */
function useFileDrop(onDrop: (files: File[]) => void): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    // Entering an element comes before leaving the one before, so the count tells of the window.
    let depth = 0;
    const steps = { dragenter: 1, dragover: 0, dragleave: -1, drop: Number.NEGATIVE_INFINITY };
    for (const [type, step] of Object.entries(steps)) {
      const listener = (event: Event): void => {
        const { dataTransfer } = event as DragEvent;
        if (!dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        depth = Math.max(0, depth + step);
        setDragging(depth > 0);
        if (type === "drop") onDrop([...dataTransfer.files]);
      };
      window.addEventListener(type, listener, { signal: controller.signal });
    }
    return () => controller.abort();
  }, []);
  return isDragging;
}

function isSameFile(one: File, other: File): boolean {
  return (
    one.name === other.name && one.size === other.size && one.lastModified === other.lastModified
  );
}

/** Opens the upload dialog, as dropping files on any page does. */
export function UploadButton(): VNode {
  const [files, setFiles] = useState<File[] | null>(null);
  const add = (added: File[]): void =>
    setFiles((old) => [
      ...(old ?? []),
      ...added.filter((file) => !old?.some((other) => isSameFile(file, other))),
    ]);
  const isDragging = useFileDrop(add);
  return (
    <>
      <Button
        icon="upload"
        label="Upload"
        title="Upload runs, or import profiles"
        onClick={() => add([])}
      />
      {isDragging && !files && <div class="drop-veil">Drop runs or profiles to upload them</div>}
      {files && (
        <UploadDialog
          files={files}
          onAdd={add}
          onRemove={(file) => setFiles(files.filter((other) => other !== file))}
          onClose={() => setFiles(null)}
        />
      )}
    </>
  );
}
