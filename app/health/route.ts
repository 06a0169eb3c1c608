import { getCtx } from "@/lib/assembly/boot";

export const dynamic = "force-dynamic";

export async function GET(): Promise<Response> {
  try {
    const ctx = await getCtx();
    await ctx.db.$queryRaw`SELECT 1`;
    return Response.json({ status: "ok" });
  } catch {
    return Response.json({ status: "unavailable" }, { status: 503 });
  }
}
