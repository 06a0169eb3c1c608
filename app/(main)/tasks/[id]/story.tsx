import { ArrowUpRight } from "lucide-react";
import Link from "next/link";
import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Asked } from "@/app/_ui/asked";
import { CopyButton } from "@/app/_ui/copy-button";
import { FileChips } from "@/app/_ui/file-chip";
import { Fold } from "@/app/_ui/fold";
import { nameOf } from "@/app/_ui/format";
import { Markdown } from "@/app/_ui/markdown";
import { Time } from "@/app/_ui/time";
import { wasRemoved } from "@/lib/features/tasks/folder";
import type { TaskDetails, TaskMessage } from "@/lib/features/tasks/views";
import { linkedFiles } from "./files";

const SHORT_GOAL = 280;
/** Each of its messages opens with the task's name, which this page has in its heading. */
const NAME = /^\*\*.*\*\*\n\n/;

function Bubble({ children }: { children: string }): ReactNode {
  return (
    <p className="max-w-[85%] rounded-[1.25rem] rounded-ee-md bg-fill px-4 py-2 whitespace-pre-wrap">{children}</p>
  );
}

function Request({ task: { origin, goal, agentId, caller } }: { task: TaskDetails }): ReactNode {
  const outside = useTranslations("callers");
  const t = useTranslations("tasks");
  return (
    <div className="flex flex-col">
      {origin && (
        <div className="flex flex-col items-end">
          {origin.text && <Bubble>{origin.text}</Bubble>}
          {origin.chatApp ? (
            <p className="py-2 text-xs text-muted">{t("from", { app: origin.chatApp })}</p>
          ) : (
            <Link
              href={`/chat/${encodeURIComponent(agentId)}?m=${origin.messageId}`}
              prefetch={false}
              className="flex min-h-11 items-center gap-1 rounded-md text-xs text-muted hover:text-ink desk:min-h-8"
            >
              {t("origin")}
              <ArrowUpRight className="size-3.5" />
            </Link>
          )}
        </div>
      )}
      {caller && <p className="text-sm text-muted">{outside("handed", { caller })}</p>}
      <Fold summary={t("goal")} open={goal.length <= SHORT_GOAL}>
        <p className="ps-5 text-sm whitespace-pre-wrap text-muted">{goal}</p>
      </Fold>
    </div>
  );
}

function Said({ task, message }: { task: TaskDetails; message: TaskMessage }): ReactNode {
  const t = useTranslations("money.keeping");
  const gone = message.files.filter(({ path }) => wasRemoved(task.folder.path, path));
  const files = linkedFiles(
    task,
    message.files.filter((file) => !gone.includes(file)),
  );
  if (message.mine) {
    return (
      <div className="flex flex-col items-end gap-2">
        {message.text && <Bubble>{message.text}</Bubble>}
        <FileChips files={files} />
      </div>
    );
  }
  if (message.need) return <Asked need={message.need} />;
  const text = task.parent ? message.text : message.text.replace(NAME, "");
  return (
    <article className="flex flex-col gap-3">
      <Markdown files={linkedFiles(task, message.files)}>{text}</Markdown>
      <FileChips files={files} />
      {gone.length > 0 && <p className="text-sm text-muted">{t("gone", { names: gone.map(nameOf).join(", ") })}</p>}
      <div className="-my-2 -ms-3 flex items-center gap-1 text-xs text-muted desk:-ms-2">
        <CopyButton text={text} />
        <Time at={message.createdAt} />
      </div>
    </article>
  );
}

/** What was asked and what was said since, then any open need that has no message. */
export function Story({ task }: { task: TaskDetails }): ReactNode {
  const unsaid = task.needs.filter(({ id }) => !task.messages.some(({ need }) => need?.id === id));
  // A worker's failure goes to its parent, and opens no need.
  const failure = task.parent && task.runs.at(-1)?.failure;
  return (
    <>
      <Request task={task} />
      {task.messages.map((message) => (
        <Said key={message.id} task={task} message={message} />
      ))}
      {failure && <Markdown>{failure}</Markdown>}
      {unsaid.map((need) => (
        <Asked key={need.id} need={need} titled={task.workers.some(({ id }) => id === need.taskId)} />
      ))}
    </>
  );
}
