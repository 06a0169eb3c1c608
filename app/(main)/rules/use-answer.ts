import { useEffect, useEffectEvent, useState } from "react";
import type { ActionResult } from "@/app/_server/action";
import { type Result, useAction } from "@/app/_ui/use-action";

/** `stale` means that the result is for an earlier input. */
type Answer<Value> = { result: Result<Value> | null; stale: boolean };

/** Asks an action whenever its input has changed and rested for `waitMs`. A null input asks nothing. */
export function useAnswer<Input, Value>(
  action: (input: Input) => Promise<ActionResult<Value>>,
  input: Input | null,
  waitMs = 0,
): Answer<Value> {
  const { run } = useAction(action);
  const [last, setLast] = useState<{ asked: string; result: Result<Value> } | null>(null);
  const asked = input === null ? null : JSON.stringify(input);

  // Next runs a page's actions in order, so the last answer is to the last question.
  const ask = useEffectEvent(async (question: string) => {
    if (input !== null) setLast({ asked: question, result: await run(input) });
  });

  useEffect(() => {
    if (asked === null) return;
    const timer = setTimeout(() => ask(asked), waitMs);
    return () => clearTimeout(timer);
  }, [asked, waitMs]);

  return { result: last?.result ?? null, stale: last?.asked !== asked };
}
