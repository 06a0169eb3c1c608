/** The Chinese phrases count at either end of a clause: inside one, 前台 is as likely a hotel's front desk. */
const PLACE =
  /(?<=(?:^|[\s\p{P}])[请就在]{0,2})[前后]台做|[前后]台做(?=[吧了啊]?(?:就行|就好|即可|一下)?(?:$|[\s\p{P}]))|in the (?:back|fore)ground/giu;
/** A "no" just before the place, in the same clause. */
const NEGATED =
  /(不要|不用|不必|无需|(?<![特分区个级类性识告])别)[^,.;!?，。；！？\n]{0,4}$|(\bnot|n['’]t|\bnever)( \w+){0,3} $/i;

/** Where the person said that the work is to be done, if they did. Their last word on it counts. */
export function placement(text: string): "background" | "foreground" | null {
  const last = [...text.matchAll(PLACE)].at(-1);
  if (!last) return null;
  const negated = NEGATED.test(text.slice(Math.max(last.index - 40, 0), last.index));
  return /后|back/i.test(last[0]) === negated ? "foreground" : "background";
}
