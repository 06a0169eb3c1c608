// What the command reads of the API's answers. Other fields are kept, so that --json gives them all.
import { z } from "zod";

export const File = z.looseObject({ path: z.string(), size: z.number() });
export type File = z.infer<typeof File>;

export const Need = z.looseObject({
  id: z.string(),
  kind: z.string(),
  title: z.string(),
  text: z.string(),
  options: z.array(z.string()),
  acceptsText: z.boolean(),
  state: z.string(),
  answer: z.string().nullable(),
  link: z.object({ label: z.string(), path: z.string() }).optional(),
  taskId: z.string().optional(),
});
export type Need = z.infer<typeof Need>;

export const Task = z.looseObject({
  id: z.string(),
  number: z.number(),
  agentId: z.string(),
  title: z.string(),
  status: z.string(),
  open: z.boolean(),
  progress: z.string().nullable(),
  waiting: z.string().nullable(),
  spentUsd: z.number(),
  budgetUsd: z.number(),
  unpricedTokens: z.number(),
  createdAt: z.string(),
  endedAt: z.string().nullable(),
  parentId: z.string().nullish(),
  workers: z
    .array(z.looseObject({ id: z.string(), number: z.number(), title: z.string(), status: z.string() }))
    .optional(),
});
export type Task = z.infer<typeof Task>;

const Run = z.looseObject({
  id: z.string(),
  state: z.string(),
  outcome: z.enum(["done", "failed", "stopped"]).nullable(),
  failure: z.string().nullable(),
  retryAt: z.string().nullable(),
  createdAt: z.string(),
  endedAt: z.string().nullable(),
});

const Said = z.looseObject({
  id: z.string(),
  mine: z.boolean(),
  screening: z.string().nullish(),
  class: z.string(),
  text: z.string(),
  files: z.array(File),
  need: Need.nullable(),
  createdAt: z.string(),
});
export type Said = z.infer<typeof Said>;

export const TaskDetails = Task.extend({
  goal: z.string(),
  needs: z.array(Need),
  messages: z.array(Said),
  runs: z.array(Run),
  folder: z.looseObject({ path: z.string(), files: z.array(File) }),
});
export type TaskDetails = z.infer<typeof TaskDetails>;

const Step = z.looseObject({
  id: z.string(),
  name: z.string(),
  state: z.string(),
  input: z.string().nullable(),
  compacted: z.boolean().optional(),
});
export type Step = z.infer<typeof Step>;

const MessageItem = Said.extend({ type: z.literal("message"), started: z.array(Task), task: Task.nullable() });
export type MessageItem = z.infer<typeof MessageItem>;

export const Timeline = z.looseObject({
  items: z.array(
    z.discriminatedUnion("type", [
      MessageItem,
      z.looseObject({ type: z.literal("words"), id: z.string(), text: z.string() }),
      z.looseObject({ type: z.literal("steps"), id: z.string(), steps: z.array(Step) }),
    ]),
  ),
  latest: Run.nullable(),
});
export type Timeline = z.infer<typeof Timeline>;

export const Conversation = z.looseObject({
  id: z.string(),
  agentId: z.string(),
  channel: z.string(),
  title: z.string(),
  name: z.string().nullable(),
  lastInboundAt: z.string().nullable(),
  folder: z.object({ name: z.string(), path: z.string(), writable: z.boolean() }).nullable(),
});
export type Conversation = z.infer<typeof Conversation>;

export const Agent = z.looseObject({
  id: z.string(),
  level: z.string(),
  backgroundPaused: z.boolean(),
  model: z.unknown(),
});
export type Agent = z.infer<typeof Agent>;

export const Rule = z.looseObject({
  id: z.string(),
  number: z.number(),
  kind: z.string(),
  title: z.string(),
  text: z.string(),
  mode: z.string(),
  state: z.string(),
  pausedBy: z.string().nullable(),
  description: z.string(),
  next: z.array(z.string()),
});
export type Rule = z.infer<typeof Rule>;

export const Link = z.looseObject({ url: z.url({ protocol: /^https?$/ }), expiresAt: z.string().nullable() });
export type Link = z.infer<typeof Link>;
