import { changeConversation } from "@/lib/core/conversations/named";
import { compactConversation } from "@/lib/features/chat/compact";
import { deleteConversation } from "@/lib/features/chat/conversations/delete";
import { branchConversation, openConversation, openSideChat } from "@/lib/features/chat/conversations/open";
import { sendMessage } from "@/lib/features/chat/receive";
import { stopReply } from "@/lib/features/chat/stop";
import { call, report, say } from "../../fakes/model/replies";
import { type Feature, repeats } from "../feature";
import { type Person, tagsIn } from "../people";
import { isAccepted, type Request } from "../requests";
import { inTurn, type ModelCall, type Script } from "../services/model";
import { SITE_URL } from "../services/site";
import { answeredBy, NOTED, noted } from "./chat";
import { createLedger, type Line } from "./ledger";
import { approve, approveSome } from "./needs";
import { done, notes } from "./tasks";

export const isWorkbenchSeed = (seed: number) => seed % 30 === 23;

/** Makes one message worth compacting. */
const PADDING = " And so on, at some length.".repeat(80);

type Place = { id: string; agentId: string; person: Person };
/** What was given a conversation's words when it began. A task's `id` is its tag. */
type Heir = { id: string; from: unknown; kind: "branch" | "side" | "task"; began: number };

/** Its body is no tag, since a call whose outcome is unknown rightly outlives its conversation. */
const order: Script = ({ tag }) => call("http_request", { method: "POST", url: `${SITE_URL}/tea`, body: `${tag}fig` });

