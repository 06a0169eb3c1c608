"use client";

import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { AgentField } from "@/app/_ui/agent-field";
import { Button } from "@/app/_ui/button";
import { Field, Input } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { Agent } from "@/lib/core/agents/agents";
import { createProjectAction } from "./actions";

export function NewProject({ agents }: { agents: Agent[] }): ReactNode {
  const t = useTranslations("projects");
  const router = useRouter();
  const { run, pending, error } = useAction(createProjectAction);
  const [agentId, setAgentId] = useState(agents[0]?.id ?? "");

  async function create({ name }: Record<string, string>): Promise<void> {
    const made = await run({ agentId, name });
    if (made.ok) router.push(`/projects/${made.value.id}`);
  }

  return (
    <Form onSubmit={create} className="flex flex-wrap items-end gap-3">
      <Field label={t("new")} className={agents.length > 1 ? "grow basis-full sm:basis-0" : "flex-1"}>
        <Input name="name" required maxLength={60} autoComplete="off" placeholder={t("example")} />
      </Field>
      <div className="min-w-0 flex-1 empty:hidden sm:w-44 sm:flex-none">
        <AgentField label={t("agent")} agents={agents} value={agentId} onChange={setAgentId} />
      </div>
      <Button type="submit" variant="primary" pending={pending} className="desk:min-h-10">
        {t("create")}
      </Button>
      {error && (
        <Notice tone="danger" className="basis-full">
          {error}
        </Notice>
      )}
    </Form>
  );
}
