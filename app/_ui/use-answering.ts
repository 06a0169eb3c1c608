import { type RefObject, useRef, useState } from "react";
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
  /** For the element that takes the focus from an answer, which is disabled while it is sent and then goes. */
  card: RefObject<HTMLDivElement | null>;
  give(given: Sent): Promise<boolean>;
};

export function useAnswering({ need, onAnswered }: NeedProps): Answering {
  const { run, pending, error } = useAction(answerNeedAction);
  const [sent, setSent] = useState<Sent>({});
  const [lost, setLost] = useState(false);
  const [answered, setAnswered] = useState<Need | null>(null);
  const card = useRef<HTMLDivElement>(null);

  function keepFocus(): void {
    if (card.current?.contains(document.activeElement)) card.current.focus({ preventScroll: true });
  }

  async function give(given: Sent): Promise<boolean> {
    if (pending) return false;
    setSent(given);
    if (document.activeElement instanceof HTMLButtonElement) keepFocus();
    const result = await run({ id: need.id, ...given });
    setLost(!result.ok && result.code === "conflict");
    if (!result.ok) return false;
    setAnswered({ ...result.value, option: given.option ?? null, edit: given.edit });
    keepFocus();
    onAnswered?.();
    return true;
  }

  const latest = answered?.id === need.id ? answered : need;
  return { latest, sending: pending ? sent : null, lost, error, card, give };
}
