"use client";

import { useMessages, useTranslations } from "next-intl";
import { type ReactNode, useId, useState } from "react";
import { cx } from "@/app/_ui/cx";
import { Fold } from "@/app/_ui/fold";
import { Notice } from "@/app/_ui/notice";
import { CHOICE } from "@/app/_ui/segmented";
import { type Result, useAction } from "@/app/_ui/use-action";
import type { ToolLists } from "@/lib/core/agents/tool-lists";
import { updateProjectAction } from "../../projects/actions";
import { updateAgentAction, updateToolListsAction } from "../actions";
import { CHOICES, type Choice, choiceOf, patternAgainst, withChoice } from "./tool-choices";

type RowProps = {
  tool: string;
  lists: ToolLists;
  above?: ToolLists;
  agents?: ToolLists;
  error: string | null;
  onChoose(to: Choice): void;
};

function ToolRow({ tool, lists, above, agents, error, onChoose }: RowProps): ReactNode {
  const t = useTranslations("permissions.tools");
  const labels: Record<string, string> = useMessages().permissions.tools.names;
  const mcp = useTranslations("mcp");
  const id = useId();
  const chosen = choiceOf(lists, tool);
  const limit = above ? choiceOf(above, tool) : "allow";
  const limited = useTranslations("projects.settings.limited");
  const agentsLimit = agents ? choiceOf(agents, tool) : "allow";
  const patterns = new Set(CHOICES.flatMap((choice) => patternAgainst(lists, tool, choice) ?? []));
  return (
    <li className="flex flex-col gap-2 py-2">
      <div className="flex items-center justify-between gap-3">
        <div id={id} className="min-w-0 text-xs text-muted">
          <p className="text-sm text-ink">{labels[tool] ?? mcp("inLists")}</p>
          <p className="font-mono">{tool}</p>
          {limit !== "allow" && <p className="text-warn">{t(`limited.${limit}`)}</p>}
          {agentsLimit !== "allow" && <p className="text-warn">{limited(agentsLimit)}</p>}
          {patterns.size > 0 && <p>{t("pattern", { pattern: [...patterns].join(", ") })}</p>}
        </div>
        <div role="radiogroup" aria-labelledby={id} className="grid w-42 shrink-0 grid-cols-3 rounded-xl bg-fill p-0.5">
          {CHOICES.map((choice) => (
            <label key={choice} className={cx(CHOICE.label, "whitespace-nowrap has-disabled:opacity-45")}>
              <input
                type="radio"
                name={id}
                checked={choice === chosen}
                disabled={patternAgainst(lists, tool, choice) !== undefined}
                onChange={() => onChoose(choice)}
                className={CHOICE.input}
              />
              {t(`choices.${choice}`)}
            </label>
          ))}
        </div>
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
    </li>
  );
}

type Props = {
  tools: string[];
  /** The owner's lists, which hold for every agent. */
  owners: ToolLists;
  /** Whose lists these are, if not the owner's. */
  agent?: { id: string; tools: ToolLists };
  /** Whose they are, if those of a project of that agent's. */
  project?: { id: string; tools: ToolLists };
};

/** Saves as each choice is made, and follows a change that is made elsewhere. */
export function Tools({ tools, owners, agent, project }: Props): ReactNode {
  const t = useTranslations("permissions.tools");
  const { run, pending, error } = useAction((lists: ToolLists): Promise<Result<object>> => {
    if (project) return updateProjectAction({ id: project.id, tools: lists });
    return agent ? updateAgentAction({ id: agent.id, tools: lists }) : updateToolListsAction(lists);
  });
  const saved = (project ?? agent)?.tools ?? owners;
  const [chosen, setChosen] = useState<ToolLists | null>(null);
  const [touched, setTouched] = useState("");
  if (!pending && JSON.stringify(chosen) === JSON.stringify(saved)) setChosen(null);
  const lists = chosen ?? saved;

  async function choose(tool: string, choice: Choice): Promise<void> {
    const next = withChoice(lists, tools, tool, choice);
    setChosen(next);
    setTouched(tool);
    if (!(await run(next)).ok) setChosen(null);
  }

  // The catalogue has those that reach furthest first.
  const order = Object.keys(useMessages().permissions.tools.names);
  const rows = tools.toSorted((a, b) => order.indexOf(a) - order.indexOf(b));
  const count = tools.filter((tool) => choiceOf(lists, tool) !== "allow").length;
  return (
    <Fold summary={t(agent ? "ofAgent" : "ofAll", { count })}>
      <p className="text-xs text-muted">{t("lead")}</p>
      <ul className="mt-1 mb-3 divide-y">
        {rows.map((tool) => (
          <ToolRow
            key={tool}
            {...{ tool, lists }}
            above={agent && owners}
            agents={project && agent?.tools}
            error={tool === touched ? error : null}
            onChoose={(choice) => choose(tool, choice)}
          />
        ))}
      </ul>
    </Fold>
  );
}
