import { setImmediate as turn } from "node:timers/promises";

/** Characters or bytes that any one pass gets through in a few milliseconds. */
export const SLICE = 131_072;

/** Lets other work run. Every step between two of these is small, which is why no page or file can stall the server. */
export async function breathe(signal?: AbortSignal): Promise<void> {
  await turn();
  signal?.throwIfAborted();
}

/** A text in slices, with a breath between them. Each ends after a line if it can, and never inside a CRLF or character. */
export async function* slicesOf(text: string): AsyncGenerator<string> {
  let at = 0;
  while (text.length - at > SLICE) {
    const most = text.slice(at, at + SLICE);
    const slice = most.slice(0, most.lastIndexOf("\n") + 1) || most.replace(/[\r\uD800-\uDBFF]$/, "");
    yield slice;
    at += slice.length;
    await breathe();
  }
  yield text.slice(at);
}
