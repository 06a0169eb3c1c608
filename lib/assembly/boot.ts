import type { Ctx } from "@/lib/platform/ctx";

/** On globalThis, because Next's bundle has its own copy of this module. */
const shared = globalThis as { errandCtx?: Promise<Ctx> };

export function shareCtx(ctx: Ctx): void {
  shared.errandCtx = Promise.resolve(ctx);
}

/** The launcher's Ctx. On a host with no launcher, the first call opens one from the environment. */
export function getCtx(): Promise<Ctx> {
  // Imported only then, so that Next's bundle otherwise loads no second Prisma.
  shared.errandCtx ??= import("./open")
    .then(({ openHosted }) => openHosted(process.env))
    .catch((error) => {
      shared.errandCtx = undefined;
      throw error;
    });
  return shared.errandCtx;
}
