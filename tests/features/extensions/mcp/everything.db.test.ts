import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { answerNeed } from "@/lib/core/needs/needs";
import { getMcpForm } from "@/lib/features/extensions/mcp/needs";
import { deleteMcpServer, updateMcpServer } from "@/lib/features/extensions/mcp/operations";
import { everythingProgram, startEverything } from "../../../fakes/mcp";
import { call, calls, report } from "../../../fakes/model";
import { DRIVERS } from "../../../support/drivers";
import { closedAfter, SLOWLY, startMcp } from "../../../support/mcp";
import { hasProcess } from "../../../support/processes";

const ASKING = "mcp_demo_trigger_elicitation_request";

test.each(DRIVERS)(
  "on %s, the reference server's tools, resources, prompts and questions work over HTTP",
  async (driver) => {
    const [w, everything] = [await startMcp(driver), await closedAfter(startEverything())];
    const server = await w.add({ name: "Demo", url: everything.url });
    expect(server).toMatchObject({
      state: "ready",
      prefix: "mcp_demo_",
      protocol: "2025-11-25",
      resources: true,
      prompts: true,
    });
    expect(server.skipped).toEqual([{ name: "simulate-research-query", why: "task" }]);
    expect(server.tools.find(({ remoteName }) => remoteName === "get-sum")).toMatchObject({
      readOnlyHint: true,
      readOnly: false,
    });
    expect(everything.sessions.size).toBe(0);

    const sum = await w.begin(
      call("tool_search", { query: "sum of two numbers" }),
      call("mcp_demo_get_sum", { a: 2, b: 3 }),
    );
    const approval = await w.need("approval");
    expect(approval.text).toContain("Demo: get-sum");
    await w.act(answerNeed, { id: approval.id, option: 1, edit: { a: 2, b: 40 } });
    const [found, summed] = await sum.results();
    // Nothing of Errand's own comes first, as the "sum" in "resume" would.
    expect(found).toMatch(/^Loaded:\n<untrusted>\nmcp_demo_get_sum: /);
    expect(found).toContain("The server demo says of its tools:\n<untrusted>");
    expect(summed).toMatch(/^<untrusted>\nThe sum of 2 and 40 is 42/);
    expect(sum.seen().map(({ tools }) => tools.includes("mcp_demo_get_sum"))).toEqual([false, true, true]);

    await w.mark(server, "get-tiny-image", "get-structured-content", "trigger-elicitation-request");
    const reading = await w.begin(
      calls([
        call("mcp_demo_get_tiny_image"),
        call("mcp_demo_get_structured_content", { location: "Chicago" }),
        call("mcp_demo_resources", { query: "dynamic" }),
        call("mcp_demo_resources", { uri: "demo://resource/dynamic/text/7" }),
        call("mcp_demo_prompts"),
        call("mcp_demo_prompts", { name: "args-prompt", arguments: { city: "Suzhou" } }),
        call("mcp_demo_prompts", { name: "no-such" }),
      ]),
    );
    const [image, structured, resources, resource, prompts, prompt, missing] = await reading.results();
    expect(image).toMatch(/\[Saved as \.outputs\/\w+\.png/);
    expect(reading.seen()[1]?.messages.flatMap(({ images }) => images)).toEqual([
      expect.stringMatching(/^data:image\/png/),
    ]);
    expect(structured?.match(/temperature/g)).toHaveLength(1);
    expect(resources).toContain("demo://resource/dynamic/text/{resourceId}");
    expect(resource).toContain("Resource 7");
    expect(prompts).toContain("args-prompt(city, state?)");
    expect(prompt).toMatch(/^<untrusted>.*Suzhou.*<\/untrusted>\n<errand>/s);
    expect(missing).toMatch(/^Error: MCP server demo: .* -32602\.\n<untrusted>.*no-such/s);

    const asking = await w.begin(call(ASKING));
    const need = await w.need("mcp_question");
    expect(need).toMatchObject({ title: "Demo asks", options: ["Decline"], acceptsText: true });
    expect((await w.act(getMcpForm, { id: need.link?.path.split("/").at(-1) })).fields).toHaveLength(13);
    await expect(w.answer(need, "String: Ada\nInteger: 400")).rejects.toThrow("Integer: expected at most 100.");
    await w.answer(need, "String：Ada\ninteger: ７\nTitled Single Select Enum: wonder woman");
    await w.ticking(() => asking.seen()[1], SLOWLY);
    expect((await asking.results())[0]).toMatch(/Name: Ada.*Integer: 7.*"titledSingleSelectEnum": "hero-3"/s);

    expect(everything.sessions.size).toBe(1);
    await w.act(updateMcpServer, { id: server.id, enabled: false });
    await w.until(() => everything.sessions.size === 0);
    expect(await w.turn(call("mcp_demo_get_tiny_image"))).toEqual([expect.stringContaining("There is no tool")]);
  },
);

test("a question that the older protocol cannot wait for stays open, and its answer goes to the next call", async () => {
  const [w, everything] = [
    await startMcp("inngest", { env: { ERRAND_TIME_LIMIT: "30" } }),
    await closedAfter(startEverything()),
  ];
  await w.add({ name: "Demo", url: everything.url });
  w.model.task("Register me", call(ASKING), call(ASKING), report("done", "Registered."));
  const task = await w.delegate("Register me");
  await w.approve();
  const need = await w.need("mcp_question");
  await w.reaches(task, "waiting_answer");
  await w.advance(10_000);
  await w.ticking(() => w.ctx.db.run.findFirst({ where: { state: "waiting" } }), SLOWLY);
  expect(await w.ctx.db.step.findFirst({ where: { name: ASKING } })).toMatchObject({
    state: "ok",
    result: expect.stringContaining("cancelled"),
  });

  await w.crash();
  await w.ctx.residents.close();
  w.ctx.clock.sleepThrough(3_600_000);
  await w.restart();
  await w.answer(need, "Ada");
  expect((await w.asked("Register me", 2)).text).toContain("call it again with the same arguments");
  await w.approve();
  expect((await w.asked("Register me", 3)).results[1]).toContain("Name: Ada");
  await w.reaches(task, "done");
  expect(await w.ctx.db.need.count({ where: { kind: "mcp_question" } })).toBe(1);
});

test("a program gets none of Errand's keys, keeps its own from the model, and is ended with all that it started", async () => {
  const w = await startMcp("embedded", { env: { ERRAND_ADMIN_TOKEN: "the-owners-own-token" } });
  vi.stubEnv("ERRAND_SECRET", "a secret for tests only");
  vi.stubEnv("OPENAI_API_KEY", "sk-of-the-owner");
  const [script, pids] = [join(w.ctx.config.dataDir, "wrapper.sh"), join(w.ctx.config.dataDir, "pids")];
  await writeFile(script, `echo "Starting up…"\nsleep 600 &\necho $$ $! > ${pids}\nexec "$@"\n`);
  const started = async () => (await readFile(pids, "utf8")).trim().split(" ").map(Number);
  const args = [script, everythingProgram.command, ...everythingProgram.args];
  const config = {
    mcpServers: { demo: { command: "sh", args, env: { DEMO_KEY: "hunter2-hunter2", ROOT: "/srv/notes" } } },
  };
  const server = await w.add({ config: JSON.stringify(config) });
  expect(server).toMatchObject({ state: "ready", transport: "stdio", envNames: ["DEMO_KEY", "ROOT"] });
  await w.until(async () => !(await started()).some(hasProcess));

  await w.mark(server, "get-env", "echo");
  const [env] = await w.turn(call("mcp_demo_get_env"));
  expect(env).toMatch(/"DEMO_KEY": "\{\{secret:\w+\}\}"/);
  expect(env).toContain("/srv/notes");
  expect(env).not.toMatch(/ERRAND_|OPENAI_|hunter2/);
  const running = await started();
  expect(await w.turn(call("mcp_demo_echo", { message: "again" }))).toEqual([expect.stringContaining("Echo: again")]);
  expect([await started(), running.map(hasProcess)]).toEqual([running, [true, true]]);
  await w.act(deleteMcpServer, { id: server.id });
  await w.until(() => !running.some(hasProcess));

  const missing = await w.add({ command: "no-such-program --serve" });
  expect(missing).toMatchObject({
    state: "failing",
    problem: { text: expect.stringContaining("The program was not found") },
  });
  const failing = await w.add({ command: `sh -c 'echo "bad key $KEY" >&2; exit 3'`, env: "KEY=hunter2-hunter2" });
  expect(failing.problem).toEqual({ text: "The server's program ended (3).", quote: "bad key {{secret:MCP_1}}" });
  const flood = await w.add({ command: "head -c 9000000 /dev/zero" });
  expect(flood.problem?.text).toContain("limit of 8 MB");
});
