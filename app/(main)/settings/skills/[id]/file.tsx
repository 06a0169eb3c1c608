"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Fold } from "@/app/_ui/fold";
import { formatBytes } from "@/app/_ui/format";
import { useAction } from "@/app/_ui/use-action";
import { visible } from "@/lib/platform/text";
import { skillFileAction } from "../actions";

const LARGEST_SHOWN = 300 * 1024;

/** Its text is fetched when it is first opened. */
export function SkillFile({ id, path, size }: { id: string; path: string; size: number }): ReactNode {
  const t = useTranslations("skills.one");
  const read = useAction(skillFileAction);
  // Null for one that cannot be shown.
  const [text, setText] = useState<string | null | undefined>(size > LARGEST_SHOWN ? null : undefined);

  async function opened(): Promise<void> {
    const result = await read.run({ id, path });
    if (result.ok) setText(result.value.text);
  }

  const summary = (
    <span className="min-w-0 wrap-anywhere">
      <span className="text-ink">{visible(path)}</span>{" "}
      <span className="text-xs whitespace-nowrap">{formatBytes(size)}</span>
    </span>
  );
  return (
    <li>
      <Fold summary={summary} onToggle={({ currentTarget }) => currentTarget.open && text === undefined && opened()}>
        {typeof text !== "string" ? (
          <p className="ps-5 pb-2 text-xs text-muted">{read.error ?? t(text === null ? "notShown" : "loading")}</p>
        ) : (
          <pre className="mb-3 rounded-xl bg-sunken px-4 py-3 text-xs whitespace-break-spaces wrap-anywhere">
            {visible(text)}
          </pre>
        )}
      </Fold>
    </li>
  );
}
