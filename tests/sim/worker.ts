// Plays the seeds that its parent sends, one after another on one database.
import { openTestDatabase } from "../support/database";
import { simulate } from "./simulate";

const { db, close } = await openTestDatabase();
process.on("message", async (seed) => process.send?.(await simulate(db, Number(seed))));
process.on("disconnect", () => close().finally(() => process.exit()));
process.send?.("ready");
