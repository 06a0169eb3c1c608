"use client";

import { useTranslations } from "next-intl";
import { type ReactNode, useRef } from "react";
import { LinkButton } from "@/app/_ui/button";
import { Pane } from "@/app/_ui/frame";
import { Notice } from "@/app/_ui/notice";
import type { Timeline } from "@/lib/features/chat/timeline";
import type { RunOptions as Options } from "@/lib/features/projects/options";
import { RunOptions } from "../../projects/run-options";
import type { ComposerHandle } from "./composer";
import { Header } from "./header";
import type { Shelf } from "./shelf";
import type { Side } from "./side-panel";
import { type Setting, Talk } from "./talk";
import { useShelf } from "./use-shelf";
import { useSide } from "./use-side";
import { Welcome } from "./welcome";

type Props = {
  timeline: Timeline;
  agents: Timeline["agent"][];
  shelf: Shelf;
  /** Some provider is connected. */
  connected: boolean;
  /** The message that the address points at. */
  reach?: string;
  side: Side | null;
  options: Options | null;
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

export function Chat({ timeline, agents, shelf, connected, reach, side, options, setting }: Props): ReactNode {
  const { agent } = timeline;
  const conversationId = timeline.named?.id;
  const talk = useRef<ComposerHandle>(null);
  const { list, header } = useShelf(shelf, setting.userId);
  const aside = useSide({ agentId: agent.id, conversationId, talk }, side, setting);
  const tools = <RunOptions agentId={agent.id} conversationId={timeline.conversationId} options={options} />;

  return (
    <Pane>
      <div className="group/chat flex min-h-0 flex-1">
        {list}
        <div className="flex min-w-0 flex-1 flex-col">
          <Header timeline={timeline} agents={agents} {...header}>
            {aside.button}
          </Header>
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
