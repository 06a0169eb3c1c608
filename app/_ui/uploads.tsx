import { LoaderCircle, Paperclip } from "lucide-react";
import { useTranslations } from "next-intl";
import { type ReactNode, type RefObject, useEffect, useEffectEvent, useState } from "react";
import * as z from "zod/mini";
import { LARGEST_FILE } from "@/lib/features/workspace/limits";
import { type Send, sendFile } from "@/lib/features/workspace/send-file";
import type { FileRef } from "@/lib/platform/files/types";
import { FileChip } from "./file-chip";
import { formatBytes, nameOf } from "./format";

const MOST_FILES = 20;

export const Attached = z.object({ path: z.string(), size: z.number() });

/** The request that cancels an upload must outlive the signal. */
function sendUntil(signal: AbortSignal): Send {
  return (method, path, body) =>
    fetch(`/api/v1${path}`, {
      method,
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal: method === "DELETE" ? null : signal,
    });
}

type Upload = { name: string; id: number; cancel(): void };

export type Uploads = {
  uploading: Upload[];
  problems: string[];
  /** `folders` names those that were dropped, which a browser cannot send. */
  attach(files: File[], folders?: string[]): void;
  forgetProblems(): void;
};

/** Uploads files as they are given, so that sending never waits long. */
export function useUploads(agentId: string, attached: number, onUploaded: (file: FileRef) => void): Uploads {
  const t = useTranslations();
  const [uploading, setUploading] = useState<Upload[]>([]);
  const [problems, setProblems] = useState<string[]>([]);

  async function upload(file: File): Promise<void> {
    const { name } = file;
    const stop = new AbortController();
    const mine = { name, id: Math.random(), cancel: () => stop.abort() };
    setUploading((before) => [...before, mine]);
    const sent = await sendFile(sendUntil(stop.signal), agentId, name, file, stop.signal);
    setUploading((before) => before.filter((each) => each !== mine));
    if (stop.signal.aborted) return;
    if ("file" in sent) return onUploaded(sent.file);
    const reason = sent.refused ?? t("common.unreachable");
    setProblems((before) => [...before, t("chat.composer.uploadFailed", { name, reason })]);
  }

  function attach(files: File[], folders: string[] = []): void {
    const limit = formatBytes(LARGEST_FILE);
    const fitting = files.filter(({ size }) => size <= LARGEST_FILE);
    const room = Math.max(0, MOST_FILES - attached - uploading.length);
    setProblems([
      ...folders.map((name) => t("workbench.folder", { name })),
      ...files
        .filter((file) => !fitting.includes(file))
        .map(({ name }) => t("chat.composer.tooLarge", { name, limit })),
      ...(fitting.length > room ? [t("chat.composer.tooMany", { limit: MOST_FILES })] : []),
    ]);
    for (const file of fitting.slice(0, room)) void upload(file);
  }

  return { uploading, problems, attach, forgetProblems: () => setProblems([]) };
}

type ChipsProps = { files: FileRef[]; uploads: Uploads; onChange(files: FileRef[]): void; className: string };

/** The files that are attached or on their way, each with a way to take it off. */
export function UploadChips({ files, uploads, onChange, className }: ChipsProps): ReactNode {
  const t = useTranslations("chat.composer");
  if (files.length + uploads.uploading.length === 0) return null;
  return (
    <div className={className}>
      {files.map((file) => (
        <FileChip
          key={file.path}
          name={nameOf(file)}
          size={file.size}
          onRemove={() => onChange(files.filter((other) => other !== file))}
        />
      ))}
      {uploads.uploading.map(({ id, name, cancel }) => (
        <span key={id} className="flex min-w-0 items-center gap-2">
          <FileChip name={name} onRemove={cancel} />
          <LoaderCircle
            role="img"
            aria-label={t("uploading", { name })}
            className="size-4 text-muted motion-safe:animate-spin"
          />
        </span>
      ))}
    </div>
  );
}

/**
 * Takes files from an unseen input, which a button clicks, and from a drop or a paste anywhere on the window.
 * What lands in a dialog is for that dialog's input alone.
 */
export function UploadInput({
  uploads,
  ref,
}: {
  uploads: Uploads;
  ref: RefObject<HTMLInputElement | null>;
}): ReactNode {
  const t = useTranslations("chat.composer");
  const [dragging, setDragging] = useState(false);

  const isMine = (target: EventTarget | null): boolean =>
    (target instanceof Element ? target.closest("dialog") : null) === ref.current?.closest("dialog");

  const dragged = useEffectEvent((event: DragEvent) => {
    const { dataTransfer, type, target, relatedTarget } = event;
    if (!dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(isMine(target) && (type === "dragover" || (type === "dragleave" && relatedTarget !== null)));
    if (type !== "drop" || !isMine(target)) return;
    const entries = [...dataTransfer.items].map((item) => item.webkitGetAsEntry());
    const folders = entries.flatMap((entry) => (entry?.isDirectory ? entry.name : []));
    const files = [...dataTransfer.files].filter(({ name }) => !folders.includes(name));
    uploads.attach(files, folders);
  });

  const pasted = useEffectEvent((event: ClipboardEvent) => {
    if (!event.clipboardData?.files.length || !isMine(event.target)) return;
    const { files, types } = event.clipboardData;
    // Office programs copy a picture of the text along with the text.
    if (types.includes("text/html") && types.includes("text/plain")) return;
    event.preventDefault();
    uploads.attach([...files]);
  });

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, (event) => dragged(event), { signal });
    }
    window.addEventListener("paste", (event) => pasted(event), { signal });
    return () => listening.abort();
  }, []);

  return (
    <>
      <input
        ref={ref}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          uploads.attach([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      {dragging && (
        <div className="pointer-events-none fixed inset-0 z-20 animate-appear bg-canvas/90 p-4 md:not-in-[dialog]:start-60">
          <p className="flex h-full items-center justify-center gap-2 rounded-3xl border-2 border-dashed border-accent font-medium text-accent">
            <Paperclip className="size-5" />
            {t("drop")}
          </p>
        </div>
      )}
    </>
  );
}
