import { useTranslations } from "next-intl";
import { useEffect, useEffectEvent, useState } from "react";
import * as z from "zod/mini";
import { formatBytes } from "@/app/_ui/format";
import { LARGEST_FILE } from "@/lib/features/workspace/limits";
import type { FileRef } from "@/lib/platform/files/types";
import { Attached } from "./draft";

const MOST_FILES = 20;

const Refused = z.object({ error: z.object({ message: z.string() }) });

type Upload = { name: string; id: number; cancel(): void };

type Uploads = {
  uploading: Upload[];
  problems: string[];
  /** Files are being dragged over the window. */
  dragging: boolean;
  attach(files: File[]): void;
  forgetProblems(): void;
};

/** Uploads files as they are chosen or dropped, so that sending never waits long. */
export function useUploads(agentId: string, attached: number, onUploaded: (file: FileRef) => void): Uploads {
  const t = useTranslations();
  const [uploading, setUploading] = useState<Upload[]>([]);
  const [problems, setProblems] = useState<string[]>([]);
  const [dragging, setDragging] = useState(false);

  async function upload(file: File): Promise<void> {
    const { name } = file;
    const stop = new AbortController();
    const mine = { name, id: Math.random(), cancel: () => stop.abort() };
    setUploading((before) => [...before, mine]);
    const url = `/api/v1/agents/${encodeURIComponent(agentId)}/files?${new URLSearchParams({ name })}`;
    const body: unknown = await fetch(url, { method: "POST", body: file, signal: stop.signal })
      .then((response) => response.json())
      .catch(() => null);
    setUploading((before) => before.filter((each) => each !== mine));
    if (stop.signal.aborted) return;
    const stored = Attached.safeParse(body);
    if (stored.success) return onUploaded(stored.data);
    const reason = Refused.safeParse(body).data?.error.message ?? t("common.unreachable");
    setProblems((before) => [...before, t("chat.composer.uploadFailed", { name, reason })]);
  }

  function attach(files: File[]): void {
    const limit = formatBytes(LARGEST_FILE);
    const fitting = files.filter(({ size }) => size <= LARGEST_FILE);
    const room = Math.max(0, MOST_FILES - attached - uploading.length);
    setProblems([
      ...files
        .filter((file) => !fitting.includes(file))
        .map(({ name }) => t("chat.composer.tooLarge", { name, limit })),
      ...(fitting.length > room ? [t("chat.composer.tooMany", { limit: MOST_FILES })] : []),
    ]);
    for (const file of fitting.slice(0, room)) void upload(file);
  }

  const dragged = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    setDragging(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
    if (event.type === "drop") attach([...event.dataTransfer.files]);
  });

  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, (event) => dragged(event), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);

  return { uploading, problems, dragging, attach, forgetProblems: () => setProblems([]) };
}
