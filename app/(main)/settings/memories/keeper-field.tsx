import { useTranslations } from "next-intl";
import type { ReactNode } from "react";
import { Field, Select } from "@/app/_ui/field";

export type Named = { id: string; name: string };
export type NamedProject = Named & { agentId: string };

/** Two nulls stand for all agents. */
type Keeper = { agentId: string | null; projectId: string | null };
type Props = { agents: Named[]; projects?: NamedProject[]; value: Keeper; onChange(keeper: Keeper): void };

const PROJECT = "project:";

export function KeeperField({ agents, projects = [], value, onChange }: Props): ReactNode {
  const t = useTranslations();

  function choose(chosen: string): void {
    const project = projects.find(({ id }) => PROJECT + id === chosen);
    onChange({ agentId: project?.agentId ?? (chosen || null), projectId: project?.id ?? null });
  }

  return (
    <Field label={t("memory.knownTo")}>
      <Select
        value={value.projectId ? PROJECT + value.projectId : (value.agentId ?? "")}
        onChange={({ target }) => choose(target.value)}
      >
        <option value="">{t("memory.allAgents")}</option>
        {agents.map(({ id, name }) => (
          <option key={id} value={id}>
            {t("memory.only", { name })}
          </option>
        ))}
        {projects.map(({ id, name }) => (
          <option key={id} value={PROJECT + id}>
            {t("projects.only", { name })}
          </option>
        ))}
      </Select>
    </Field>
  );
}
