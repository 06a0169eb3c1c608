import { z } from "zod";
import { defineSetting } from "@/lib/core/accounts/setting";
import { type Command, command, NoInput, type Procedure, procedure } from "@/lib/platform/operation";

export const INSTRUCTIONS_KEY = "instructions";
export const InstructionText: z.ZodType<string> = z.string().max(20_000).trim();

const stored = defineSetting(INSTRUCTIONS_KEY, z.string(), "");

type Instructions = { instructions: string };

/** What a user tells all their agents. */
export const getInstructions: Procedure<object, Instructions> = procedure(NoInput, async (ctx, user) => ({
  instructions: await stored.read(ctx, user.id),
}));

export const updateInstructions: Command<Instructions, Instructions> = command(
  z.strictObject({ instructions: InstructionText }),
  async (tx, user, input) => {
    await stored.write(tx, user.id, input.instructions);
    return input;
  },
);
