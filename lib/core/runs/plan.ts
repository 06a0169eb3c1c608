import type { ModelReply, ModelRequest } from "@/lib/adapters/models/types";
import type { Tx } from "@/lib/platform/ctx";
import type { FileRef } from "@/lib/platform/files/types";
import type { ProvidedModel } from "./model";
import type { Next } from "./piece";

/** One model call that the run needs next. */
export type Plan = {
  kind: "model" | "compaction" | "vision";
  model: ProvidedModel;
  inputTokens: number;
  request(): Promise<Pick<ModelRequest, "system" | "turns" | "tools">>;
  settle(tx: Tx, stepId: string, reply: ModelReply, files: FileRef[]): Promise<Next>;
  /** How the run gets by if the provider will not take this call. */
  makeDo?(tx: Tx, stepId: string): Promise<Next>;
};
