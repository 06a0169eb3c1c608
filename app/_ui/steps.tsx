"use client";

import {
  AlarmClock,
  AppWindow,
  BookOpen,
  Braces,
  Brain,
  CalendarDays,
  Camera,
  ChartColumn,
  ChevronRight,
  Download,
  FilePen,
  FileText,
  FolderGit2,
  GitPullRequestDraft,
  Globe,
  Inbox,
  KeyRound,
  ListChecks,
  LogIn,
  type LucideIcon,
  MousePointerClick,
  Plug,
  Search,
  SearchCheck,
  Send,
  Sparkle,
  SquareTerminal,
  Table2,
  TextCursorInput,
  Trash2,
  Wrench,
} from "lucide-react";
import { useMessages, useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import type { Step } from "@/lib/core/runs/steps";
import { visible } from "@/lib/platform/text";
import { linesOf, parsed } from "./arguments";
import { cx } from "./cx";
import { Took, useSpending } from "./run-figures";
import { argument, subjectOf, submitted } from "./step-subject";

/** `about` is the argument that the step's line names. */
const TOOLS = {
  web_read: { Icon: Globe, about: "url" },
  web_search: { Icon: Search, about: "query" },
  file_read: { Icon: FileText, about: "path" },
  file_write: { Icon: FilePen, about: "path" },
  file_edit: { Icon: FilePen, about: "path" },
  file_delete: { Icon: Trash2, about: "path" },
  http_request: { Icon: Send, about: "url" },
  secret_list: { Icon: KeyRound, about: null },
  effect_settle: { Icon: SearchCheck, about: null },
  file_list: { Icon: FileText, about: null },
  file_search: { Icon: Search, about: null },
  task_start: { Icon: ListChecks, about: "title" },
  task_update: { Icon: ListChecks, about: "number" },
  task_answer: { Icon: ListChecks, about: "number" },
  task_delegate: { Icon: ListChecks, about: null },
  task_stop: { Icon: ListChecks, about: "number" },
  task_find: { Icon: ListChecks, about: null },
  rule_create: { Icon: AlarmClock, about: null },
  rule_list: { Icon: AlarmClock, about: null },
  rule_update: { Icon: AlarmClock, about: null },
  rule_delete: { Icon: AlarmClock, about: null },
  rule_run: { Icon: AlarmClock, about: null },
  workload_save: { Icon: AlarmClock, about: null },
  workload_try: { Icon: AlarmClock, about: null },
  workload_backlog: { Icon: AlarmClock, about: null },
  background_pause: { Icon: AlarmClock, about: null },
  shell_exec: { Icon: SquareTerminal, about: "command" },
  shell_output: { Icon: SquareTerminal, about: null },
  shell_stop: { Icon: SquareTerminal, about: null },
  python_run: { Icon: Braces, about: "code" },
  python_list: { Icon: Braces, about: null },
  python_reset: { Icon: Braces, about: null },
  browser_open: { Icon: AppWindow, about: "url" },
  browser_read: { Icon: AppWindow, about: null },
  browser_click: { Icon: MousePointerClick, about: null },
  browser_type: { Icon: TextCursorInput, about: null },
  browser_screenshot: { Icon: Camera, about: null },
  browser_download: { Icon: Download, about: null },
  browser_login: { Icon: LogIn, about: "url" },
  table_query: { Icon: Table2, about: null },
  document_write: { Icon: FilePen, about: "path" },
  chart_write: { Icon: ChartColumn, about: "path" },
  item_save: { Icon: ListChecks, about: null },
  item_list: { Icon: ListChecks, about: null },
  calendar_list: { Icon: CalendarDays, about: null },
  calendar_free: { Icon: CalendarDays, about: null },
  calendar_change: { Icon: CalendarDays, about: null },
  calendar_blocks: { Icon: CalendarDays, about: null },
  calendar_import: { Icon: CalendarDays, about: null },
  github_read: { Icon: FolderGit2, about: "action" },
  github_prepare: { Icon: GitPullRequestDraft, about: "action" },
  github_publish: { Icon: Send, about: null },
  recall: { Icon: Search, about: null },
  daily_plan: { Icon: CalendarDays, about: null },
  memory_save: { Icon: Brain, about: null },
  memory_update: { Icon: Brain, about: null },
  memory_forget: { Icon: Brain, about: null },
  profile_set: { Icon: Brain, about: null },
  outbox_list: { Icon: Inbox, about: null },
  outbox_send: { Icon: Inbox, about: null },
  skill_use: { Icon: BookOpen, about: "name" },
  skill_read: { Icon: BookOpen, about: "path" },
  skill_save: { Icon: BookOpen, about: "name" },
  tool_search: { Icon: Wrench, about: null },
};

const REPORTS = ["progress", "needs_you", "done", "failed"] as const;

function isKnown(name: string): name is keyof typeof TOOLS {
  return Object.hasOwn(TOOLS, name);
}

function readable(input: string): string {
  const value = parsed(input);
  return visible(typeof value === "object" && value !== null ? linesOf(value) : input);
}

function useWording(step: Step): { Icon: LucideIcon; title: string } {
  const t = useTranslations("chat.steps");
  const timeline = useTranslations("context.timeline");
  const { kind, name } = step;
  if (kind === "compaction" && !name) return { Icon: Sparkle, title: timeline("local") };
  if (kind !== "tool") return { Icon: Sparkle, title: t(`kind.${kind}`) };
  const report = name === "task_report" && REPORTS.find((status) => status === argument(step, "status"));
  if (report) return { Icon: ListChecks, title: t(`report.${report}`) };
  const form = submitted(step);
  if (form) return { Icon: Send, title: t("submit", { subject: form }) };
  const other = { Icon: Wrench, title: t("other", { name }) };
  const [, server, tool] = /^mcp_([^_]+)_(.+)/.exec(name) ?? [];
  if (server) return { Icon: Plug, title: t("other", { name: `${server} · ${tool}` }) };
  if (!isKnown(name)) return other;
  const { Icon, about } = TOOLS[name];
  const subject = about ? subjectOf(step, about) : "";
  return about && !subject ? other : { Icon, title: t(`tool.${name}`, { subject }) };
}

const TONES = {
  started: "text-accent",
  failed: "text-danger",
  refused: "text-danger",
  expired: "text-muted",
  unknown: "text-warn",
};

/** On whose word it ran or did not, and what came of it unless it simply worked. */
function Marks({ step: { state, verdict, finding } }: { step: Step }): ReactNode {
  const t = useTranslations("chat.steps");
  const verdicts: Record<string, string> = useMessages().chat.steps.verdict;
  const why = verdicts[verdict ?? ""];
  const found = finding && t(`finding.${finding.happened === null ? "said" : finding.happened ? "yes" : "no"}`);
  return (
    <>
      {why && <span className="text-xs font-medium text-muted">{why}</span>}
      {state !== "ok" && !(state === "refused" && why) && (
        <span className={cx("text-xs font-medium", found ? "text-muted" : TONES[state])}>
          {found ?? t(`state.${state}`)}
        </span>
      )}
    </>
  );
}

function Text({ label, children }: { label: string; children: string | null }): ReactNode {
  if (!children) return null;
  return (
    <div>
      <p className="mb-1 text-xs text-muted">{label}</p>
      <pre
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        className="max-h-64 overflow-y-auto rounded-control bg-sunken px-3 py-2.5 font-mono text-xs wrap-anywhere whitespace-pre-wrap"
      >
        {children}
      </pre>
    </div>
  );
}

const LINE = "flex min-h-11 items-start gap-2.5 py-2.75 text-sm desk:min-h-8 desk:py-1.25";

function StepRow({ step }: { step: Step }): ReactNode {
  const t = useTranslations("chat.steps");
  const { Icon, title } = useWording(step);
  // A long task has hundreds of steps, so their texts enter the page only when asked for.
  const [open, setOpen] = useState(false);
  const { kind, name, finding, input, output, cause, tookMs } = step;
  const usage = useSpending([step]);
  const line = (
    <>
      <Icon className="mt-0.75 size-4 text-muted" />
      <span className="flex min-w-0 flex-wrap items-baseline gap-x-2.5">
        <span className="max-w-full truncate">{title}</span>
        <Marks step={step} />
        {kind !== "tool" && <span className="min-w-0 text-xs text-muted">{[name, ...usage].join(" · ")}</span>}
        {cause && (
          <span data-cause className="w-full text-xs wrap-anywhere text-muted">
            {visible(cause)}
          </span>
        )}
      </span>
      <span className="ms-auto shrink-0 pt-0.25 text-xs text-muted tabular-nums">
        {tookMs !== null && <Took ms={tookMs} />}
      </span>
    </>
  );
  // The padding is where other rows have their chevron, so that times line up.
  if (!input && !output) return <li className={cx(LINE, "pe-5")}>{line}</li>;
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary className={cx(LINE, "group/step list-none rounded-md [&::-webkit-details-marker]:hidden")}>
          {line}
          <ChevronRight
            className={cx(
              "mt-1 -ms-1 size-3.5 text-edge transition-transform group-hover/step:text-ink",
              open && "rotate-90",
            )}
          />
        </summary>
        {open && (
          <div className="flex flex-col gap-2.5 ps-6.5 pb-3">
            <Text label={t("input")}>{input && readable(input)}</Text>
            <Text label={t("output")}>{output}</Text>
            {finding && (
              <Text label={t(`foundBy.${finding.by}`)}>
                {finding.evidence || t(`finding.${finding.happened ? "yes" : "no"}`)}
              </Text>
            )}
          </div>
        )}
      </details>
    </li>
  );
}

/** Steps in plain words, each opening to its input and output. */
export function Steps({ steps }: { steps: Step[] }): ReactNode {
  return (
    <ol>
      {steps.map((step) => (
        <StepRow key={step.id} step={step} />
      ))}
    </ol>
  );
}
