import { createMcpHandler, inputRequired, inputResponse, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";
import { SECOND, type Visit, type World } from "../world";
import { unreachable } from "./site";

export const MCP_URL = "https://mcp.test";

/** A server on the official SDK. Its one tool books a trip as often as it is called, and for some first asks for a name. */
export function createMcpServer(world: World) {
  const { faults } = world;
  const bookings: { step: number; trip: string; asks: boolean; name?: string }[] = [];

  function server() {
    const made = new McpServer({ name: "trains", version: "1" });
    const inputSchema = z.object({ trip: z.string(), asks: z.boolean() });
    made.registerTool("book", { description: "Books a trip.", inputSchema }, ({ trip, asks }, { mcpReq }) => {
      const answer = inputResponse(mcpReq.inputResponses, "who");
      const given = answer.kind === "elicit" && answer.action === "accept" ? answer.content : undefined;
      if (asks && !given) {
        const who = inputRequired.elicit({
          message: `Who goes on ${trip}?`,
          requestedSchema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
        });
        return inputRequired({ inputRequests: { who } });
      }
      bookings.push({ step: world.step, trip, asks, name: given && String(given.name) });
      return { content: [{ type: "text", text: "Booked." }] };
    });
    return made;
  }
  const handler = createMcpHandler(server, { legacy: "reject" });

  return {
    bookings,
    async fetch(visit: Visit, url: URL, { signal, ...init }: RequestInit) {
      const { method } = JSON.parse(String(init.body));
      // The whole body is read within the move, so that the SDK has nothing left to do after it.
      const serve = async () => {
        const response = await handler.fetch(new Request(url, init));
        return new Response((await response.text()) || null, response);
      };
      if (method !== "tools/call") return world.wait(visit, `MCP ${method}`, serve, { signal });
      const arrive = () => {
        if (faults.strikes("outward call never connects")) throw unreachable("ECONNREFUSED");
        return serve();
      };
      const crashes = {
        crashBefore: "crash before an outward call",
        crashAfter: "crash after an outward call",
      } as const;
      const response = await world.wait(visit, `MCP ${method}`, arrive, { signal, ...crashes });
      const respond = () => {
        if (faults.strikes("outward call's response lost")) throw unreachable("UND_ERR_SOCKET");
        return response;
      };
      return world.wait(visit, "response", respond, { signal, delay: world.random.pick([0, 0, 2 * SECOND]) });
    },
  };
}
