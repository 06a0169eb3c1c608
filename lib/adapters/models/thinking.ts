import { storable } from "@/lib/platform/text";
import type { Dialect } from "./dialect";

const OPEN = "<think>";
const CLOSE = "</think>";
/** A tag right after a backtick is one that the model is writing about. */
const TAG = /(?<!`)<\/?think>/;

/** Takes `<think>` blocks out of streamed text, wherever the pieces are cut. */
export class ThinkingFilter {
  #text = "";
  /** The end of the input, which may be the start of a tag. */
  #pending = "";
  #inside = false;
  #bare: Dialect["bareThinking"];
  /** The reply began inside a block whose opening tag was part of the prompt. */
  beganInside = false;

  constructor(bare: Dialect["bareThinking"]) {
    this.#bare = bare;
  }

  /** The server sends thinking in a field of its own, so the text does not begin with it. */
  parsedByServer(): void {
    this.#bare = "never";
  }

  push(piece: string): void {
    let rest = this.#pending + piece;
    for (;;) {
      const at = this.#inside ? rest.indexOf(CLOSE) : rest.search(TAG);
      if (at < 0) break;
      const opens = rest.startsWith(OPEN, at);
      this.#show(rest.slice(0, at));
      if (!opens && !this.#inside && this.#bare !== "never") {
        this.#text = "";
        this.beganInside = true;
      }
      this.#bare = "never";
      this.#inside = opens;
      rest = rest.slice(at + (opens ? OPEN : CLOSE).length);
    }
    // Half of a surrogate pair waits too.
    const tail = /`?(<\/?(t(h(i(nk?)?)?)?)?)?$|[\uD800-\uDBFF]$/.exec(rest.slice(-CLOSE.length))?.[0] ?? "";
    this.#show(rest.slice(0, rest.length - tail.length));
    this.#pending = tail;
  }

  #show(text: string): void {
    if (!this.#inside) this.#text += storable(this.#text ? text : text.trimStart());
  }

  /** What may be shown now: nothing while it could still turn out to be thinking. */
  get visible(): string {
    return this.#bare === "likely" ? "" : this.#text;
  }

  end(truncated: boolean): string {
    this.#show(this.#pending);
    this.#pending = "";
    if (!truncated) this.#bare = "never";
    return this.visible;
  }
}
