"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { LinkButton } from "@/app/_ui/button";
import { Pane } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import type { Listed } from "@/lib/core/conversations/conversations";
import type { Timeline } from "@/lib/features/chat/timeline";
import { Conversations } from "./conversations";
import { BLANK } from "./draft";
import { Header } from "./header";
import type { Side } from "./side-panel";
import { type Setting, Talk, type TalkHandle } from "./talk";
import { useSide } from "./use-side";
import { Welcome } from "./welcome";

type Props = {
  timeline: Timeline;
  agents: Timeline["agent"][];
  /** The agent's conversations beside the default one. */
  named: Listed[];
  /** Some provider is connected. */
  connected: boolean;
  /** The message that the address points at. */
  reach?: string;
  side: Side | null;
  setting: Setting;
};

function NoModel(): ReactNode {
  const t = useTranslations("chat");
  const connect = (
    <LinkButton href="/setup" variant="primary">
      {t("connect")}
    </LinkButton>
  );
  return (
    <Notice className="mb-2" action={connect}>
      {t("noModel")}
    </Notice>
  );
}

export function Chat({ timeline, agents, named, connected, reach, side, setting }: Props): ReactNode {
  const { agent, items } = timeline;
  const conversationId = timeline.named?.id;
  const talk = useRef<TalkHandle>(null);
  const startAfresh = (): void => talk.current?.send({ ...BLANK, text: "/new" });
  const aside = useSide({ agentId: agent.id, conversationId, talk }, side, setting);
  const tools = <></>;

  return (
    <Pane>
      <div className="flex min-h-0 flex-1">
        <div className="flex min-w-0 flex-1 flex-col">
          <Header agent={agent} agents={agents} onNew={items.length > 0 ? startAfresh : undefined}>
            {aside.button}
          </Header>
          {named.length > 0 && <Conversations named={named} current={conversationId} />}
          <Talk
            ref={talk}
            {...setting}
            {...{ timeline, conversationId, reach, tools }}
            welcome={<Welcome onPick={(text) => talk.current?.add({ text })} />}
            notice={connected ? aside.problem : <NoModel />}
          />
        </div>
        {aside.panel}
      </div>
    </Pane>
  );
}
