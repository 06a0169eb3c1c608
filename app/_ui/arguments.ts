export type Arguments = Record<string, unknown>;

/** An argument as a person reads and types it: a text with its own line breaks, and anything else as JSON. */
export function textOf(value: unknown, indent?: number): string {
  return typeof value === "string" ? value : JSON.stringify(value, null, indent);
}

/** One argument to a line, in this order if one is given. */
export function linesOf(input: object, order: string[] = []): string {
  return Object.entries(input)
    .sort(([a], [b]) => order.indexOf(a) - order.indexOf(b))
    .map(([name, value]) => `${name}: ${textOf(value)}`)
    .join("\n");
}

export function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

type Edit = { input: Arguments; changed: string[]; broken: string[] };

/** The arguments with what was typed over them. A JSON field that was emptied is left out. */
export function edited(original: Arguments, typed: ReadonlyMap<string, string>): Edit {
  const input = new Map(Object.entries(original));
  const [changed, broken]: [string[], string[]] = [[], []];
  for (const [name, text] of typed) {
    const before = input.get(name);
    const value = typeof before === "string" ? text : parsed(text);
    if (value !== undefined) input.set(name, value);
    else if (text.trim()) broken.push(name);
    else input.delete(name);
    if (JSON.stringify(value) !== JSON.stringify(before)) changed.push(name);
  }
  return { input: Object.fromEntries(input), changed, broken };
}

/** An answer of "ok", "1" or an option's label chooses that option. In quotes it is only ever words, which refuse. */
export function asReason(typed: string): string {
  return `“${typed.trim()}”`;
}
