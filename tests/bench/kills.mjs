// Many kills at seeded random moments. Whatever is lost or left behind throws.
import { KillingGround, seededRandom, VICTIMS } from "../e2e/support/kills.mjs";
import { judged, table } from "./figures.mjs";

const KILLS = 200;
const LANES = 4;
const ALLOWED_LOSS_S = 2;

async function lane(seed, outcomes) {
  const ground = await new KillingGround().start();
  const random = seededRandom(seed);
  const names = Object.keys(VICTIMS);
  for (let count = 0; count < KILLS / LANES; ) {
    const name = names[Math.floor(random() * names.length)];
    const outcome = await ground.strike(VICTIMS[name], random());
    if (!outcome) continue;
    outcomes.push({ name, ...outcome });
    count++;
  }
  return ground.checkEverything().finally(() => ground.stop());
}

export async function kills(seed) {
  const outcomes = [];
  const lanes = Array.from({ length: LANES }, (_, index) => lane(seed * LANES + index, outcomes));
  const kept = await Promise.all(lanes);
  const total = (key) => kept.reduce((sum, counts) => sum + counts[key], 0);

  const rows = Object.keys(VICTIMS).map((name) => {
    const own = outcomes.filter((outcome) => outcome.name === name);
    const worstS = Math.max(...own.map(({ lostS }) => lostS));
    const interrupted = own.filter(({ isInterrupted }) => isInterrupted).length;
    return [
      name,
      own.length,
      interrupted,
      judged(`${worstS.toFixed(2)} s`, worstS <= ALLOWED_LOSS_S),
    ];
  });
  table(
    `${KILLS} kills, seed ${seed}`,
    ["victim", "kills", "runs interrupted", "most lost of one"],
    rows,
  );
  console.log(
    `All ${total("tasks")} acknowledged tasks and ${total("runs")} finished runs are whole.\n`,
  );
}
