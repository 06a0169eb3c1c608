import { Bell, ChevronRight, CornerDownRight, Reply, Sunrise } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import { memo, type ReactNode } from "react";
import { Asked } from "@/app/_ui/asked";
import { Button, IconButton } from "@/app/_ui/button";
import { CopyButton } from "@/app/_ui/copy-button";
import { cx } from "@/app/_ui/cx";
import { nameOf } from "@/app/_ui/format";
import { Markdown } from "@/app/_ui/markdown";
import { NeedActions } from "@/app/_ui/need";
import { StatusChip } from "@/app/_ui/status-chip";
import { Time } from "@/app/_ui/time";
import type { Need } from "@/lib/core/needs/needs";
import type { MessageItem } from "@/lib/features/chat/timeline";
import type { Task } from "@/lib/features/tasks/views";
import { fileUrl } from "@/lib/features/workspace/url";
import type { FileRef } from "@/lib/platform/files/types";
import type { Draft } from "./draft";
import { excerpt, TITLE } from "./excerpt";
import { Files } from "./files";
import { BranchButton } from "./start";
import { useTurnTimeline } from "./turn-timeline";
import type { Outgoing } from "./use-sending";

/** Starts each closing line of a reply that code wrote about what a tool did. */
const RECEIPT = /(?:^|\n\n)▸ /;

const ARTICLE =
  "group/message -mx-3 scroll-my-4 rounded-2xl px-3 py-1.5 outline-none transition-colors duration-700 data-marked:bg-accent-soft data-marked:duration-0";
/** With a mouse, a message's buttons wait to be pointed at or tabbed to. */
const SHY =
  "transition-opacity desk:opacity-0 desk:group-focus-within/message:opacity-100 desk:group-hover/message:opacity-100";

type Place = { agentId: string; branchable: boolean; onReveal(id: string): void };

/** Every refresh brings new objects, so parsing is skipped by comparing what they hold. */
export const Prose = memo(
  function Prose({ agentId, text, files = [] }: { agentId: string; text: string; files?: FileRef[] }): ReactNode {
    return <Markdown files={files.map(({ path }) => ({ name: path, url: fileUrl(agentId, path) }))}>{text}</Markdown>;
  },
  (before, after) => before.text === after.text && JSON.stringify(before.files) === JSON.stringify(after.files),
);

function TaskChip({ task }: { task: Task }): ReactNode {
  return (
    <Link
      href={`/tasks/${task.id}`}
      prefetch={false}
      className="flex min-h-11 max-w-full animate-appear items-center gap-3 rounded-control bg-raised px-3 text-sm shadow-lift transition-colors hover:bg-fill desk:min-h-9"
    >
      <span className="truncate font-medium">
        <span className="font-normal text-muted">#{task.number}</span> {task.title}
      </span>
      <StatusChip status={task.status} />
    </Link>
  );
}

type Said = Pick<MessageItem, "text" | "files" | "quote">;

function Bubble({
  agentId,
  branchable,
  onReveal,
  said,
  beside,
}: Place & { said: Said; beside?: ReactNode }): ReactNode {
  const t = useTranslations("chat");
  const { text, files, quote } = said;
  return (
    <>
      {quote && (
        <button
          type="button"
          title={t("quoted")}
          onClick={() => onReveal(quote.id)}
          className="-mt-2 -mb-3 flex min-h-11 max-w-[85%] items-center gap-1.5 rounded-md px-1 text-xs text-muted hover:text-ink desk:mt-0 desk:-mb-1 desk:min-h-6 desk:max-w-96"
        >
          <Reply className="size-3.5" />
          <span className="truncate">{excerpt(quote.text) || t("attachment")}</span>
        </button>
      )}
      <div className="flex w-full items-end justify-end gap-0.5">
        <div className={cx("flex shrink-0 justify-end desk:mb-1", branchable ? "min-w-22" : "min-w-11")}>{beside}</div>
        <div className="flex min-w-0 flex-col items-end gap-2 desk:max-w-[80%]">
          <Files agentId={agentId} files={files} className="justify-end" />
          {text && (
            <p className="max-w-full rounded-2xl rounded-ee-md bg-fill px-4 py-2.5 whitespace-pre-wrap">{text}</p>
          )}
        </div>
      </div>
    </>
  );
}

