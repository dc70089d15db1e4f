// A server with a caller of every kind, and real things for them to ask about.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { compile, record } from "./perfboard.mjs";
import { Client } from "./server.mjs";

const bearer = (token) => ({ Authorization: `Bearer ${token}` });
export const newSecret = () => randomBytes(32).toString("hex");
const tokenOf = (link) => link.url.match(/token=(\w+)/)[1];

/** Members can launch only where the server can act as another account. */
export const canMembersLaunch = process.getuid() === 0;

export const nextYear = { kind: "once", at: Date.now() + 365 * 24 * 60 * 60 * 1000 };

let nameCount = 0;
export const newName = () => `name-${++nameCount}`;

/** The owner owns whatever the makers in the result make. */
export async function makeTeam(server, admin) {
  const owner = server.addUser("owner", "member", "nobody");
  const users = {
    viewer: server.addUser("viewer", "viewer", "nobody"),
    owner,
    "other member": server.addUser("other member", "member", "nobody"),
    admin,
  };
  const sessions = {};
  for (const name of Object.keys(users)) sessions[name] = await server.login(name);

  const runFile = readFileSync(record([compile("two_burns.c")], ["--duration", "0.1"]));
  const withToken = (token) => new Client(server.url, bearer(token));
  const make = {
    owner: async () => (await owner.get("session")).user,
    node: () => admin.post("nodes", {}),
    invitation: () => admin.post("invitations", { role: "viewer" }),
    user: () => admin.post("users", { name: newName(), role: "viewer" }),
    token: () => sessions.owner.post("tokens", { name: newName() }),
    project: () => owner.post("projects", { name: newName() }),
    template: () => owner.post("templates", { name: newName(), spec: { command: ["true"] } }),
    upload: (bytes = runFile) => owner.post("runs", bytes),
    schedule: () => owner.post("tasks", { command: ["/bin/true"], schedule: nextYear }),
    launch: (fields) => owner.runTask({ command: ["/bin/true"], ...fields }),

    async session() {
      const { sessions: list } = await (await server.login("owner")).get("sessions");
      return list.find((session) => session.is_current);
    },

    async agent() {
      const { node, token } = await make.node();
      const secret = newSecret();
      await withToken(token).post("agent/join", { secret });
      return { id: node.id, client: withToken(secret) };
    },
  };

  const revoked = await make.agent();
  await admin.post(`nodes/${revoked.id}/revoke`);
  const disabled = server.addUser("disabled", "admin");
  const { id } = (await disabled.get("session")).user;
  await admin.expect(200, "PATCH", `users/${id}`, { is_disabled: true });
  const [cookieName] = sessions.admin.headers.Cookie.split("=");

  const callers = {
    stranger: server.anonymous,
    "stranger with a made-up token": withToken(newSecret()),
    "stranger with a made-up cookie": new Client(server.url, { Cookie: `${cookieName}=wrong` }),
    "disabled admin": disabled,
    "revoked node": revoked.client,
    "bearer of a spent first-admin link": withToken(server.setupToken),
    node: (await make.agent()).client,
    ...users,
  };
  const oneTimeTokens = {
    "bearer of a join token": async () => (await make.node()).token,
    "bearer of an invitation": async () => tokenOf(await make.invitation()),
    "bearer of a reset link": async () => tokenOf((await make.user()).link),
  };
  /** Gives the bearer of a one-time token a new one. */
  async function renew(who) {
    callers[who] = withToken(await oneTimeTokens[who]());
  }
  for (const who of Object.keys(oneTimeTokens)) await renew(who);
  return { callers, sessions, make, renew, runFile };
}
