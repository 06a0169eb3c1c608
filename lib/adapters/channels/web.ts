import type { Adapter } from "./adapter";

export const WEB = "web";

/** Pages read messages from the database, so a stored message has already arrived, and there is no part to send. */
export const webAdapter: Adapter = {
  kind: WEB,
  abilities: { idempotent: true },
  render: () => [],
  send: async (_address, _part, key) => ({ outcome: "sent", serviceId: key }),
};
