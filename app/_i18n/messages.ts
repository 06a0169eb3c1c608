import type { Locale } from "@/lib/platform/i18n";
import { auth } from "./auth";
import { backups } from "./backups";
import { calendars } from "./calendars";
import { callers } from "./callers";
import { channels } from "./channels";
import { chat } from "./chat";
import { common } from "./common";
import { context } from "./context";
import { conversations } from "./conversations";
import { departure } from "./departure";
import { deployment } from "./deployment";
import { drafts } from "./drafts";
import { embeddings } from "./embeddings";
import { hands } from "./hands";
import { hooks } from "./hooks";
import { issuers } from "./issuers";
import { logins } from "./logins";
import { mcp } from "./mcp";
import { memory } from "./memory";
import { money } from "./money";
import { needs } from "./needs";
import { notifications } from "./notifications";
import { outbox } from "./outbox";
import { people } from "./people";
import { permissions } from "./permissions";
import { planner } from "./planner";
import { preview } from "./preview";
import { projects } from "./projects";
import { rules } from "./rules";
import { search } from "./search";
import { settings } from "./settings";
import { skills } from "./skills";
import { sources } from "./sources";
import { tasks } from "./tasks";
import { templates } from "./templates";
import { usage } from "./usage";
import { workbench } from "./workbench";
import { workloads } from "./workloads";

const AREAS = {
  auth,
  backups,
  calendars,
  callers,
  channels,
  chat,
  common,
  conversations,
  context,
  deployment,
  departure,
  drafts,
  embeddings,
  hands,
  hooks,
  issuers,
  logins,
  mcp,
  memory,
  money,
  planner,
  preview,
  needs,
  notifications,
  outbox,
  people,
  permissions,
  projects,
  rules,
  search,
  settings,
  skills,
  sources,
  tasks,
  workbench,
  usage,
  templates,
  workloads,
};

type Messages = { [Area in keyof typeof AREAS]: (typeof AREAS)[Area][Locale] };

declare module "next-intl" {
  interface AppConfig {
    Locale: Locale;
    Messages: Messages;
  }
}

export function messagesFor(locale: Locale): Messages {
  return Object.fromEntries(Object.entries(AREAS).map(([area, texts]) => [area, texts[locale]])) as Messages;
}
