import { z } from "zod";
import { messagesFor } from "@/app/_i18n/messages";
import { addressOf } from "@/app/_ui/address";
import { AREAS, type Area } from "@/app/(main)/settings/frame";
import { listAgents } from "@/lib/core/agents/agents";
import { listWebConversations } from "@/lib/core/conversations/list";
import { listProjects } from "@/lib/features/projects/projects";
import { issuerChoices } from "@/lib/features/sign-in/issuers";
import { LOCALES } from "@/lib/platform/i18n";
import { type Procedure, perform, procedure } from "@/lib/platform/operation";
import { COMMANDS, type Place } from "./place";

type Messages = ReturnType<typeof messagesFor>;
/** Its title, then other words for it. */
type Naming = (m: Messages) => string[];

const PAGES: Record<string, Naming> = {
  "/needs": (m) => [m.common.nav.needs, ...m.workbench.palette.also.needs.split(" ")],
  "/planner": (m) => [m.common.nav.planner, ...m.workbench.palette.also.planner.split(" ")],
  "/tasks": (m) => [m.common.nav.tasks],
  "/rules": (m) => [m.common.nav.rules],
  "/projects": (m) => [m.projects.title],
  "/usage": (m) => [m.usage.title],
  "/search": (m) => [m.common.nav.search],
  "/settings": (m) => [m.common.nav.settings],
  "/planner/week": (m) => [`${m.common.nav.planner} · ${m.planner.views.week}`],
  "/planner/list": (m) => [`${m.common.nav.planner} · ${m.planner.views.list}`],
  "/drafts": (m) => [m.drafts.title],
  "/outbox": (m) => [m.outbox.title],
  "/planner/new": (m) => [m.planner.new],
  "/rules/new": (m) => [m.rules.new],
  "/rules/workloads": (m) => [m.workloads.new],
  "/settings/new-agent": (m) => [m.settings.agents.add],
  "/settings/models/new": (m) => [m.settings.models.add],
  "/settings/channels/new": (m) => [m.channels.add],
  "/settings/sources/new": (m) => [m.sources.add],
  "/settings/skills/new": (m) => [m.skills.add.title],
  "/settings/mcp/new": (m) => [m.mcp.add],
  "/settings/templates/new": (m) => [m.templates.add],
  "/settings/hooks/new": (m) => [m.hooks.add],
};

const OWNERS: Area[] = ["people", "deployment", "backups"];
const MOST = 200;
const RECENT = 5;

/** `more` says that there are older conversations, which only `q` finds. */
export type Places = { places: Place[]; more: boolean };

/** All that the palette offers, in the order that it has before anything is typed. */
export const listPlaces: Procedure<{ q?: string }, Places> = procedure(
  z.object({ q: z.string().max(200).optional() }),
  async (ctx, user, { q }) => {
    const mine = messagesFor(user.locale);
    const all = LOCALES.map(messagesFor);
    const named = (naming: Naming): Pick<Place, "title" | "also"> => ({
      title: naming(mine)[0] ?? "",
      also: all.flatMap(naming),
    });
    const [newest, found, projects, issuers] = await Promise.all([
      perform(ctx, user, listAgents, {}),
      perform(ctx, user, listWebConversations, { q, limit: MOST }),
      perform(ctx, user, listProjects, { limit: MOST }),
      user.owner ? [] : issuerChoices(ctx),
    ]);
    const agents = newest.toReversed();
    const whose = (id: string): string | undefined =>
      agents.length > 1 ? agents.find((agent) => agent.id === id)?.name : undefined;
    const chat = (id: string): string => `/chat/${encodeURIComponent(id)}`;

    const commands = COMMANDS.flatMap((command): Place[] => {
      const words = named(({ workbench: { palette } }) => [
        palette.commands[command],
        ...(command === "keys" || command === "start" ? palette.also[command].split(" ") : []),
      ]);
      const place = { kind: "command", command, ...words } as const;
      return command === "start" ? agents.map(({ id }) => ({ ...place, agentId: id, detail: whose(id) })) : [place];
    });
    const conversations = found
      .filter(({ main, title }) => !main && title)
      .sort((a, b) => Number(a.archived) - Number(b.archived))
      .map(
        ({ id, agentId, title, archived }): Place => ({
          kind: "conversation",
          title,
          detail: [whose(agentId), archived && mine.workbench.palette.archived].filter(Boolean).join(" · "),
          href: addressOf(chat(agentId), { c: id }),
        }),
      );
    const areas = AREAS.filter(
      (area) => user.owner || (area === "sign-in" ? issuers.length > 0 : !OWNERS.includes(area)),
    );
    const places: Place[] = [
      ...conversations.slice(0, RECENT),
      ...agents.map(({ id, name }): Place => ({ kind: "agent", title: name, href: chat(id) })),
      ...commands,
      ...Object.entries(PAGES).map(([href, naming]): Place => ({ kind: "page", href, ...named(naming) })),
      ...projects.map(
        ({ id, name, agentId }): Place => ({
          kind: "project",
          title: name,
          detail: whose(agentId),
          href: `/projects/${id}`,
        }),
      ),
      ...areas.map(
        (area): Place => ({ kind: "setting", href: `/settings/${area}`, ...named((m) => [m.settings[area].title]) }),
      ),
      ...conversations.slice(RECENT),
    ];
    return { places, more: found.length === MOST };
  },
);
