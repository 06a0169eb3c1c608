import type { Quote } from "@/lib/adapters/channels/service";
import { filesOf } from "@/lib/core/conversations/messages";
import type { Remark } from "@/lib/core/runs/referee";
import type { Input } from "@/lib/core/runs/transcript";
import type { Tx } from "@/lib/platform/ctx";
import type { Conversation, Message } from "@/lib/platform/db/generated/client";
import type { FileRef } from "@/lib/platform/files/types";
import type { Actor } from "@/lib/platform/operation";

/** One message from a person, on any channel. */
export type Incoming = {
  key: string;
  text: string;
  files: FileRef[];
  /** When they wrote it, by the service's clock. Absent on the web. */
  at?: Date;
  serviceId?: string;
  /** On the web a message's id; in a chat app what the service says of the message. */
  replyTo?: { id: string } | Quote;
  /** Someone else's words that they passed on. */
  shared?: string;
  /** It changes their earlier message with this `serviceId`. */
  edited?: boolean;
  /** Its text is a transcript, and may be misheard. */
  spoken?: boolean;
  /** Lines for the model alone. */
  notes?: string[];
  /** Its text is what a template gave. */
  expanded?: boolean;
  /** It calls a template that gave nothing, and this is the reply. */
  trouble?: string;
  /** What hooks added. */
  remarks?: Remark[];
};

/** A stored message on its way to where it belongs. `quoted` is the one that it replies to. */
export type Heard = {
  tx: Tx;
  user: Actor;
  conversation: Conversation;
  incoming: Incoming;
  message: Message;
  quoted: Message | null;
};

export function inputOf(message: Message): Input {
  return { text: message.text, files: filesOf(message), person: true, messageId: message.id };
}
