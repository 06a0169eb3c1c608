import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import * as z from "zod/mini";
import { newKey } from "@/app/_ui/new-key";
import { useAction } from "@/app/_ui/use-action";
import type { TimelineItem } from "@/lib/features/chat/timeline";
import { sendMessageAction } from "./actions";
import { Draft, type Holder, useStored } from "./draft";

const Outgoing = z.object({
  key: z.string(),
  draft: Draft,
  /** The time of the timeline's last item when it was sent. The browser's own clock may be wrong. */
  after: z.number(),
  /** The stored message, once the server has answered. */
  id: z.nullable(z.string()),
  error: z.nullable(z.string()),
});
export type Outgoing = z.infer<typeof Outgoing>;

const Kept = z.array(Outgoing);
const NONE: Outgoing[] = [];

type Sending = {
  /** Sent from here, and not in the timeline yet. */
  outgoing: Outgoing[];
  send(draft: Draft): void;
  retry(key: string): void;
  discard(key: string): void;
};

/** When only the server's answer was lost, the message is known by what it holds. */
function hasArrived({ id, error, after, draft }: Outgoing, item: TimelineItem): boolean {
  if (error === null) return item.id === id;
  if (item.type !== "message" || !item.mine || item.createdAt.getTime() <= after) return false;
  return item.text === draft.text && item.files[0]?.path === draft.files[0]?.path;
}

/** A message shows at once and is kept until the server has it. Every try has the same key, so none doubles it. */
export function useSending(
  holder: Holder,
  agentId: string,
  conversationId: string | undefined,
  items: TimelineItem[],
): Sending {
  const [all, setAll] = useStored("unsent", holder, Kept, NONE);
  const { run } = useAction(sendMessageAction);
  const inFlight = useRef(new Set<string>());
  const outgoing = all.filter((each) => !items.some((item) => hasArrived(each, item)));

  // What the server accepted before this page opened is in the timeline already.
  useLayoutEffect(() => setAll((before) => before.filter(({ id }) => id === null)), [setAll]);

  useEffect(() => {
    const arrived = all.filter((each) => !outgoing.includes(each)).map(({ key }) => key);
    if (arrived.length > 0) setAll((before) => before.filter(({ key }) => !arrived.includes(key)));
  });

  function update(key: string, change: Partial<Outgoing>): void {
    setAll((before) => before.map((each) => (each.key === key ? { ...each, ...change } : each)));
  }

  const deliver = useEffectEvent(async ({ key, draft: { text, files, quote } }: Outgoing) => {
    inFlight.current.add(key);
    const result = await run({ to: `agent:${agentId}`, conversationId, content: text, files, replyTo: quote?.id, key });
    if (!result.ok) inFlight.current.delete(key);
    update(key, result.ok ? { id: result.value.id } : { error: result.message });
  });

  // This also takes up a message that a reload cut off.
  useEffect(() => {
    for (const each of all) if (!each.id && !each.error && !inFlight.current.has(each.key)) void deliver(each);
  }, [all]);

  return {
    outgoing,
    send(draft) {
      const fresh = { key: newKey(), draft, after: items.at(-1)?.createdAt.getTime() ?? 0, id: null, error: null };
      setAll((before) => [...before, fresh]);
    },
    retry: (key) => update(key, { error: null }),
    discard: (key) => setAll((before) => before.filter((each) => each.key !== key)),
  };
}