export const workbench: Feature = (sim) => {
  const { world, people, requests, model, pieces } = sim;
  const { db, random } = world;
  const ledger = createLedger(world);
  const mains: Place[] = [];
  const tasks: Heir[] = [];
  const question = report("needs_you", "", { text: "Which one?", options: ["Red", "Blue"] });
  const deletions = () => requests.of(deleteConversation).filter(isAccepted);
  model.script("", noted);
  model.asked("You condense", ({ turn }) => say(`They spoke of ${tagsIn(turn.text).join(" ")}.`));

  /** Those that the person believes are there. A deletion may be on its way. */
  function placesOf(person: Person) {
    const gone = deletions().flatMap(({ output }) => [output?.id, output?.sideId]);
    const opened = [openConversation, branchConversation, openSideChat].flatMap((operation) =>
      requests.log.filter((request) => request.operation === operation && isAccepted(request)),
    );
    const others = opened.map((request) => ({ ...(request.output as Place), person: request.person }));
    return [...mains, ...others.filter(({ id }) => !gone.includes(id))].filter((place) => place.person === person);
  }

  /** Mostly where they last wrote or opened something, so that things happen to the same conversation. */
  const somewhere = (act: (place: Place) => unknown) => (person: Person) => {
    const places = placesOf(person);
    const last = requests.log.findLast(
      (request) => request.person === person && isAccepted(request) && isMove(request),
    );
    const id = last?.input.conversationId ?? (last?.output as Place | undefined)?.id;
    return act((random.chance(0.7) && places.find((place) => place.id === id)) || random.pick(places));
  };
  const isMove = ({ operation }: Request) =>
    [sendMessage, openConversation, branchConversation, openSideChat].some((each) => each === operation);

  function write({ id, agentId, person }: Place, script: Script) {
    const tag = sim.newWork({ kind: "chat", person, agentId }, script);
    const content = `${tag} hello.${random.chance(0.6) ? PADDING : ""}`;
    return requests.send(person, sendMessage, { to: `agent:${agentId}`, conversationId: id, content });
  }

  function delegate(place: Place) {
    const script = inTurn(...random.pick([notes(2), [question], [question], [order]]), done);
    const tag = sim.newWork({ kind: "task", ...place }, script);
    tasks.push({ id: tag, from: place.id, kind: "task", began: world.step });
    return write(place, inTurn(call("task_start", { title: tag, goal: `${tag} work` }), noted));
  }

  function branch({ id, person }: Place) {
    const line = random.pick(ledger.lines().filter(({ conversationId, gone }) => conversationId === id && !gone));
    return line && requests.send(person, branchConversation, { id, messageId: line.id });
  }

  const hasWords = ({ id }: Place) => ledger.lines().some(({ conversationId, gone }) => conversationId === id && !gone);
  const ask = (operation: Parameters<typeof requests.send>[1], more: () => object = () => ({})) =>
    somewhere((place) => hasWords(place) && requests.send(place.person, operation, { id: place.id, ...more() }));

  async function deleteUnderTask(person: Person) {
    const where = { userId: person.actor.id, thread: { runs: { some: { endedAt: null } } } };
    const task = random.pick(await db.task.findMany({ where, orderBy: { number: "asc" } }));
    const isFirstHome = tasks.some(({ id, from }) => id === task?.title && from === task.conversationId);
    const again = requests.of(deleteConversation).some(({ input }) => input.id === task?.conversationId);
    return isFirstHome && !again && requests.send(person, deleteConversation, { id: task.conversationId });
  }

  function heirs(): Heir[] {
    const made = (kind: Heir["kind"], some: Request<{ id: string }>[]) =>
      some.flatMap(({ input, output, began }) => (output ? { id: output.id, from: input.id, kind, began } : []));
    return [...made("branch", requests.of(branchConversation)), ...made("side", requests.of(openSideChat)), ...tasks];
  }

  const lineOf = (id: string): string[] => [
    id,
    ...heirs().flatMap((heir) => (heir.from === id ? lineOf(heir.id) : [])),
  ];

  /** The branches and tasks that began from a conversation or its side chat before that step, and all that came of them. */
  const keepersOf = (id: unknown, step: number): string[] =>
    heirs()
      .filter(({ from, began }) => from === id && began <= step)
      .flatMap((heir) => (heir.kind === "side" ? keepersOf(heir.id, step) : lineOf(heir.id)));

  /** Whether a deletion is of this conversation, or of the one that it is beside. */
  const takes = ({ input }: Request, id: unknown) =>
    input.id === id || heirs().some((heir) => heir.kind === "side" && heir.id === id && heir.from === input.id);

  function placeOf({ visit, tag }: ModelCall) {
    const thread = ledger.threads.get(visit.job?.subject ?? "");
    return thread?.kind === "task" ? tag : (thread?.subject ?? "");
  }

  /** A call that was already on its way cannot be called back. */
  const decidedAt = ({ visit, step }: ModelCall) =>
    pieces.find((piece) => piece.visit === visit)?.commits.findLast((at) => at < step) ?? visit.began;

  /** A reply, a failure, a stop, or a card that shows as expired. */
  const endsTurn = ({ text, key, class: type, needId }: Line) =>
    NOTED.test(text) || /^(run|stopped):/.test(key) || (type === "reply" && ledger.expired.has(needId));

  function isSettled(line: Line, tag: string) {
    const { id, conversationId, screening, freeAt, lastAt } = line;
    const later = ledger
      .lines()
      .filter((each) => each.conversationId === conversationId && each.step >= freeAt && each.step <= lastAt);
    const told = later.some(({ key }) => key === `reply:${id}`);
    if (screening === "blocked") return told;
    if (screening === "stopped") return told || later.some(({ key }) => key.startsWith("stopped:"));
    // The turn that was under way may end first.
    const endings = screening ? [] : later.filter(endsTurn).slice(0, 2);
    if (endings.some((end) => !NOTED.test(end.text) || answeredBy(end).includes(tag))) return true;
    return line.gone && endings.length < 2;
  }

  return {
    length: 30,

    async setUp() {
      for (const person of people) {
        const where = { userId: person.actor.id, channel: { kind: "web" } };
        for (const { id, agentId } of await db.conversation.findMany({ where, orderBy: { agentId: "asc" } }))
          mains.push({ id, agentId, person });
      }
    },

    actions: [
      { name: "write in a conversation", weight: 7, run: somewhere((place) => write(place, noted)) },
      {
        name: "write several messages",
        weight: 3,
        run: somewhere((place) => [inTurn(...notes(1), noted), noted].map((script) => write(place, script))),
      },
      { name: "order in a conversation", weight: 4, run: somewhere((place) => write(place, inTurn(order, noted))) },
      { name: "start a task in a conversation", weight: 5, run: somewhere(delegate) },
      { name: "approve", weight: 40, run: (person) => approve(sim, person) },
      {
        name: "start a conversation",
        weight: 4,
        run: (person) => requests.send(person, openConversation, { agentId: random.pick(person.agents).id }),
      },
      { name: "branch", weight: 3, run: somewhere(branch) },
      { name: "open a side chat", weight: 3, run: ask(openSideChat) },
      { name: "archive", weight: 1, run: ask(changeConversation, () => ({ archived: random.chance(0.8) })) },
      { name: "stop a reply", weight: 2, run: ask(stopReply) },
      {
        name: "write and stop at once",
        weight: 1.5,
        run: somewhere((place) => write(place, noted) && requests.send(place.person, stopReply, { id: place.id })),
      },
      { name: "compact", weight: 5, run: ask(compactConversation, () => ({ how: random.pick(["summary", "local"]) })) },
      { name: "delete a conversation", weight: 3, run: ask(deleteConversation) },
      { name: "delete a conversation whose task is open", weight: 10, run: deleteUnderTask },
    ],

    watch: ledger.update,
    unblock: () => approveSome(sim),

    checks: {
      *"an accepted message has its reply, block or stop"() {
        for (const { input, began } of requests.of(sendMessage).filter(isAccepted)) {
          const [tag = ""] = tagsIn(String(input.content));
          const [line, again] = ledger.lines().filter((each) => each.class === "inbound" && each.text.startsWith(tag));
          if (!line || again) yield `${tag} was ${again ? "stored twice" : "not kept"}`;
          if (!line) continue;
          if (line.gone && !deletions().some((each) => takes(each, line.conversationId) && each.ended >= began))
            yield `${tag} is gone, and nobody deleted it`;
          if (!isSettled(line, tag)) yield `${tag} got none`;
          world.count(`messages ${line.screening ?? "handed on"}`);
        }
        for (const { output, input } of requests.of(compactConversation))
          if (output) world.count(`compactions (${input.how}) ${output.state}`);
      },

      *"messages are answered once, and in order"() {
        for (const id of new Set(ledger.lines().map(({ conversationId }) => conversationId))) {
          const own = ledger.lines().filter(({ conversationId }) => conversationId === id);
          const sent = own.flatMap((line) => (line.class === "inbound" ? tagsIn(line.text) : []));
          const answered = own.flatMap(answeredBy).filter((tag) => sent.includes(tag));
          if (answered.join() !== sent.filter((tag) => answered.includes(tag)).join())
            yield `${sent.join(" ")} were answered as ${answered.join(" ")}`;
        }
      },

      *"a deleted conversation's text is in no later request"() {
        for (const deletion of deletions()) {
          const keepers = keepersOf(deletion.input.id, deletion.ended);
          const later = model.calls.filter((each) => decidedAt(each) > deletion.ended);
          for (const { input, ended } of requests.of(sendMessage).filter(isAccepted)) {
            if (ended > deletion.began || !takes(deletion, input.conversationId)) continue;
            const [tag = ""] = tagsIn(String(input.content));
            world.count("deleted messages");
            for (const each of later.filter(({ text }) => tagsIn(text).includes(tag))) {
              if (keepers.includes(placeOf(each))) world.count("deleted messages that a branch or task still has");
              else yield `${tag} was deleted by step ${deletion.ended}, and in the model call at ${each.step}`;
            }
          }
        }
      },

      async *"a task outlives its conversation, and its result arrives once"() {
        const all = await db.task.findMany({ include: { thread: { include: { runs: true } } } });
        for (const [id, { kind }] of ledger.threads)
          if (kind === "task" && !all.some(({ threadId }) => threadId === id)) yield `the task of thread ${id} is gone`;
        for (const { title } of repeats(all, ({ title }) => title)) yield `${title} was started twice`;
        for (const { title, threadId, thread } of all) {
          const results = ledger.lines().filter((line) => line.class === "result" && line.threadId === threadId);
          const arrived = results.filter(({ closed }) => !closed);
          const finished = thread.runs.filter(({ outcome }) => outcome === "done");
          if (thread.runs.some(({ outcome }) => outcome === "stopped")) yield `${title} was stopped`;
          if (arrived.length !== finished.length)
            yield `${title} was done ${finished.length} times, and ${arrived.length} results arrived`;
          const from = tasks.find(({ id }) => id === title)?.from;
          if (arrived.some(({ conversationId }) => conversationId !== from))
            world.count("results that found a new home");
        }
      },
    },
  };
};
