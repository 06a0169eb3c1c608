import type { FileRef } from "@/lib/platform/files/types";

export type Outgoing = { text: string; files: FileRef[] };

/** One request to the service. */
export type Part = Outgoing;

export type SendOutcome =
  | { outcome: "sent"; serviceId: string }
  /** The service surely did not take it. With `retryAfterMs`, it may later. */
  | { outcome: "refused"; reason: string; retryAfterMs?: number }
  | { outcome: "unknown"; reason: string };

export type Adapter = {
  kind: string;
  abilities: {
    /** Sending twice with one key delivers once, so a send whose outcome is unknown may be repeated. */
    idempotent: boolean;
  };
  render(message: Outgoing): Part[];
  send(address: string, part: Part, key: string): Promise<SendOutcome>;
};
