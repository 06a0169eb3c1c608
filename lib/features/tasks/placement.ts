const PLACE = /(后台做|in the background)|前台做|in the foreground/gi;
/** A "no" just before the place, in the same clause. */
const NEGATED =
  /(不要|不用|不必|无需|(?<![特分区个级类性识告])别)[^,.;!?，。；！？\n]{0,4}$|(\bnot|n['’]t|\bnever)( \w+){0,3} $/i;

/** Where the person said that the work is to be done, if they did. Their last word on it counts. */
export function placement(text: string): "background" | "foreground" | null {
  const last = [...text.matchAll(PLACE)].at(-1);
  if (!last) return null;
  const negated = NEGATED.test(text.slice(Math.max(last.index - 40, 0), last.index));
  return Boolean(last[1]) === negated ? "foreground" : "background";
}
