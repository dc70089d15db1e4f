// One kill of each victim. `tests/bench/run.sh kills` makes 200, and also times what they cost.
import { test } from "node:test";
import { KillingGround, seededRandom, VICTIMS } from "./support/kills.mjs";
import { skipUnlessSampling } from "./support/tasks.mjs";
import { needsSqlite } from "./support/uploads.mjs";

test("a kill at any moment loses nothing acknowledged, and leaves nothing running", {
  skip: needsSqlite,
}, async (t) => {
  const ground = await new KillingGround().start();
  t.after(() => ground.stop());
  const skip = await skipUnlessSampling(ground.admin);
  if (skip) return t.skip(skip);

  const random = seededRandom(7);
  for (const [name, victim] of Object.entries(VICTIMS)) {
    await t.test(name, async () => {
      while (!(await ground.strike(victim, random())));
    });
  }
  await ground.checkEverything();
});
