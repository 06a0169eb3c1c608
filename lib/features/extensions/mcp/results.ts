import { createHash } from "node:crypto";
import type { Part } from "@/lib/adapters/mcp/result";
import { OUTPUTS } from "@/lib/core/runs/request";
import type { ToolCall, ToolResult } from "@/lib/core/runs/tool";
import { LARGEST_IMAGE } from "@/lib/features/workspace/limits";
import { isRefusal, isStoreFailure } from "@/lib/platform/errors";
import { inside } from "@/lib/platform/files/paths";
import { imageMimeOf, isImage, mimeOf } from "@/lib/platform/files/types";

const MOST_FILES = 10;
const EXTENSIONS = [
  "png",
  "jpg",
  "gif",
  "webp",
  "pdf",
  "docx",
  "xlsx",
  "pptx",
  "zip",
  "mp3",
  "wav",
  "ogg",
  "m4a",
  "mp4",
  "svg",
];
const TEXTUAL = /^text\/|[/+](json|xml|yaml)\b/;

/** A picture goes by its bytes: a provider refuses a whole request for one that is not what it claims. */
function extensionOf({ bytes, mime, uri }: Extract<Part, { bytes: unknown }>): string {
  const seen = imageMimeOf("", bytes);
  const named = /\.([a-z0-9]{1,5})$/i.exec(uri ?? "")?.[1]?.toLowerCase();
  const picture = EXTENSIONS.find((each) => isImage(`.${each}`) && mimeOf(`.${each}`) === seen);
  const claimed = EXTENSIONS.find((each) => mimeOf(`.${each}`) === mime) ?? named ?? "bin";
  return picture ?? (isImage(`.${claimed}`) ? "bin" : claimed);
}

function textOf(part: Part): string | null {
  if ("text" in part) return part.text;
  const text = TEXTUAL.test(part.mime) && !part.mime.startsWith("image/") ? Buffer.from(part.bytes).toString() : null;
  return text?.includes("\uFFFD") ? null : text;
}

/** Text is shown, and the rest becomes files in the run's folder. */
export async function resultOf(
  parts: Part[],
  { ctx, folder }: ToolCall,
  redact: (text: string) => string,
): Promise<ToolResult> {
  const lines: string[] = [];
  const paths: string[] = [];
  const images: string[] = [];
  for (const part of parts) {
    const text = textOf(part);
    if (text !== null || "text" in part) lines.push(text ?? "");
    else if (paths.length >= MOST_FILES) lines.push(`[A file was left out: the limit is ${MOST_FILES}.]`);
    else {
      const path = `${OUTPUTS}/${createHash("sha256").update(part.bytes).digest("hex").slice(0, 12)}.${extensionOf(part)}`;
      try {
        await ctx.files.write(inside(folder, path), part.bytes);
        paths.push(path);
        if (isImage(path) && part.bytes.length <= LARGEST_IMAGE) images.push(path);
        lines.push(`[Saved as ${path}, ${part.bytes.length} bytes]`);
      } catch (error) {
        // The call has worked, whatever becomes of its file.
        if (!isRefusal(error) && !isStoreFailure(error)) throw error;
        lines.push("[A file could not be kept.]");
      }
    }
  }
  return {
    text: redact(lines.join("\n")).trim() || "(No output.)",
    untrusted: true,
    ...(images.length > 0 && { images }),
  };
}
