import type { Scope } from "@/lib/platform/ctx";
import type { Sql } from "@/lib/platform/db/sql";
import type { Actor } from "@/lib/platform/operation";

export const KINDS = ["memory", "item", "message"] as const;
export type Kind = (typeof KINDS)[number];

/** Who searches: the person on a page or through the API, or one of their agents, perhaps in a group or a project. */
export type Viewer = { user: Actor; agentId?: string; groupId?: string; projectId?: string };

/** What a source adds to the text of one of its rows. */
export type Described = {
  id: string;
  title?: string;
  /** Names it for a model, such as "I7 todo, open". Only code's own words, since it is not marked as data. */
  label: string;
  /** Some of its text is neither the person's nor written for them in a chat that had read nothing from outside. */
  outside: boolean;
  /** For pages and the API. */
  details: Record<string, string | number | boolean | null>;
};

/** Something that the person had an agent forget. */
export type Forgotten = {
  /** The messages that it came from, and the one that asked to forget it. */
  messageIds: string[];
  /** `fingerprintOf` each wording that it had. */
  fingerprints: string[];
  at: Date;
};

/**
 * A table that can be searched. It has `id`, `userId` and `createdAt`, and its migration makes an index on
 * `search_terms(<text>)` and the triggers that drop its vectors, as that of Item does. Its writers call nothing.
 */
export type Source = {
  kind: Kind;
  table: string;
  /** An SQL expression, exactly as in the index. */
  text: string;
  /** The column that puts the user's rows in the order in which they were made. */
  order: string;
  /** Which rows can be found at all, in SQL. It must imply the condition of a partial index. */
  live?: string;
  /** Which rows rank lower, in SQL. */
  minor?: string;
  /** The first line of its text is a title. */
  titled?: boolean;
  /** Which of the user's rows an agent may see. All, if absent. */
  visibleTo?(viewer: Viewer & { agentId: string }): Sql;
  /** A group finds nothing in a source without this. */
  inGroups?: boolean;
  /** A row that it leaves out is not shown. */
  describe(scope: Scope, viewer: Viewer, ids: string[]): Promise<Described[]>;
  /** What must not come back to this agent through past messages. */
  forgotten?(scope: Scope, userId: string, agentId: string): Promise<Forgotten[]>;
};

declare module "@/lib/platform/ctx" {
  interface Seams {
    searchSources: readonly Source[];
  }
}
