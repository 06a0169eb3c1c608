"use client";

import { usePathname, useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Field, Input } from "@/app/_ui/field";
import { Form } from "@/app/_ui/form";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import { createMemoryAction } from "./actions";
import { KeeperField, type Named } from "./keeper-field";

/** `narrowed`: the list is searched or paged, and might not show the new one. */
type Props = { agents: Named[]; projectId?: string; narrowed: boolean };

export function AddForm({ agents, projectId, narrowed }: Props): ReactNode {
  const t = useTranslations("memory");
  const example = useTranslations(projectId ? "projects.memories" : "memory")("example");
  const pathname = usePathname();
  const router = useRouter();
  const { run, pending, error } = useAction(createMemoryAction);
  const [text, setText] = useState("");
  const [agentId, setAgentId] = useState<string | null>(null);

  async function add(): Promise<void> {
    if (!(await run({ text, agentId, projectId })).ok) return;
    setText("");
    if (narrowed) router.replace(pathname);
  }

  return (
    <Form onSubmit={add} className="flex flex-wrap items-end gap-3">
      <Field label={t("newText")} className={agents.length > 1 ? "grow basis-full sm:basis-0" : "flex-1"}>
        <Input
          required
          autoComplete="off"
          placeholder={example}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
      {agents.length > 1 && (
        <div className="min-w-0 flex-1 sm:w-44 sm:flex-none">
          <KeeperField
            agents={agents}
            value={{ agentId, projectId: null }}
            onChange={(keeper) => setAgentId(keeper.agentId)}
          />
        </div>
      )}
      <Button type="submit" variant={projectId ? "secondary" : "primary"} pending={pending} className="desk:min-h-10">
        {t("add")}
      </Button>
      {error && (
        <Notice tone="danger" className="basis-full">
          {error}
        </Notice>
      )}
    </Form>
  );
}
