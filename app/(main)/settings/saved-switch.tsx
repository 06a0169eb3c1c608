import { type ReactNode, useState } from "react";
import type { ActionResult } from "@/app/_server/action";
import { Switch } from "@/app/_ui/field";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";

type Props = { label: string; hint: string; on: boolean; save(on: boolean): Promise<ActionResult<object>> };

/** Saves as it is flipped, and follows a change that is made elsewhere. */
export function SavedSwitch({ on, save, ...texts }: Props): ReactNode {
  const { run, pending, error } = useAction(save);
  const [chosen, setChosen] = useState<boolean | null>(null);
  if (chosen === on && !pending) setChosen(null);

  async function flip(checked: boolean): Promise<void> {
    setChosen(checked);
    if (!(await run(checked)).ok) setChosen(null);
  }

  return (
    <>
      <Switch {...texts} checked={chosen ?? on} onChange={({ target }) => flip(target.checked)} />
      {error && <Notice tone="danger">{error}</Notice>}
    </>
  );
}
