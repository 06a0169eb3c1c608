import { z } from "zod";
import { plainText } from "@/lib/adapters/channels/markdown";
import { optionIn } from "@/lib/core/needs/read-answer";
import { oneLine } from "@/lib/platform/text";
import { prose } from "../everyday/card";
import { wordFor } from "../everyday/format";
import { t } from "../language";
import { narrowed, note } from "../output";
import { type Conversation, type File, type MessageItem, type Need, type Step, type Task, Timeline } from "../shapes";
import { putCause, putToPerson, RESTORED } from "./asking";
import { conclude, deliver, isNew, isStreaming, type Watch } from "./watch";

const Sent = z.object({ id: z.string(), createdAt: z.string() });
type Sent = z.infer<typeof Sent>;

const COMMAND = /^\s*[/／]/;

export function send(
  { client }: Pick<Watch, "client">,
  { id, agentId }: Conversation,
  content: string,
  files: File[] = [],
): Promise<Sent> {
  return client.post("/messages", { to: `agent:${agentId}`, conversationId: id, content, files }, Sent);
}

export function timelineOf({ client }: Pick<Watch, "client">, { id }: Conversation, query: string): Promise<Timeline> {
  return client.get(`/conversations/${id}/timeline?${query}`, Timeline);
}

export const messagesIn = (items: Timeline["items"]): MessageItem[] => items.filter((item) => item.type === "message");

/** The approval that these words would settle as a message, which only its card or `errand answer` may do. */
export async function approvalMeant(
  watch: Pick<Watch, "client">,
  conversation: Conversation,
  text: string,
): Promise<Need | null> {
  const { need } =
    messagesIn((await timelineOf(watch, conversation, "count=20")).items).findLast(({ mine }) => !mine) ?? {};
  return need?.state === "open" && need.kind === "approval" && optionIn(need.options, text) > 0 ? need : null;
}

/** The model's Markdown stays as it is. The lines that code adds lose their escapes. */
const replyText = (text: string): string => text.replace(/^▸ .*/gm, plainText);

function showStep(watch: Watch, { id, name, state, input, compacted }: Step): void {
  if (state === "started" || !isNew(watch, id) || !process.stderr.isTTY) return;
  watch.stream.cut();
  const what = compacted ? t("history compacted", "历史已压缩") : name;
  const line = `· ${what}${state === "ok" ? "" : ` (${wordFor(state)})`} ${oneLine(input ?? "")}`;
  note(narrowed(prose(line), (process.stderr.columns || 80) - 1), "dim");
}

/** Shows what the turn has said and done since the last look, and puts its needs to the person. */
async function showNew(
  watch: Watch,
  { agentId }: Conversation,
  items: Timeline["items"],
  failed: boolean,
): Promise<void> {
  // The words before a call are listed only once it is approved, which is too late to say them.
  const passed = items.findLastIndex(({ type, id }) => type === "message" && watch.seen.has(id));
  for (const [at, item] of items.entries()) {
    if (item.type === "steps") for (const step of item.steps) showStep(watch, step);
    else if (item.type === "words") {
      if (isNew(watch, item.id) && at > passed && isStreaming()) watch.stream.finish(item.text);
    } else if (!item.mine && item.class === "reply" && isNew(watch, item.id)) {
      const isFailure = failed && item === messagesIn(items).findLast((each) => each.class === "reply");
      if (item.need) {
        if (item.need.state === "open" && !watch.signal.aborted) await putToPerson(watch, item.need);
      } else if (isFailure) {
        watch.stream.cut();
        note(prose(plainText(item.text)), "red");
        await deliver(watch, agentId, item, "");
      } else await deliver(watch, agentId, item, replyText(item.text));
    }
  }
}

