import { isUtf8 } from "node:buffer";
import { buffer } from "node:stream/consumers";
import iconv from "iconv-lite";
import { decodeInSlices, decodeText } from "@/lib/platform/charset";
import { Refusal } from "@/lib/platform/errors";
import { quoted } from "@/lib/platform/files/paths";
import type { Files } from "@/lib/platform/files/port";
import { slicesOf } from "@/lib/platform/slices";
import { LARGEST_FILE, sizeInWords } from "./limits";

export type Encoding = { charset: string; bom: boolean };

const CHARSETS = [
  ...["utf-8", "utf-16le", "utf-16be", "gb18030", "big5", "shift_jis", "euc-jp", "euc-kr"],
  ...["windows-1252", "windows-1250", "windows-1251"],
];
const SAMPLE_BYTES = 8_192;

/** The first bytes, read as Latin-1. */
export function signatureOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.subarray(0, 12)).toString("latin1");
}

/** What the file is, in words, unless it is text. */
export function binaryKind(path: string, bytes: Uint8Array): string | null {
  const signature = signatureOf(bytes);
  if (signature.startsWith("%PDF-")) return "a PDF";
  const zip = signature.startsWith("PK\x03\x04");
  if (signature.startsWith("\xd0\xcf\x11\xe0") || (zip && /\.(doc|xls|ppt)[xm]$/i.test(path))) return "an Office file";
  if (zip) return "a ZIP archive";
  const sample = decodeText(bytes.subarray(0, SAMPLE_BYTES));
  // Logs have colour codes and page breaks, and a crash may leave a NUL or two in them.
  const odd = sample.replaceAll("\x1b", "").match(/(?!\s)[\p{Cc}\p{Co}\p{Cn}]/gu)?.length ?? 0;
  return odd > 1 && odd * 50 > sample.length ? "a binary file" : null;
}

/** The bytes at `place`, which the model calls `path`. */
export async function requireFile(files: Files, place: string, path: string): Promise<Uint8Array> {
  const size = (await files.stat(place))?.size ?? 0;
  if (size > LARGEST_FILE) {
    throw new Refusal(
      "too_large",
      `${quoted(path)} is over the limit of ${sizeInWords(LARGEST_FILE)}. Ask for a part of it.`,
      `${quoted(path)} 超过了 ${sizeInWords(LARGEST_FILE)} 的上限。`,
    );
  }
  const bytes = await files.read(place);
  if (!bytes)
    throw new Refusal(
      "not_found",
      `There is no file ${quoted(path)}. Call file_list to see what there is.`,
      `没有 ${quoted(path)} 这个文件。`,
    );
  return bytes;
}

export function textOf(path: string, bytes: Uint8Array): Promise<string> {
  return decodeInSlices(bytes, { html: /\.(html?|xml|svg)$/i.test(path) });
}

export async function requireText(path: string, bytes: Uint8Array): Promise<string> {
  const kind = binaryKind(path, bytes);
  if (kind === null) return textOf(path, bytes);
  throw new Refusal(
    "invalid_input",
    `${quoted(path)} is ${kind} (${sizeInWords(bytes.length)}), not text. file_read reads text, images, PDF, DOCX, XLSX and PPTX; only text can be edited.`,
    `${quoted(path)} 不是文本文件。`,
  );
}

/** A model sees, and types, only \n. */
export async function withPlainBreaks(text: string): Promise<string> {
  let plain = "";
  for await (const slice of slicesOf(text)) plain += slice.replace(/\r\n?/g, "\n");
  return plain;
}

async function* encoded(text: string, { charset, bom }: Encoding): AsyncGenerator<Buffer> {
  if (bom) yield iconv.encode("\uFEFF", charset);
  for await (const slice of slicesOf(text)) yield iconv.encode(slice, charset);
}

export function encodeText(text: string, encoding: Encoding): Promise<Uint8Array> {
  return buffer(encoded(text, encoding));
}

async function encodesTo(bytes: Uint8Array, text: string, encoding: Encoding): Promise<boolean> {
  let at = 0;
  for await (const part of encoded(text, encoding)) {
    if (!part.equals(bytes.subarray(at, at + part.length))) return false;
    at += part.length;
  }
  return at === bytes.length;
}

/** The encoding that turns `text` back into exactly `bytes`. Null for a damaged file or a rare charset. */
export async function encodingOf(bytes: Uint8Array, text: string): Promise<Encoding | null> {
  for (const charset of isUtf8(bytes) ? CHARSETS : CHARSETS.slice(1)) {
    for (const bom of [false, true]) if (await encodesTo(bytes, text, { charset, bom })) return { charset, bom };
  }
  return null;
}

export function canEncode(text: string, { charset }: Encoding): boolean {
  return iconv.decode(iconv.encode(text, charset), charset, { stripBOM: false }) === text;
}
