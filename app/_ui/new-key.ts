/** Names one message, so that sending it again cannot double it. `randomUUID` is withheld on plain http. */
export function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
