const ASKED =
  /(不要|不用|不必|别|无需|\bnot|n't|\bnever)?[^,.;!?，。；！？\n]{0,12}?(?:(后台做|in the background)|(前台做|in the foreground))/gi;

/** Where the person said that the work is to be done, if they did. Their last word on it counts. */
export function placement(text: string): "background" | "foreground" | null {
  if (!/后台做|前台做|in the (back|fore)ground/i.test(text)) return null;
  const [, negated, background] = [...text.matchAll(ASKED)].at(-1) ?? [];
  return Boolean(background) === Boolean(negated) ? "foreground" : "background";
}
