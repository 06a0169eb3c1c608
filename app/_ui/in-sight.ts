/** As the ref of a list's active option, it keeps that one in view. */
export function inSight(option: HTMLElement | null): void {
  option?.scrollIntoView({ block: "nearest" });
}
