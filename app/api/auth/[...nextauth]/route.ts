import { NextRequest } from "next/server";
import NextAuth from "next-auth";
import { authOptions } from "@/app/_server/auth-options";
import { readBody, readJson } from "@/app/_server/body";
import { failureOf } from "@/app/_server/failure";
import { errorResponse } from "@/app/_server/route";
import { getCtx } from "@/lib/assembly/boot";

const BODY_LIMIT = 32 * 1024;

/** next-auth would read a body of any size, and throw on malformed JSON. */
async function checkedBody(request: Request): Promise<BodyInit> {
  const json = request.headers.get("content-type")?.includes("application/json");
  return json ? JSON.stringify(await readJson(request, BODY_LIMIT)) : readBody(request, BODY_LIMIT);
}

async function handle(request: NextRequest, context: { params: Promise<{ nextauth: string[] }> }): Promise<Response> {
  const ctx = await getCtx();
  const { url, method, headers } = request;
  try {
    const body = method === "POST" ? await checkedBody(request) : undefined;
    return await NextAuth(new NextRequest(url, { method, headers, body }), context, authOptions(ctx, headers));
  } catch (error) {
    return errorResponse(failureOf(ctx, error, "en"));
  }
}

export { handle as GET, handle as POST };
