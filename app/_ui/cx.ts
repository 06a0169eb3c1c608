/** Joins class names. It does not resolve conflicts, so pass only classes that a component leaves unset. */
export function cx(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}
