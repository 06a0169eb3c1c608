import { z } from "zod";
import { modelsOf, requireAgent } from "@/lib/core/agents/agents";
import { listProviders, type Provider } from "@/lib/core/agents/providers";
import { requireConversation } from "@/lib/core/conversations/conversations";
import { listSkills } from "@/lib/features/extensions/skills/operations";
import { type RunOptions, withOptions } from "@/lib/features/projects/options";
import { requireProject } from "@/lib/features/projects/project";
import { type Procedure, procedure } from "@/lib/platform/operation";

/** What a form of run options offers. `above` is what holds where it chooses nothing. */
export type Choices = {
  providers: Provider[];
  skills: string[];
  above: RunOptions;
  project: { id: string; name: string } | null;
};

/** For a conversation or, with none, for a project or the agent's default conversation. */
export const getChoices: Procedure<{ agentId: string; conversationId?: string | null }, Choices> = procedure(
  z.object({ agentId: z.string().max(100), conversationId: z.string().max(100).nullish() }),
  async (ctx, user, { agentId, conversationId }) => {
    const all = { limit: 200, offset: 0 };
    const { projectId } = conversationId ? await requireConversation(ctx, user.id, conversationId) : {};
    const project = projectId ? await requireProject(ctx, user.id, projectId) : null;
    const models = await modelsOf(ctx, user.id, await requireAgent(ctx, user.id, agentId));
    const { main: model = null } = (models && project ? withOptions(models, project) : models) ?? {};
    return {
      providers: (await listProviders.run(ctx, user, all)).reverse(),
      skills: (await listSkills.run(ctx, user, all)).filter(({ enabled }) => enabled).map(({ name }) => name),
      above: { model, effort: model?.effort ?? null, skills: project?.skills ?? [] },
      project: project && { id: project.id, name: project.name },
    };
  },
);
