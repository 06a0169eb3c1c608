"use client";

import { SlidersHorizontal } from "lucide-react";
import dynamic from "next/dynamic";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { cx } from "@/app/_ui/cx";
import type { RunOptions as Options } from "@/lib/features/projects/options";

const OptionsDialog = dynamic(() => import("./options-dialog").then((module) => module.OptionsDialog));

const NONE: Options = { model: null, effort: null, skills: [] };

/** `conversationId` and `options` are null until the agent's default conversation is first used. */
type Props = { agentId: string; conversationId: string | null; options: Options | null };

/** An icon, which names what this conversation has chosen once it has. */
export function RunOptions({ agentId, conversationId, options }: Props): ReactNode {
  const t = useTranslations("projects.options");
  const [open, setOpen] = useState(false);
  const { model, effort, skills } = options ?? NONE;
  const summary = [
    model?.name,
    effort && t(`efforts.${effort}`),
    skills.length > 1 ? t("skillCount", { count: skills.length }) : skills[0],
  ]
    .filter(Boolean)
    .join(" · ");
  const label = summary ? t("titleSet", { summary }) : t("title");
  return (
    <>
      <button
        type="button"
        aria-label={label}
        aria-haspopup="dialog"
        title={label}
        onClick={() => setOpen(true)}
        className={cx(
          "flex h-11 min-w-11 items-center justify-center gap-1.5 rounded-full text-xs font-medium transition-colors hover:bg-fill desk:h-9 desk:min-w-9",
          summary ? "px-2.5 text-accent" : "text-muted hover:text-ink",
        )}
      >
        <SlidersHorizontal className="size-4.5 shrink-0" />
        {summary && <span className="truncate">{summary}</span>}
      </button>
      {open && (
        <OptionsDialog {...{ agentId, conversationId }} saved={options ?? NONE} onClose={() => setOpen(false)} />
      )}
    </>
  );
}
