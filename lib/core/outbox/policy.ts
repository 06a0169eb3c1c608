export type Delivery = { send: true } | { send: false; state: "withdrawn"; reason: "need_closed" };

/** Every message goes at once, unless it asks about a need that has closed since. */
export function decideDelivery({ needClosed }: { needClosed: boolean }): Delivery {
  return needClosed ? { send: false, state: "withdrawn", reason: "need_closed" } : { send: true };
}
