import { useState } from "react";
import { useAction } from "@/app/_ui/use-action";
import { stopReplyAction } from "./actions";

export type Working = { conversationId: string; runId: string };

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
