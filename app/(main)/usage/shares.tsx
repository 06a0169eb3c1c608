import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Fold } from "@/app/_ui/fold";
import { formatUsd } from "@/app/_ui/format";
import { Section } from "@/app/_ui/frame";
import type { Ranking, Spend } from "@/lib/features/usage/spend";
import type { Usage } from "@/lib/features/usage/usage";

const PURPOSES = [
  "chat",
  "tasks",
  "rules",
  "judging",
  "extraction",
  "plan",
  "embedding",
  "transcription",
  "probe",
  "eval",
] as const;

type Share = { key: string; name: string; href?: string; spend: Spend; parts?: Share[] };

function Line({ share: { name, href, spend }, children }: { share: Share; children?: ReactNode }): ReactNode {
  const t = useTranslations("common");
  const { costUsd, unpricedTokens: tokens } = spend;
  return (
    <div className="relative flex min-h-11 flex-col justify-center gap-1.5 py-1.5 desk:min-h-8">
      <div className="flex items-baseline justify-between gap-4 text-sm">
        {href ? (
          <Link
            href={href}
            prefetch={false}
            className="min-w-0 truncate rounded-sm after:absolute after:inset-0 hover:underline"
          >
            {name}
          </Link>
        ) : (
          <span className="min-w-0 truncate">{name}</span>
        )}
        {(costUsd > 0 || tokens === 0) && <span className="shrink-0 tabular-nums">{formatUsd(costUsd)}</span>}
      </div>
      {children}
      {tokens > 0 && <span className="text-end text-xs text-muted tabular-nums">{t("unpriced", { tokens })}</span>}
    </div>
  );
}

/** Each bar is its share of all that was spent, so that bars compare across the lists too. */
function Shares({
  id,
  title,
  note,
  of,
  shares,
}: {
  id: string;
  title: string;
  note?: string;
  of: Spend;
  shares: Share[];
}): ReactNode {
  const t = useTranslations("usage.by");
  if (shares.length === 0) return null;
  const widthOf = (usd: number): string => `${(usd / of.spentUsd) * 100}%`;
  return (
    <Section id={id} title={title} description={note}>
      <ul className="flex flex-col gap-1">
        {shares.map((share) => {
          const { key, spend, parts = [] } = share;
          return (
            <li key={key}>
              <Line share={share}>
                <div aria-hidden className="flex h-1.5 overflow-hidden rounded-full bg-fill">
                  {spend.costUsd > 0 && (
                    <div style={{ width: widthOf(spend.costUsd) }} className="min-w-0.5 bg-accent" />
                  )}
                  {spend.spentUsd > spend.costUsd && (
                    <div
                      style={{ width: widthOf(spend.spentUsd - spend.costUsd) }}
                      className="min-w-0.5 border border-accent bg-accent-soft"
                    />
                  )}
                </div>
              </Line>
              {parts.length > 0 && (
                <Fold summary={t("workers", { count: parts.length })}>
                  <ul className="ps-5">
                    {parts.map((part) => (
                      <li key={part.key}>
                        <Line share={part} />
                      </li>
                    ))}
                  </ul>
                </Fold>
              )}
            </li>
          );
        })}
      </ul>
    </Section>
  );
}

function ranked<Each>(
  { top, others, deleted }: Ranking<Each>,
  shareOf: (each: Each) => Share,
  names: [string, string],
): Share[] {
  const rest = [
    { key: "others", name: names[0], spend: others },
    { key: "deleted", name: names[1], spend: deleted },
  ];
  return [...top.map(shareOf), ...rest.filter(({ spend }) => spend.calls > 0)];
}

function taskShare(task: Usage["rules"]["top"][number]): Share {
  return { key: task.id, name: `#${task.number} ${task.title}`, href: `/tasks/${task.id}`, spend: task };
}

export function Breakdowns({ usage: { total, agents, purposes, tasks, rules, models } }: { usage: Usage }): ReactNode {
  const t = useTranslations("usage.by");
  const purposeOf = (purpose: string): string => {
    const known = PURPOSES.find((each) => each === purpose);
    return known ? t(`purposes.${known}`) : purpose;
  };
  return (
    <>
      <Shares
        id="agents"
        title={t("agent")}
        of={total}
        shares={agents.map(({ id, name, ...spend }) => ({
          key: id ?? "",
          name: name ?? (id ? t("deletedAgent", { id }) : t("noAgent")),
          spend,
        }))}
      />
      <Shares
        id="purposes"
        title={t("purpose")}
        of={total}
        shares={purposes.map(({ purpose, ...spend }) => ({ key: purpose, name: purposeOf(purpose), spend }))}
      />
      <Shares
        id="tasks"
        title={t("task")}
        note={tasks.top.some(({ ruleId }) => ruleId) ? t("overlap") : undefined}
        of={total}
        shares={ranked(tasks, (task) => ({ ...taskShare(task), parts: task.workers.map(taskShare) }), [
          t("otherTasks"),
          t("deletedTasks"),
        ])}
      />
      <Shares
        id="rules"
        title={t("rule")}
        of={total}
        shares={ranked(
          rules,
          ({ id, number, title, ...spend }) => ({ key: id, name: `R${number} ${title}`, href: `/rules/${id}`, spend }),
          [t("otherRules"), t("deletedRules")],
        )}
      />
      <Shares
        id="models"
        title={t("model")}
        of={total}
        shares={models.map(({ name, ...spend }) => ({ key: name, name, spend }))}
      />
    </>
  );
}
