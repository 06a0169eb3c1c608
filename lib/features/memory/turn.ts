import type { ToolCall } from "@/lib/core/runs/tool";
import { loadEntries, personInputs } from "@/lib/core/runs/transcript";
import { CHAT } from "@/lib/features/tasks/chat-tools";
import type { Scope } from "@/lib/platform/ctx";
import { Refusal } from "@/lib/platform/errors";
import { passesOn, type Said, saidIn } from "./said";

/** "Yes, remember that" follows the message that said it. */
const EARLIER_MESSAGES = 3;

/** What the tools that change memory or the profile share. Only a private chat has them. */
export const inPrivateChat = {
  effect: "write",
  kinds: [CHAT],
  async vet(_input: unknown, { run }: ToolCall): Promise<void> {
    if (!run.pins.group) return;
    throw new Refusal(
      "forbidden",
      "Memories and the profile are private. The person can ask this in a private chat.",
      "记忆和个人偏好不对群聊开放，请私聊。",
    );
  },
} as const;

export type Turn = {
  /** The person's own words in this turn. */
  own: Said[];
  /** All of those as one text. */
  now: string;
  /** The same with a few messages before, oldest first. */
  recent: Said[];
  /** Someone else's text is in what the model sees, so its arguments prove nothing about what the person wants. */
  exposed: boolean;
};

export async function turnOf(scope: Scope, { run, exposed }: ToolCall): Promise<Turn> {
  const thread = await scope.db.thread.findUniqueOrThrow({ where: { id: run.threadId } });
  const inputs = (await loadEntries(scope, thread)).flatMap(({ seq, body }) =>
    seq > thread.compacted && body.role === "user" && body.person ? [body] : [],
  );
  // A summary may already stand for the start of a long turn.
  const own = await personInputs(scope, run.id);
  const before = inputs.filter(({ messageId }) => !own.some((input) => input.messageId === messageId));
  return {
    own: own.map(saidIn),
    now: own.map((input) => saidIn(input).text).join("\n"),
    recent: [...before.slice(-EARLIER_MESSAGES), ...own].map(saidIn),
    exposed: exposed || inputs.some(passesOn),
  };
}
