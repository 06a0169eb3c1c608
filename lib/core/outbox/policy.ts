export type Delivery =
  | { send: true }
  | { send: false; state: "withdrawn"; reason: "need_closed" }
  | { send: false; state: "held"; reason: "paused" };

type Facts = { class: string; needClosed: boolean; paused: boolean };

/** A message goes at once, unless it asks about a need that has closed since, or is a push while its agent is paused. */
export function decideDelivery({ class: type, needClosed, paused }: Facts): Delivery {
  if (needClosed) return { send: false, state: "withdrawn", reason: "need_closed" };
  if (type === "reply" || type === "reminder" || !paused) return { send: true };
  return { send: false, state: "held", reason: "paused" };
}
