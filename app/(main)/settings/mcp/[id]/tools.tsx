"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useState } from "react";
import { Button } from "@/app/_ui/button";
import { Input, Switch, VERBATIM } from "@/app/_ui/field";
import { Notice } from "@/app/_ui/notice";
import { useAction } from "@/app/_ui/use-action";
import type { McpTool } from "@/lib/features/extensions/mcp/views";
import { visible } from "@/lib/platform/text";
import { markToolsAction } from "../actions";

const FEW = 8;

const markOf = ({ name, digest }: McpTool, readOnly: boolean): object => ({ name, digest, readOnly });

function ToolRow({ id, tool }: { id: string; tool: McpTool }): ReactNode {
  const t = useTranslations("mcp");
  const mark = useAction(markToolsAction);
  const [chosen, setChosen] = useState<boolean | null>(null);
  if (chosen === tool.readOnly && !mark.pending) setChosen(null);
  const name = visible(tool.remoteName);

  async function flip(readOnly: boolean): Promise<void> {
    setChosen(readOnly);
    if (!(await mark.run({ id, tools: [markOf(tool, readOnly)] })).ok) setChosen(null);
  }

  return (
    <li className="flex flex-wrap items-start gap-x-4 py-1">
      <details className="group min-w-0 flex-1">
        <summary className="flex min-h-11 list-none flex-col justify-center rounded-md py-1.5 [&::-webkit-details-marker]:hidden">
          <span className="font-mono text-sm wrap-anywhere">{name}</span>
          {/* All that a model is told of it must be there to read, hidden characters too. */}
          <span className="line-clamp-1 text-xs wrap-anywhere text-muted group-open:line-clamp-none group-open:whitespace-pre-wrap">
            {visible(tool.description)}
          </span>
          {tool.changed && <span className="text-xs font-medium text-warn">{t("changed")}</span>}
          {tool.readOnlyHint && !tool.readOnly && !tool.changed && (
            <span className="text-xs text-accent">{t("hinted")}</span>
          )}
        </summary>
        <p className="pb-2 font-mono text-xs wrap-anywhere text-muted">{tool.name}</p>
      </details>
      <div className="*:gap-2">
        <Switch
          label={
            <span className="text-xs font-normal text-muted">
              {t("readOnly")}
              <span className="sr-only"> {name}</span>
            </span>
          }
          checked={chosen ?? tool.readOnly}
          onChange={({ target }) => flip(target.checked)}
        />
      </div>
      {mark.error && (
        <Notice tone="danger" className="w-full">
          {mark.error}
        </Notice>
      )}
    </li>
  );
}

export function Tools({ id, tools }: { id: string; tools: McpTool[] }): ReactNode {
  const t = useTranslations("mcp");
  const mark = useAction(markToolsAction);
  const [query, setQuery] = useState("");
  const sought = query.normalize("NFKC").trim().toLowerCase();
  const shown = tools.filter(({ remoteName, description }) =>
    `${remoteName} ${description}`.toLowerCase().includes(sought),
  );
  // One that has changed is for the person to read again, by itself.
  const hinted = shown.filter(({ readOnlyHint, readOnly, changed }) => readOnlyHint && !readOnly && !changed);
  const markHinted = (
    <Button pending={mark.pending} onClick={() => mark.run({ id, tools: hinted.map((tool) => markOf(tool, true)) })}>
      {t("markHinted")}
    </Button>
  );
  return (
    <div className="flex flex-col gap-3">
      {tools.length > FEW && (
        <Input
          type="search"
          aria-label={t("filter")}
          placeholder={t("filter")}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          {...VERBATIM}
        />
      )}
      {hinted.length > 0 && <Notice action={markHinted}>{t("suggestion", { count: hinted.length })}</Notice>}
      {mark.error && <Notice tone="danger">{mark.error}</Notice>}
      {shown.length === 0 ? (
        <p className="text-sm text-muted">{t(tools.length === 0 ? "noTools" : "noMatch")}</p>
      ) : (
        <ul>
          {shown.map((tool) => (
            <ToolRow key={tool.name} id={id} tool={tool} />
          ))}
        </ul>
      )}
    </div>
  );
}
