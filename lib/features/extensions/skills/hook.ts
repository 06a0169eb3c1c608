import { inert } from "@/lib/core/runs/markup";
import { type Hook, kindOf } from "@/lib/core/runs/run";
import { PREVIEW_LENGTH } from "@/lib/core/runs/tool";
import { type InUse, narrowing, takingUp } from "@/lib/core/runs/using";
import { TASK } from "@/lib/features/tasks/row";
import { inUseBy } from "@/lib/features/tasks/using";
import { instructionsOf, inUse, termsOf } from "./prompts";
import { findStored } from "./store";
import { USE } from "./tool-names";
import { loadsOf } from "./tools";

/** Puts in use, from a run's start, the skills that the person chose for it and those that its task or rule was handed. */
export const skillsHook: Hook = {
  async pin(tx, user, run, pins) {
    const handed = run.kind === TASK ? await inUseBy(tx, run.subject) : (pins.using ?? []);
    // A group is shown no skill, but a rule that is moved there gains no tool by that.
    if (pins.group) return { ...pins, using: narrowing(handed) };
    const names = [...handed.map(({ name }) => name), ...(pins.guides ?? [])];
    if (names.length === 0) return pins;
    const skills = (await findStored(tx, user.id, names)).filter(({ enabled }) => enabled);
    const loads = [...(pins.loads ?? []), ...skills.flatMap((skill) => loadsOf(tx, skill))];
    // What a task was handed still narrows it, although the skill has changed or gone since.
    const start: { using: InUse[]; lists: [] } = { using: handed, lists: [] };
    return { ...pins, loads, using: skills.map(inUse).reduce(takingUp, start).using };
  },

  async context(scope, user, run, { earlier }) {
    const { using = [], guides = [], group } = run.pins;
    const names = group ? [] : [...new Set([...using.map(({ name }) => name), ...guides])];
    if (names.length === 0) return earlier.length > 0 ? { text: "No skill is in use now.", fleeting: true } : null;
    const skills = (await findStored(scope, user.id, names)).filter(({ enabled }) => enabled);
    const begun = (await scope.db.step.count({ where: { runId: run.id } })) > 0;
    const parts = names.map((name) => {
      const skill = skills.find((each) => each.name === name);
      if (!skill) return `The skill ${inert(name)} is switched off or gone. Do without it, and say so if that matters.`;
      // After a summary, the whole text again could call for another summary at once.
      if (begun) return `If you no longer see the instructions of ${name}, call ${USE} for them.`;
      const terms = termsOf(skill, kindOf(scope, run).foreground ? "chosen" : "task");
      return `${inert(terms)}\n${instructionsOf(skill, Math.floor(PREVIEW_LENGTH / skills.length))}`;
    });
    const status = `The skills in use now: ${skills.map(({ name }) => name).join(", ") || "none"}.`;
    const news = parts.filter((part) => !earlier.some((text) => text.includes(part)));
    if (news.length === 0 && earlier.at(-1)?.includes(status)) return null;
    return { text: [status, ...news].join("\n\n"), untrusted: skills.some(({ shipped }) => !shipped), fleeting: true };
  },
};
