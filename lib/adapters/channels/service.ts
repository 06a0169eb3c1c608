import type { z } from "zod";
import { isRefusal, Refusal } from "@/lib/platform/errors";
import type { Words } from "@/lib/platform/i18n";
import type { Identity, Link } from "./adapter";

export type Attachment = {
  kind: "image" | "file" | "voice";
  /** With an extension that fits its content. */
  name: string;
  size?: number;
  /** All that `download` needs. */
  ref: string;
  /** Of a voice note, where the service makes one. */
  transcript?: string;
  seconds?: number;
};

type Event = {
  /** The same for every redelivery, by webhook, connection or backfill, and unique within the channel. */
  key: string;
  sender: { id: string; name: string };
  /** Where an answer goes: a chat, or a topic in one, whose address is the chat's, a colon and more. */
  address: string;
  /** When the person did it, by the service's clock, in milliseconds. */
  at: number;
  /** What later sends to this chat need, such as a token. It is stored encrypted, and comes back in their `Turn`. */
  context?: string;
};

/** What a service says of the message that was replied to: its id, its words, the part that was picked, or its time. */
export type Quote = { serviceId?: string; text?: string; picked?: string; at?: number };

export type InboundMessage = Event & {
  type: "message";
  serviceId: string;
  /** Without the mention of the bot. A command has lost its `@bot`, and Telegram's `/start x` is `x`. */
  text: string;
  attachments: Attachment[];
  /** Null in a private chat. `mentioned` includes a reply to the bot, where the service tells. */
  group: { title: string; mentioned: boolean } | null;
  replyTo?: Quote;
  /** What a card that they shared says, as lines of plain text. These are someone else's words. */
  shared?: string;
  /** It changes the earlier message with this `serviceId`. */
  edited?: boolean;
  /** Messages with the same value were sent together. */
  album?: string;
  /** It is of a sort that Errand cannot read, such as a sticker. A word or two, in English. */
  unreadable?: string;
};

export type Press = Event & {
  type: "press";
  /** Of the message that has the button. */
  serviceId: string;
  value: string;
  /** All that `acknowledge` needs. */
  ref: string;
};

/** Plain JSON, so that it can be stored. What a bot wrote is never an event. */
export type Inbound = InboundMessage | Press | (Event & { type: "blocked" }) | (Event & { type: "unblocked" });

/** What became of a press. `toast` is plain text, and `message` the card as it now reads, if it has changed. */
export type Pressed = { press: Press; toast: string; message?: { text: string; note: string } };

/** A service may check its webhook with a GET. */
export type WebhookRequest = { method: "GET" | "POST"; query: URLSearchParams; headers: Headers; body: Uint8Array };

export type Webhook = {
  events: Inbound[];
  /** The JSON or bare text that answers the request, once its events are committed. */
  response(pressed: Pressed[]): object | string;
};

export type Listener = {
  /** As last given to `take`. */
  cursor: string | null;
  /** The service has accepted the connection. */
  connected(): Promise<void>;
  /** Commits events and the cursor together. Only after it resolves may they be confirmed to the service. */
  take(events: Inbound[], cursor?: string): Promise<Pressed[]>;
};

/** An input of the form that connects a channel. */
export type Field = {
  name: string;
  label: Words;
  hint?: Words;
  secret?: boolean;
  /** When it is asked for. "webhook" is only in that mode, and "advanced" is optional and folded away. */
  when?: "webhook" | "advanced";
  choices?: { value: string; label: Words }[];
};

export type SetUp = {
  /** Null to listen instead. */
  webhookUrl: string | null;
  commands: { name: string; description: Words }[];
};

/** `state` is all that the next poll needs, and may hold secrets. */
export type LoginStep<Credentials> =
  | { status: "waiting" | "scanned" | "needs_code" | "wrong_code"; state: string }
  /** A new QR code is needed: this one ran out, or too many wrong digits were given. */
  | { status: "expired" | "blocked" }
  /** The account has one of the earlier logins already, which stays good. */
  | { status: "bound" }
  /** `sender` is the id of whoever scanned. */
  | { status: "confirmed"; credentials: Credentials; sender: string };

