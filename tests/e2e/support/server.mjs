// Starts real servers, and talks to their API.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { join } from "node:path";
import { urlToHttpOptions } from "node:url";
import { binary, eventually, output, scratch } from "./perfboard.mjs";

/** The password of every user that these helpers make. */
export const password = "correct horse battery";

const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/**
 * Calls a server's API with fixed headers. Paths that do not start with "/" are under /api/v1. `url`
 * may have a sub-path, and any certificate will do.
 */
export class Client {
  constructor(url, headers = {}) {
    this.url = url;
    this.headers = headers;
    /** An http.Agent to keep connections in; by default each request has its own. */
    this.connections = false;
  }

  /** Returns { status, headers, text, body }. A string or a Buffer is sent as it is. */
  async request(method, path, body, extraHeaders = {}) {
    const isRaw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
    const headers = Object.fromEntries(
      Object.entries({ ...this.headers, ...extraHeaders }).filter(([, value]) => value !== null),
    );
    const { hostname, port, pathname } = urlToHttpOptions(new URL(this.url));
    const subPath = pathname.replace(/\/$/, "");
    const fullPath = subPath + (path.startsWith("/") ? path : `/api/v1/${path}`);
    const send = this.url.startsWith("https:") ? httpsRequest : httpRequest;
    const options = {
      method,
      path: fullPath,
      headers,
      agent: this.connections,
      rejectUnauthorized: false,
    };
    // Given a URL, the https module of Node.js 18 ignores `path`.
    const sent = send({ hostname, port, ...options });
    sent.end(isRaw ? body : JSON.stringify(body));
    const [response] = await once(sent, "response");
    const text = Buffer.concat(await response.toArray()).toString();
    const isJson = text && response.headers["content-type"] === "application/json";
    const parsed = isJson ? JSON.parse(text) : undefined;
    return { status: response.statusCode, headers: response.headers, text, body: parsed };
  }

  /** Expects `status`, and returns the JSON. */
  async expect(status, method, path, body, headers) {
    const response = await this.request(method, path, body, headers);
    assert.equal(response.status, status, `${method} ${path}: ${response.status} ${response.text}`);
    return response.body;
  }

  get(path) {
    return this.expect(200, "GET", path);
  }

  post(path, body) {
    return this.expect(200, "POST", path, body);
  }

  delete(path) {
    return this.expect(200, "DELETE", path);
  }

  /** Polls a task until `probe` likes its latest run, and returns the task. */
  waitFor({ id }, probe, what) {
    return eventually(async () => {
      const task = await this.get(`tasks/${id}`);
      return probe(task.latest_run) && task;
    }, `task ${id} ${what}`);
  }

  waitForEnd(task) {
    return this.waitFor(task, (run) => !["queued", "running"].includes(run.state), "to end");
  }

  /** Creates a task, and returns it once it has ended. */
  async runTask(fields) {
    return this.waitForEnd(await this.post("tasks", fields));
  }
}

/** All that a data folder's catalog has on disk, its log included, with a character for each byte. */
export function catalogBytes(data) {
  const paths = ["catalog.db", "catalog.db-wal"].map((name) => join(data, name)).filter(existsSync);
  return paths.map((path) => readFileSync(path, "latin1")).join("");
}

/** A client for the session that a login or a setup answered with. */
export function sessionClient(url, response) {
  assert.equal(response.status, 200, response.text);
  const [cookie] = response.headers["set-cookie"][0].split(";");
  return new Client(url, { Cookie: cookie, "X-CSRF-Token": response.body.csrf_token });
}

/**
 * Starts a server on a free port, with a new data folder unless `data` names one. `flags` are for
 * `serve`; `wrapper` is a command to run it under; the rest, such as `uid`, is for spawn().
 * `setupLink` is undefined if the folder already has an admin.
 */
export async function startServer(options = {}) {
  const { data = join(scratch(), "data"), flags = [], wrapper = [], ...rest } = options;
  const serve = ["serve", "--data", data, "--listen", "127.0.0.1:0", ...flags];
  const [program, ...args] = [...wrapper, rest.binary ?? binary, ...serve];
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...rest });
  const exited = once(child, "exit").finally(() => children.delete(child));
  const printed = { stdout: "", stderr: "" };
  children.add(child);
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  }

  // The welcome is written in one piece.
  const [, publicUrl] = await eventually(() => {
    assert.ok(children.has(child), `the server exited: ${printed.stderr}`);
    return printed.stdout.match(/serving at (\S+)\/\n/);
  }, "the server to start");
  const listened = printed.stdout.match(/listens on (\S+)\./)?.[1].replace("0.0.0.0", "127.0.0.1");
  const pin = printed.stdout.match(/Pin: (\S+)/)?.[1];
  const url = listened ? `${pin ? "https" : "http"}://${listened}` : publicUrl;
  const [setupLink, setupToken] = printed.stdout.match(/https?:\S+token=(\w+)/) ?? [];
  const command = (words, input) => output([...words, "--data", data], { ...rest, input });
  const anonymous = new Client(url);
  const tokenClient = (name) => {
    const token = command(["token", "create", name]).trim();
    return new Client(url, { Authorization: `Bearer ${token}` });
  };

  return {
    /** Where it listens, which need not be its public URL. */
    url,
    /** Of its certificate, if it speaks TLS. */
    pin,
    setupLink,
    setupToken,
    data,
    pid: child.pid,
    printed,
    anonymous,
    /** Runs a `perfboard` command on this server's data folder, and returns its output. */
    command,
    /** A client with a new token of a user who exists. */
    tokenClient,

    /** Adds a user, and returns a client with their token. The first admin needs no account. */
    addUser(name, role, osAccount) {
      const account = osAccount ? ["--os-account", osAccount] : [];
      command(["user", "add", name, "--role", role, "--password-stdin", ...account], password);
      return tokenClient(name);
    },

    /** A client with a session cookie and its CSRF token. */
    async login(name) {
      return sessionClient(url, await anonymous.request("POST", "login", { name, password }));
    },

    /** Ends the server, and expects a clean exit unless it is killed. It may be called twice. */
    async stop(signal = "SIGTERM") {
      child.kill(signal);
      const [status, endedBy] = await exited;
      if (endedBy !== "SIGKILL") assert.equal(status, 0, printed.stderr);
      assert.doesNotMatch(printed.stderr, /Sanitizer|runtime error/);
    },
  };
}
