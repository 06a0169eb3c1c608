"use client";

import { GitBranch, Plus, SquarePen } from "lucide-react";
import { useRouter } from "next/navigation";
import { useTranslations } from "next-intl";
import { type ReactNode, useTransition } from "react";
import { IconButton } from "@/app/_ui/button";
import { type Result, useAction } from "@/app/_ui/use-action";
import type { Listed } from "@/lib/core/conversations/conversations";
import { branchConversationAction, startConversationAction } from "./conversation-actions";
import { pathOf } from "./shelf";

type Props<Input> = {
  action(input: Input): Promise<Result<Listed>>;
  input: Input;
  label: string;
  className?: string;
  onOpened?(): void;
  children: ReactNode;
};

/** Makes a conversation and goes there. */
function Opener<Input>({ action, input, label, className, onOpened, children }: Props<Input>): ReactNode {
  const router = useRouter();
  const { run, pending, error } = useAction(action);
  const [going, startGoing] = useTransition();

  async function open(): Promise<void> {
    const result = await run(input);
    if (!result.ok) return;
    startGoing(() => {
      router.push(pathOf(result.value));
      onOpened?.();
    });
  }

  return (
    <>
      {error && (
        <span role="alert" className="line-clamp-3 max-w-48 self-center px-1 text-xs font-normal text-danger">
          {error}
        </span>
      )}
      <IconButton label={label} pending={pending || going} onClick={open} className={className}>
        {children}
      </IconButton>
    </>
  );
}

type Starting = { agentId: string; project?: { id: string; name: string }; className?: string; onOpened?(): void };

export function StartButton({ agentId, project, ...rest }: Starting): ReactNode {
  const t = useTranslations("conversations");
  const label = project ? t("startIn", { project: project.name }) : t("start");
  return (
    <Opener action={startConversationAction} input={{ agentId, projectId: project?.id }} label={label} {...rest}>
      {project ? <Plus /> : <SquarePen />}
    </Opener>
  );
}

export function BranchButton({ conversationId, messageId }: { conversationId: string; messageId: string }): ReactNode {
  const t = useTranslations("conversations");
  return (
    <Opener action={branchConversationAction} input={{ id: conversationId, messageId }} label={t("branch")}>
      <GitBranch />
    </Opener>
  );
}
