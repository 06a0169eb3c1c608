import { useState } from "react";
import type { Need } from "@/lib/core/needs/needs";
import type { Given } from "@/lib/core/needs/read-answer";
import { answerNeedAction } from "./need-action";
import { useAction } from "./use-action";

export type NeedProps = {
  need: Need;
  /** Once closed, it stays as tall as it was, so that what is below does not move. */
  keepsHeight?: boolean;
  onAnswered?(): void;
};

type Sent = Given & Pick<Need, "edit">;

type Answering = {
  /** The need as this page last knew it, which after an answer is ahead of the refresh. */
  latest: Need;
  /** The answer on its way. */
  sending: Sent | null;
  /** The need had closed before this page's answer came. */
  lost: boolean;
  error: string | null;
  give(given: Sent): Promise<boolean>;
};

export function useAnswering({ need, onAnswered }: NeedProps): Answering {
  const { run, pending, error } = useAction(answerNeedAction);
  const [sent, setSent] = useState<Sent>({});
  const [lost, setLost] = useState(false);
  const [answered, setAnswered] = useState<Need | null>(null);

  async function give(given: Sent): Promise<boolean> {
    if (pending) return false;
    setSent(given);
    const result = await run({ id: need.id, ...given });
    setLost(!result.ok && result.code === "conflict");
    if (!result.ok) return false;
    setAnswered({ ...result.value, option: given.option ?? null, edit: given.edit });
    onAnswered?.();
    return true;
  }

  return { latest: answered?.id === need.id ? answered : need, sending: pending ? sent : null, lost, error, give };
}
