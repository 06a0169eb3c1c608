import { FolderGrant, type Grant, type Grantee, grantFolder, grantsOf } from "@/lib/core/agents/grants";
import { Refusal } from "@/lib/platform/errors";
import { ById, type Procedure, procedure } from "@/lib/platform/operation";
import { requireRule, type StoredRule, subjectOf } from "./rule";

export const granteeOf = (rule: StoredRule): Grantee => ({ agentId: rule.agentId, holder: subjectOf(rule) });

/** Its folders, and what the person has approved for it for good. */
export const listRuleGrants: Procedure<ById, Grant[]> = procedure(ById, async (ctx, user, which) =>
  grantsOf(ctx, user.id, granteeOf(await requireRule(ctx, user.id, which))),
);

export const grantRuleFolder: Procedure<FolderGrant, Grant> = procedure(FolderGrant, async (ctx, user, folder) => {
  const rule = await requireRule(ctx, user.id, { id: folder.id });
  if (rule.kind === "reminder") throw new Refusal("invalid_input", "A reminder uses no files.", "提醒用不到文件。");
  return grantFolder(ctx, user, granteeOf(rule), folder);
});
