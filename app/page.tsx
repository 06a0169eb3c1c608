import { redirect } from "next/navigation";
import { load } from "@/app/_server/page";
import { listAgents } from "@/lib/core/agents/agents";
import { listProviders } from "@/lib/core/agents/providers";

export default async function Home(): Promise<never> {
  if ((await load(listProviders, { limit: 1 })).length === 0) redirect("/setup");
  const first = (await load(listAgents)).at(-1);
  redirect(first ? `/chat/${first.id}` : "/settings");
}
