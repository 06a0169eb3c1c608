import { sendMessage } from "@/lib/features/chat/receive";
import { createHook } from "@/lib/features/extensions/hooks/operations";
import { type Feature, repeats } from "../feature";
import { type Person, tagsIn } from "../people";
import { HOOK_URL } from "../services/hook";

/** Most people have a hook on their messages and before their tools. It judges what the other features do. */
export const hooks: Feature = ({ world, people, requests, model, site, hook }) => {
  const hooked = people.filter((_, at) => at === 0 || world.random.chance(0.6));
  const isHooked = (text: string) => hooked.some(({ name }) => text.startsWith(name));

  async function add(person: Person) {
    const points = ["message", "before_tool"];
    await requests.look(person, createHook, { name: "Guard", points, url: HOOK_URL });
    // A route reads the user afresh for each request.
    person.actor.hookPoints = points;
  }

  /** Whether the hook passed a call with this argument just before it ran, and never held the same call back. */
  function passed(argument: string, step = Number.POSITIVE_INFINITY) {
    const about = hook.calls.filter(({ tool }) => [tool?.input.body, tool?.input.title].includes(argument));
    const held = about.filter(({ passes }) => !passes).map(({ tool }) => tool?.id);
    return about.some(
      ({ tool, ...call }) => call.step < step && tool?.approval !== "pending" && !held.includes(tool?.id),
    );
  }

  return {
    async setUp() {
      for (const person of hooked) await add(person);
    },

    checks: {
      *"a hook gets each call once"() {
        for (const { id, step } of repeats(hook.calls, ({ id }) => id)) yield `${id} came again at step ${step}`;
      },

      *"a blocked message reaches no model"() {
        for (const { input } of requests.of(sendMessage)) {
          const [tag = ""] = tagsIn(String(input.content));
          const read = model.calls.find(({ text }) => text.includes(tag));
          if (!read || !isHooked(tag)) continue;
          const asked = hook.calls.filter(({ message }) => message?.text.startsWith(tag));
          if (asked.length === 0 || asked.some(({ passes, step }) => !passes || step > read.step))
            yield `${tag} was in the model call at step ${read.step}`;
          world.count("messages that a hook passed");
        }
      },

      async *"a blocked call never runs"() {
        for (const { body, step } of site.effects.filter(({ body }) => isHooked(body))) {
          if (!passed(body, step)) yield `${body} was ordered at step ${step}`;
          world.count("orders that a hook passed");
        }
        for (const { title } of await world.db.task.findMany())
          if (isHooked(title) && !passed(title)) yield `${title} was started`;
      },
    },
  };
};