function Screened({ screening }: { screening: NonNullable<MessageItem["screening"]> }): ReactNode {
  const t = useTranslations("hooks.screening");
  const look = { waiting: "running", blocked: "paused", stopped: "stopped" } as const;
  return <StatusChip status={look[screening]} label={t(screening)} />;
}

const SOURCE =
  "-mt-2 -mb-1.5 flex min-h-11 w-fit max-w-full items-center gap-1 rounded-md text-sm font-medium text-muted desk:my-0 desk:min-h-7";

/** Leads to the task or rule that a message is from or about. */
function Source({ href, icon, children }: { href: string | null; icon?: ReactNode; children: string }): ReactNode {
  const name = (
    <>
      {icon}
      <span className="truncate">{children}</span>
    </>
  );
  if (!href) return <p className={SOURCE}>{name}</p>;
  return (
    <Link href={href} prefetch={false} className={cx(SOURCE, "hover:text-ink")}>
      {name}
      <ChevronRight className="size-3.5" />
    </Link>
  );
}

/** The person's own words, so they stay as they were typed. */
function Reminder({ message: { text, ruleId, itemId, planDay, need } }: { message: MessageItem }): ReactNode {
  const t = useTranslations("chat");
  const about = itemId ? `/planner/items/${itemId}` : ruleId && `/rules/${ruleId}`;
  const [Icon, href] = planDay ? [Sunrise, `/planner?day=${planDay}`] : [Bell, about];
  return (
    <>
      <Source href={href} icon={<Icon className="me-0.5 size-3.5 text-accent" />}>
        {t(planDay ? "dailyPlan" : "reminder")}
      </Source>
      <p className="whitespace-pre-wrap">{text}</p>
      {need && (
        <div className="mt-3">
          <NeedActions need={need} />
        </div>
      )}
    </>
  );
}

function sourceOf({ class: kind, text, task, ruleId }: MessageItem): { href: string; name: string } | null {
  const title = kind === "reply" ? undefined : TITLE.exec(text)?.[1];
  if (title === undefined) return null;
  if (task) return { href: `/tasks/${task.id}`, name: `#${task.number} ${task.title}` };
  return ruleId ? { href: `/rules/${ruleId}`, name: excerpt(title) } : null;
}

/** Shown from the need and not from its message, where a line of the call could pass for a receipt. */
function AboutCall({ need }: { need: Need }): ReactNode {
  const { taskId, ruleId, title, state } = need;
  const href = taskId ? `/tasks/${taskId}` : ruleId ? `/rules/${ruleId}` : null;
  return (
    <>
      {(href || state === "open") && <Source href={href}>{title}</Source>}
      <div className="mt-1">
        <Asked need={need} />
      </div>
    </>
  );
}

function AgentWords({ agentId, message }: { agentId: string; message: MessageItem }): ReactNode {
  const t = useTranslations("chat");
  const { text, files, need, ruleId, itemId } = message;
  if (need && ["approval", "reconcile", "skill_draft"].includes(need.kind)) return <AboutCall need={need} />;
  const source = sourceOf(message);
  const [words = "", ...receipts] =
    message.class === "reply" ? text.split(RECEIPT) : [source ? text.replace(TITLE, "") : text];
  const embedded = [...words.matchAll(/!\[[^\]\n]{0,200}\]\(([^)\n]{1,500})\)/g)].map(([, target]) => target).join();
  return (
    <>
      {source && <Source href={source.href}>{source.name}</Source>}
      <Prose agentId={agentId} text={words} files={files} />
      {receipts.map((line) => (
        <div key={line} className="mt-1 flex gap-1.5 text-sm text-muted *:min-w-0">
          <CornerDownRight className="mt-1 size-3.5" />
          <Prose agentId={agentId} text={line} />
        </div>
      ))}
      {message.class === "reply" && ruleId && (
        <div className="mt-1">
          <Source href={`/rules/${ruleId}`}>{t("openRule")}</Source>
        </div>
      )}
      {itemId && !need && (
        <div className="mt-1">
          <Source href={`/planner/items/${itemId}`}>{t("openItem")}</Source>
        </div>
      )}
      <Files agentId={agentId} files={files.filter((file) => !embedded.includes(nameOf(file)))} className="mt-3" />
      {need && (
        <div className="mt-3">
          <NeedActions need={need} />
        </div>
      )}
    </>
  );
}

