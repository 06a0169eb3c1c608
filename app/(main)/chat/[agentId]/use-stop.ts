import { useState } from "react";
import { useAction } from "@/app/_ui/use-action";
import type { Timeline } from "@/lib/features/chat/timeline";
import { stopReplyAction } from "./actions";

/** With no `runId`, a message waits for a hook. */
export type Working = { conversationId: string; runId?: string };

export function workingOf({ turn, conversationId, items }: Timeline): Working | null {
  const held = items.some((item) => item.type === "message" && item.screening === "waiting");
  return turn ?? (held && conversationId ? { conversationId } : null);
}

type Stop = { press(): void; pending: boolean; error: string | null };

/** A failure is shown only for as long as the turn that it left running. */
export function useStop(working: Working | null): Stop {
  const { run, pending, error } = useAction(stopReplyAction);
  const [pressed, setPressed] = useState<string>();
  return {
    press() {
      if (!working) return;
      setPressed(working.runId);
      void run({ id: working.conversationId, runId: working.runId });
    },
    pending,
    error: working && pressed === working.runId ? error : null,
  };
}
