import { isUtf8 } from "node:buffer";
import { isImage, mimeOf, UNKNOWN_MIME } from "@/lib/platform/files/types";
import { percentEncode } from "@/lib/platform/percent";
import { PART_SIZE } from "./limits";
import { binaryKind, encodingOf, textOf } from "./text-file";

export type StoredFile = { name: string; bytes: Uint8Array };

/** An origin of its own, no script, no forms, and nothing loaded from any server. */
const POLICY =
  "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; base-uri 'none'; form-action 'none'";

export const ISOLATING: Readonly<Record<string, string>> = {
  "x-content-type-options": "nosniff",
  "x-dns-prefetch-control": "off",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "cache-control": "private, no-store",
};

const CHUNK = 256 * 1024;
const MARKUP = ["text/html", "image/svg+xml"];

/** RFC 6266: a plain stand-in for old clients, then the real name. */
export function disposition(kind: "inline" | "attachment", name: string): string {
  return `${kind}; filename="${name.replace(/[^\w .()-]/g, "_")}"; filename*=UTF-8''${percentEncode(name)}`;
}

/** How a browser can show the file. Null if it cannot, as with a PDF, whose viewer does not run in a sandbox. */
async function shown({ name, bytes }: StoredFile): Promise<{ type: string; bytes: Uint8Array } | null> {
  const mime = mimeOf(name);
  if (isImage(name)) return { type: mime, bytes };
  const maybeText = mime === UNKNOWN_MIME || /^text\/|[/+](json|xml)$/.test(mime);
  if (!maybeText || binaryKind(name, bytes)) return null;
  // Browsers save Markdown and CSV under their own types, and show them as plain text.
  const type = MARKUP.includes(mime) ? mime : "text/plain";
  if (isUtf8(bytes) && !bytes.includes(0)) return { type: `${type}; charset=utf-8`, bytes };
  const text = await textOf(name, bytes);
  const charset = (await encodingOf(bytes, text))?.charset;
  return { type: `${type}; charset=${charset ?? "utf-8"}`, bytes: charset ? bytes : Buffer.from(text) };
}

export function streamOf(bytes: Uint8Array): ReadableStream<Uint8Array> {
  let sent = 0;
  return new ReadableStream({
    pull(stream) {
      if (sent >= bytes.length) return stream.close();
      stream.enqueue(bytes.subarray(sent, sent + CHUNK));
      sent += CHUNK;
    },
  });
}

/**
 * A file that opens in a click but can never act as the app. A download is always the stored bytes.
 * A `serverless` host lets a large reply through only as a stream, so there it states no length.
 */
export async function fileResponse(file: StoredFile, download: boolean, serverless = false): Promise<Response> {
  const inline = download ? null : await shown(file);
  const bytes = inline?.bytes ?? file.bytes;
  return new Response(streamOf(bytes), {
    headers: {
      "content-type": inline?.type ?? mimeOf(file.name),
      ...(!(serverless && bytes.length > PART_SIZE) && { "content-length": String(bytes.length) }),
      "content-disposition": disposition(inline ? "inline" : "attachment", file.name),
      "content-security-policy": POLICY,
      ...ISOLATING,
    },
  });
}
