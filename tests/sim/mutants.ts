/** A safeguard, the edit that removes it, and the check that must then fail. */
export type Mutant = { name: string; file: string; remove: string; put: string; caughtBy: string };

export const MUTANTS: Mutant[] = [
  {
    name: "the lease's fence",
    file: "lib/platform/jobs/rows.ts",
    remove: "return renewed > 0;",
    put: "return true;",
    caughtBy: "a job has one holder",
  },
  {
    name: "the send's intent",
    file: "lib/core/outbox/outbox.ts",
    remove: "earlier && !route.adapter.abilities.idempotent",
    put: "false",
    caughtBy: "nothing is delivered twice",
  },
  {
    name: "the outward call's journal",
    file: "lib/core/runs/tool-step.ts",
    remove: "if (judged.once) await journal(piece, begun, action, target);",
    put: "begun.journalled = false;",
    caughtBy: "no effect runs twice",
  },
  {
    name: "the approval check",
    file: "lib/core/runs/verdict.ts",
    remove: "const reason = whyAsk(standing, action);",
    put: "const reason = null;",
    caughtBy: "no effect runs without its permission",
  },
  {
    name: "the slot limit",
    file: "lib/features/tasks/slots.ts",
    remove: "if (holders.length >= perUser) break;",
    put: "",
    caughtBy: "slots hold",
  },
  {
    name: "the budget check",
    file: "lib/core/runs/clearance.ts",
    remove: 'if (spend !== "go") return spend;',
    put: "",
    caughtBy: "budgets hold",
  },
  {
    name: "a message's unique key",
    file: "lib/features/chat/receive.ts",
    remove: "hear(tx, conversation, key,",
    put: "hear(tx, conversation, newId(),",
    caughtBy: "a message is taken and answered once",
  },
  {
    name: "the record of missed instants",
    file: "lib/features/rules/due.ts",
    remove: "if (missed.length > 0) await record(",
    put: "if (false) await record(",
    caughtBy: "every due instant has one firing",
  },
  {
    name: "the user in a task's lookup",
    file: "lib/features/tasks/tasks.ts",
    remove: "findFirst({ where: { ...where, userId } })",
    put: "findFirst({ where })",
    caughtBy: "no user's data reaches another",
  },
];
