import type { Adapter } from "./adapter";

export const WEB = "web";

/** Pages read messages from the database, so a stored message has already arrived. */
export const webAdapter: Adapter = {
  kind: WEB,
  abilities: { idempotent: true },
  render: (message) => [message],
  send: async (_address, _part, key) => ({ outcome: "sent", serviceId: key }),
};