/** Getting credentials by having the person scan a QR code. The link has none yet. */
export type Login<Credentials> = {
  /** `url` is what to draw as the code. `earlier` are the user's own logins at this `apiBase`, and `kept` the
   * values that are no secret of the channel that is logged in again. */
  start(
    link: Link,
    from: { apiBase?: string; earlier: Credentials[]; kept?: Record<string, string> },
  ): Promise<{ url: string; state: string }>;
  /** Waits for a change, until the link's signal aborts at most: that gives the status as it was. */
  poll(link: Link, state: string, code?: string): Promise<LoginStep<Credentials>>;
};

/** Only a new login cures it. */
export class LoginExpired extends Refusal {
  readonly loginExpired = true;
  constructor(en: string, zh: string) {
    super("unauthorized", en, zh);
  }
}

export function isLoginExpired(error: unknown): error is LoginExpired {
  return isRefusal(error) && "loginExpired" in error;
}

/**
 * How a chat service is connected and heard. A method that fails throws a Refusal that a person can act on and that
 * holds no secret: `Unreachable` if no connection could be made or kept. It has `receive`, `listen` or both.
 */
export type Service<Credentials = unknown> = {
  /** Always takes an optional `apiBase`. */
  credentials: z.ZodType<Credentials>;
  fields: Field[];
  /** What to do at the service, as short Markdown steps. `{webhookUrl}` stands for that address. */
  guide: Record<"before" | "webhook" | "listen", Words[]>;
  login?: Login<Credentials>;
  /** Proves the credentials, and changes nothing. */
  identify(link: Link<Credentials>): Promise<Identity>;
  /** Safe to repeat. Refuses a mode that the credentials cannot serve. */
  setUp(link: Link<Credentials>, wanted: SetUp): Promise<void>;
  /** Gives one private chat a slash menu of its own, without the names that the service cannot take. Null removes it. */
  setMenu?(
    link: Link<Credentials>,
    address: string,
    commands: { name: string; description: string }[] | null,
  ): Promise<void>;
  tearDown?(link: Link<Credentials>): Promise<void>;
  /** What the service itself says is wrong, such as a webhook that it cannot reach. */
  trouble?(link: Link<Credentials>, webhookUrl: string | null): Promise<Words | null>;
  /** A link that sends the bot a pairing code. */
  pairingUrl?(self: Identity, code: string): string;
  /** Verifies the raw body in constant time, or throws "unauthorized". An event of no interest gives no events. */
  receive?(link: Link<Credentials>, request: WebhookRequest): Webhook;
  /** Polls or holds a connection. Returns when the link's signal aborts, and throws when the connection is lost. */
  listen?(link: Link<Credentials>, listener: Listener): Promise<void>;
  /** What was written at an address from `since` on, oldest first. It may stop early, and be asked again from there. */
  backfill?(
    link: Link<Credentials>,
    place: { address: string; group: boolean },
    since: Date,
  ): Promise<{ events: InboundMessage[]; more: Date | null }>;
  /** Refuses more than `limit` bytes as "too_large", without reading it all. */
  download(link: Link<Credentials>, attachment: Attachment, limit: number): Promise<Uint8Array>;
  /** Ends a press's spinner, where the webhook's response or the connection cannot. */
  acknowledge?(link: Link<Credentials>, pressed: Pressed): Promise<void>;
  /** Shows that a reply is on its way. Without a handle it fades in 5 seconds; with one it stays until `stopTyping`. */
  typing?(link: Link<Credentials>, address: string, serviceId: string, context: string | null): Promise<string | null>;
  /** Its sign fades although it has a handle. */
  typingFades?: boolean;
  stopTyping?(link: Link<Credentials>, handle: string): Promise<void>;
};
