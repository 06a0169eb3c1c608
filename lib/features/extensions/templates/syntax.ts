// A template's text: {{city}} must be given, {{days=3}} has a default, and {{text...}} takes the rest of the message.
import { keyOf } from "./names";

/** `fallback` is null for one that must be given. */
export type Parameter = { name: string; fallback: string | null; rest: boolean };

/** A name holds no colon, so {{secret:NAME}} stays as it is. */
const PLACEHOLDER =
  /[{｛]{2}[ \u3000]{0,3}([\p{L}\p{N}_][\p{L}\p{N}\p{M}_-]{0,31})(\.{3}|…{1,2})?[ \u3000]{0,3}(?:[=＝]([^{}｛｝\n]{0,500}))?[}｝]{2}/gu;

/** In the order in which they are filled: as they first appear, or by number if all are numbers. */
export function parametersOf(text: string): Parameter[] {
  const found = new Map<string, Parameter>();
  for (const [, name = "", dots, fallback] of text.matchAll(PLACEHOLDER)) {
    const first = found.get(keyOf(name));
    found.set(keyOf(name), {
      name: first?.name ?? name,
      fallback: first?.fallback ?? fallback?.trim() ?? null,
      rest: first?.rest === true || dots !== undefined,
    });
  }
  const numbered = [...found.keys()].every((key) => /^\d+$/.test(key));
  return [...found].sort(([a], [b]) => (numbered ? Number(a) - Number(b) : 0)).map(([, parameter]) => parameter);
}

/** Such as `/trip <city> [days]`. Those after the one that takes the rest can only be named. */
export function usageOf(name: string, parameters: Parameter[]): string {
  const last = parameters.findIndex(({ rest }) => rest);
  const shown = parameters.map((parameter, index) => {
    const word = `${parameter.name}${parameter.rest ? "…" : ""}`;
    if (last >= 0 && index > last) return parameter.fallback === null ? `${word}=…` : `[${word}=…]`;
    return parameter.fallback === null ? `<${word}>` : `[${word}]`;
  });
  return [`/${name}`, ...shown].join(" ");
}

/** One pass, so braces in a value stay text. Null if it would be longer than `limit`. `values` is by `keyOf`. */
export function filled(text: string, values: Map<string, string>, limit: number): string | null {
  const textFor = (name = ""): string => values.get(keyOf(name)) ?? "";
  const growth = [...text.matchAll(PLACEHOLDER)].reduce(
    (sum, [all, name]) => sum + textFor(name).length - all.length,
    0,
  );
  return text.length + growth > limit ? null : text.replace(PLACEHOLDER, (_all, name: string) => textFor(name));
}