/** The tasks that a message started, went to or answered. */
function tasksAfter(messages: MessageItem[], sent: Sent, hadTurn: boolean): Task[] {
  const at = messages.findIndex(({ id }) => id === sent.id);
  const [before, mine] = [messages[at - 1], messages[at]];
  const answered =
    !hadTurn && before?.need?.state === "answered" && !COMMAND.test(mine?.text ?? "") ? before : undefined;
  const replies = messages.slice(at + 1).filter((message) => message.class === "reply");
  const touched = [mine, answered, ...replies]
    .flatMap((message) => message?.task ?? [])
    .filter(({ endedAt, status }) => endedAt === null || (endedAt >= sent.createdAt && status !== "stopped"));
  return [...new Map([...(mine?.started ?? []), ...touched].map((task) => [task.id, task])).values()];
}

/** Follows the reply to a message, and gives the tasks that go on from it. Ctrl-C stops the reply. */
export async function followTurn(watch: Watch, conversation: Conversation, sent: Sent): Promise<Task[]> {
  const { feed, signal, report } = watch;
  const never = new AbortController().signal;
  const read = (): Promise<Timeline> => timelineOf(watch, conversation, `count=1&reach=${sent.id}`);
  let stopped = false;
  for (;;) {
    // Taken first, so that no draft is shown before the steps that came before it.
    const drafts = feed.drafts();
    const { items, latest } = await read();
    const turn = latest && (latest.endedAt === null || latest.endedAt >= sent.createdAt) ? latest : null;
    const at = items.findIndex(({ id }) => id === sent.id);
    await showNew(watch, conversation, items.slice(at + 1), turn?.outcome === "failed");
    const messages = messagesIn(items);
    const tasks = tasksAfter(messages, sent, turn !== null);

    const [mine, next] = messages.slice(messages.findIndex(({ id }) => id === sent.id));
    if (mine?.screening === "blocked") {
      conclude(watch, "failed");
      return [];
    }
    if (mine?.screening === "waiting") {
      if (signal.aborted && !stopped) {
        await send(watch, conversation, "/stop");
        stopped = true;
      } else {
        watch.status.update(t("Waiting for a hook…", "正在等钩子检查…"));
        await feed.next(stopped ? never : signal);
      }
      continue;
    }
    const asked = COMMAND.test(mine?.text ?? "");
    // Code answers a command at once, and leaves an earlier turn waiting as it was.
    const passed =
      asked && turn?.state === "waiting" && turn.createdAt < sent.createdAt && next?.class === "reply" && !next.need;
    if (!turn || turn.outcome || passed) {
      // A turn that /stop or /new ended is what was asked for.
      if (turn?.outcome === "stopped" && !asked && !stopped) note(t("The reply was stopped.", "回复已停止。"), "red");
      conclude(
        watch,
        stopped ? "interrupted" : asked && turn?.outcome === "stopped" ? "done" : (turn?.outcome ?? "done"),
      );
      if (report.needs.length > 0) conclude(watch, "waiting");
      return tasks;
    }
    if (signal.aborted && !stopped) {
      watch.stream.cut();
      watch.status.update(t("Stopping… Press Ctrl-C again to leave at once.", "正在停止…再按一次 Ctrl-C 可直接退出。"));
      if ((await read()).latest?.endedAt === null) await send(watch, conversation, "/stop");
      [stopped, report.needs] = [true, []];
      continue;
    }
    if (turn.state !== "running" && !stopped) {
      // A turn that waits with no need of its own waits for a limit.
      if (report.needs.length === 0) await putCause(watch, turn.state === "waiting" ? "limit" : RESTORED);
      if (report.needs.length > 0 && !signal.aborted) {
        conclude(watch, "waiting");
        return tasks;
      }
    }
    watch.status.update(
      turn.retryAt
        ? t("The model did not answer. Trying again…", "模型没有响应，正在重试…")
        : t("Working…", "正在处理…"),
    );
    const showDraft = (all: typeof drafts): void => void (isStreaming() && watch.stream.draft(all[turn.id] ?? ""));
    showDraft(drafts);
    while (!(await feed.next(stopped ? never : signal))) showDraft(feed.drafts());
  }
}