type Props = Place & {
  conversationId: string | null;
  message: MessageItem;
  /** The message after it. */
  next?: MessageItem;
  agentName: string;
  onReply(quote: Draft["quote"]): void;
};

export function Message({ conversationId, message, next, agentName, onReply, ...place }: Props): ReactNode {
  const t = useTranslations("chat");
  const { id, mine, text, files, task, started, createdAt } = message;
  const quote = (): Draft["quote"] => ({
    id,
    text: excerpt(text) || files.map(nameOf).join(", "),
    task: task && `#${task.number} ${task.title}`,
  });
  const reply = (
    <IconButton label={t("reply")} onClick={() => onReply(quote())}>
      <Reply />
    </IconButton>
  );
  const timeline = useTurnTimeline(message.runId);
  const branch = place.branchable && conversationId && <BranchButton conversationId={conversationId} messageId={id} />;
  const frame = { id: `m-${id}`, tabIndex: -1, "aria-label": mine ? t("you") : agentName };

  if (mine) {
    // A follow-up that names its task is passed on by the agent, so only the reply knows where it went.
    const wentTo = task ?? (next?.class === "reply" ? next.task : null);
    const beside = (
      <div className={cx("flex items-center text-xs text-muted", SHY)}>
        <Time at={createdAt} className="me-1 hidden desk:inline" />
        {branch}
        {reply}
      </div>
    );
    return (
      <article {...frame} className={cx(ARTICLE, "flex flex-col items-end gap-2")}>
        <Bubble {...place} said={message} beside={beside} />
        {message.screening && <Screened screening={message.screening} />}
        {(wentTo && started.length === 0 ? [wentTo] : started).map((each) => (
          <TaskChip key={each.id} task={each} />
        ))}
      </article>
    );
  }
  return (
    <article {...frame} className={cx(ARTICLE, "pb-0")}>
      {message.class === "reminder" ? (
        <Reminder message={message} />
      ) : (
        <AgentWords agentId={place.agentId} message={message} />
      )}
      <div
        className={cx(
          "-ms-3 flex items-center text-xs text-muted desk:-ms-2",
          !["result", "reminder"].includes(message.class) && !timeline.panel && SHY,
        )}
      >
        {reply}
        <CopyButton text={text} />
        {branch}
        {timeline.button}
        <Time at={createdAt} className="ms-2" />
      </div>
      {timeline.panel}
    </article>
  );
}

type UnsentProps = Place & { outgoing: Outgoing; onRetry(): void; onEdit(): void };

/** The person's message before the timeline has it. It has the same shape, so nothing moves when it does. */
export function Unsent({ outgoing: { draft, error }, onRetry, onEdit, ...place }: UnsentProps): ReactNode {
  const t = useTranslations();
  return (
    <article aria-label={t("chat.you")} className={cx(ARTICLE, "flex flex-col items-end gap-2")}>
      <Bubble {...place} said={draft} />
      {error && (
        <>
          <p role="alert" className="text-end text-xs text-danger">
            {t("chat.notSent", { reason: error })}
          </p>
          <div className="flex gap-2">
            <Button variant="ghost" onClick={onEdit}>
              {t("chat.edit")}
            </Button>
            <Button onClick={onRetry}>{t("common.retry")}</Button>
          </div>
        </>
      )}
    </article>
  );
}
