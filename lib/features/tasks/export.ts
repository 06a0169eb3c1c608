import { localTime } from "@/lib/core/runs/markup";
import type { Step } from "@/lib/core/runs/steps";
import { dollars } from "@/lib/platform/money";
import { ById, type Procedure, procedure } from "@/lib/platform/operation";
import { escapeMarkdown, fenced } from "@/lib/platform/text";
import { nameOf } from "./tasks";
import { TEXTS } from "./texts";
import { getTaskDetails } from "./views";

function stepBlocks(
  { kind, name, state, input, output, inputTokens, cachedTokens, outputTokens, costUsd }: Step,
  index: number,
): string[] {
  const cached = cachedTokens > 0 ? `${cachedTokens} cached` : "";
  const cost =
    kind === "tool"
      ? []
      : [`${inputTokens} + ${outputTokens} tokens`, cached, costUsd === null ? "" : dollars(costUsd)];
  const heading = escapeMarkdown([`${index + 1}. ${name}`, state, ...cost].filter(Boolean).join(" · "));
  return [`### ${heading}`, ...[input, output].flatMap((text) => (text ? [fenced(text)] : []))];
}

export const exportTask: Procedure<ById, { name: string; markdown: string }> = procedure(
  ById,
  async (ctx, user, where) => {
    const task = await getTaskDetails.run(ctx, user, where);
    const { export: t, status } = TEXTS[user.locale];
    const unpriced = task.unpricedTokens > 0 ? ` (${t.unpriced(task.unpricedTokens.toLocaleString(user.locale))})` : "";
    const when = (at: Date): string => localTime(at, user.timezone).replace(/^\S+ /, "");
    const section = (title: string, blocks: string[]): string[] =>
      blocks.length > 0 ? [`## ${title}`, ...blocks] : [];
    const files = task.folder.files.map(({ path }) => `- ${escapeMarkdown(path)}`).join("\n");
    const workers = task.workers.map((each) => `- ${escapeMarkdown(nameOf(each))} · ${status[each.status]}`).join("\n");
    const blocks = [
      `# ${escapeMarkdown(nameOf(task))}`,
      `- ${t.status}: ${status[task.status]}\n- ${t.spent}: ${escapeMarkdown(dollars(task.spentUsd))} / ${dollars(task.budgetUsd)}${unpriced}`,
      ...section(t.goal, [fenced(task.goal)]),
      ...section(
        t.messages,
        task.messages.flatMap(({ mine, text, createdAt }) => [
          `### ${mine ? t.you : t.agent} · ${when(createdAt)}`,
          mine ? fenced(text) : text,
        ]),
      ),
      ...section(TEXTS[user.locale].workers.title, workers ? [workers] : []),
      ...section(t.files, files ? [files] : []),
      ...(task.folderRemovedAt ? [t.folderRemoved(when(task.folderRemovedAt))] : []),
      ...(task.transcript.removedAt ? [t.transcriptRemoved(when(task.transcript.removedAt))] : []),
      ...task.runs.flatMap(({ createdAt, failure, steps }, index) =>
        section(`${t.run(index + 1)} · ${when(createdAt)}`, [
          ...steps.flatMap(stepBlocks),
          ...(failure ? [failure] : []),
        ]),
      ),
    ];
    return { name: `task-${task.number}.md`, markdown: `${blocks.join("\n\n")}\n` };
  },
);
