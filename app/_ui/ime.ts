/** Safari ends a composition before the key that ended it arrives, and marks that key only with this code. */
const COMPOSING = 229;

/** The key belongs to an input method: its Enter takes a word, and its Esc drops one. */
export function composing({ isComposing, keyCode }: KeyboardEvent): boolean {
  return isComposing || keyCode === COMPOSING;
}
