import { type Words, words } from "./i18n";

export const STATUS_OF = {
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  store_failed: 503,
  disk_full: 507,
} as const;

export type RefusalCode = keyof typeof STATUS_OF;

/** An expected failure whose words a person, or a model, can act on. */
export class Refusal extends Error {
  override readonly name = "Refusal";
  readonly code: RefusalCode;
  readonly words: Words;

  constructor(code: RefusalCode, en: string, zh: string = en) {
    super(en);
    this.code = code;
    this.words = words(en, zh);
  }
}

/** A refusal by a rate limit, which says in how many seconds to try again. */
export class Limited extends Refusal {
  readonly retryAfter: number;

  constructor(retryAfter: number, en: string, zh: string) {
    super("rate_limited", en, zh);
    this.retryAfter = retryAfter;
  }
}

export function isLimited(error: unknown): error is Limited {
  return isRefusal(error) && "retryAfter" in error;
}

/** No connection could be made or kept, as when a laptop has just woken and has no network yet. */
export class Unreachable extends Refusal {
  readonly unreachable = true;

  constructor(en: string, zh: string) {
    super("invalid_input", en, zh);
  }
}

export function isUnreachable(error: unknown): error is Unreachable {
  return isRefusal(error) && "unreachable" in error;
}

/** The file store did not do its work. Not a Refusal, which callers may take for "there is no such file". */
export class StoreFailure extends Error {
  override readonly name = "StoreFailure";
  readonly words: Words;

  constructor(en: string, zh: string) {
    super(en);
    this.words = words(en, zh);
  }
}

export function isStoreFailure(error: unknown): error is StoreFailure {
  return error instanceof Error && error.name === "StoreFailure";
}

/** An outward call broke off after it may have taken effect. Its message is for the model. */
export class Uncertain extends Error {
  override readonly name = "Uncertain";
}

export function isUncertain(error: unknown): error is Uncertain {
  return error instanceof Error && error.name === "Uncertain";
}

/** What another program said about a failure. A model is shown it as data, after the error's own words. */
export function quoteOf(error: unknown): string | undefined {
  return error instanceof Error && "quote" in error && typeof error.quote === "string" ? error.quote : undefined;
}

/** Next loads this code more than once, so `instanceof` cannot tell. */
export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && error.name === "Refusal";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
