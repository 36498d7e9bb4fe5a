// Pays one action with plain fetch, in Node 18 or later.
import { randomUUID } from "node:crypto";

const { TOLLGATE_URL, TOLLGATE_TOKEN } = process.env;

const event = (type, data) => ({ id: randomUUID(), world: "main", type, at: Date.now(), player: "birch", data });

// Every try has the same body, with the same ids and times, so nothing is paid twice.
async function publish(events) {
  const request = { method: "POST", headers: { Authorization: `Bearer ${TOLLGATE_TOKEN}` }, body: JSON.stringify(events) };
  for (let tries = 0; tries < 30; tries++) {
    const response = await fetch(`${TOLLGATE_URL}/v1/events?wait=true`, {
      ...request,
      signal: AbortSignal.timeout(30_000),
    }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer?.results) return answer.results;
    if (answer?.status < 500 && ![408, 429].includes(answer.status)) throw new Error(answer.detail);
    const seconds = Number(response?.headers.get("Retry-After")) || 1;
    await new Promise((resume) => setTimeout(resume, 1000 * seconds));
  }
  throw new Error("the gateway did not answer");
}

const results = await publish([
  event("profession.selected", { profession: "miner" }),
  event("action.performed", { action: "mine.iron_ore", pos: { x: 612, y: 40, z: -7 } }),
]);
for (const { status, message, events } of results) {
  if (status === "rejected") throw new Error(message);
  for (const { type, player, data } of events) {
    if (type === "payout.issued") console.log(`${player} earned ${data.net}`);
  }
}
