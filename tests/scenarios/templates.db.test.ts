import { expect, test } from "vitest";
import { sendMessage } from "@/lib/features/chat/receive";
import {
  createTemplate,
  deleteTemplate,
  getTemplate,
  listTemplates,
  updateTemplate,
} from "@/lib/features/extensions/templates/operations";
import { call, report, say } from "../fakes/model";
import { BOT } from "../fakes/telegram/state";
import { startChat } from "../support/chats";
import { addHook } from "../support/hooks";

test("templates are slash commands in a chat app and on the web, and private ones stay out of groups", async () => {
  const w = await startChat("embedded", "telegram");
  const trip = await w.act(createTemplate, {
    name: "/Plan-Trip",
    description: "Plan *a* trip",
    text: "Plan {{days=3}} days in {{city}}",
    inGroups: true,
  });
  expect(trip).toMatchObject({
    name: "plan-trip",
    usage: "/plan-trip [days] <city>",
    parameters: [
      { name: "days", required: false },
      { name: "city", required: true },
    ],
  });
  const diary = await w.act(createTemplate, { name: "日记", text: "私人日记：{{内容}}" });
  const sly = await w.act(createTemplate, { name: "sly", text: "{{text}}" });
  for (const [fields, cause] of [
    [{ name: "plan_trip" }, "exists already"],
    [{ name: "ＳＴＯＰ" }, "Errand's own /stop"],
    [{ name: "todo买菜" }, "Errand's own /todo"],
    [{ name: "two", text: "{{a...}} {{b...}}" }, "only one argument"],
  ] as const)
    await expect(w.act(createTemplate, { text: "x", ...fields })).rejects.toThrow(cause);

  // The expansion is what the person said, for a task too.
  w.model.chat("Plan 2 days in New York", call("task_start", { title: "Trip", goal: "work" }), say("On it."));
  w.model.task("work", report("done", "Planned."));
  await w.write(`/plan_trip@${BOT.username} 2 New York`);
  expect((await w.asked("work")).text).toContain("Plan 2 days in New York");
  await w.shows("On it.");
  w.model.chat("私人日记：今天 下雨", say("记下了。"));
  await w.write(`／日记@${BOT.username}\u3000今天 下雨`);
  await w.shows("记下了。");
  await w.write("/plan-trip 2");
  await w.shows("That needs city. Send /plan-trip [days] <city>.");
  await w.write("/help");
  expect((await w.shows("Your templates")).text).toMatch(
    /\/plan-trip \[days\] <city> Plan \*a\* trip[\s\S]*\/日记 <内容>/,
  );

  const group = { group: "Family", mention: true };
  await w.write("/日记 hello", group);
  await w.shows("That template is private");
  await w.write("/help", group);
  expect((await w.until(() => w.showing("Your templates")[1])).text).not.toMatch(/日记|sly/);
  w.model.chat("Plan 3 days in Rome", say("Rome it is."));
  await w.write("/plan-trip city=Rome", group);
  await w.shows("Rome it is.");

  // What it gives is no command, also after a wait for a hook, which sees the expansion.
  const hook = await addHook(w, "screen", ["message"], ({ message }) =>
    message.text.includes("milk") ? "hold" : undefined,
  );
  w.model.chat("/sly /new", say("Only words."));
  w.model.chat("/todo milk", say("Still words."));
  await w.tell("/sly /sly /new");
  await w.hears("Only words.");
  // The webhook is answered while the hook still holds the message.
  await w.write("/sly /todo milk");
  (await w.until(() => hook.held[0])).end();
  await w.shows("Still words.");
  await w.write("/sly");
  await w.shows("That needs text");
  expect(hook.events.map(({ message }) => message.text)).toEqual(["/sly /new", "/todo milk", "/sly"]);
  expect(await w.ctx.db.item.count()).toBe(0);

  const li = await w.addUser("li");
  expect(await li.act(listTemplates)).toEqual([]);
  await expect(li.act(getTemplate, trip)).rejects.toThrow("no such template");
  await expect(li.act(updateTemplate, { id: trip.id, text: "mine" })).rejects.toThrow("no such template");
  expect((await li.act(sendMessage, { to: "agent:assistant", content: "/日记 x" })).content).toBe("/日记 x");

  // Only their own chat's menu has them.
  const menu = () => w.chat.menus[`chat ${w.me} `]?.map(({ command }) => command);
  await w.until(() => expect(menu()?.slice(-3)).toEqual(["help", "plan_trip", "sly"]));
  expect(Object.keys(w.chat.menus).filter((scope) => scope.startsWith("chat "))).toHaveLength(1);
  expect(JSON.stringify(w.chat.menus["all_private_chats "])).not.toContain("plan_trip");
  await w.act(updateTemplate, { id: sly.id, name: "echo" });
  await w.until(() => expect(menu()).toContain("echo"));
  for (const { id } of [trip, diary, sly]) await w.act(deleteTemplate, { id });
  await w.until(() => menu() === undefined);
});
