// A throw-away copy of this machine: an overlay of its root, in namespaces of its own.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { binary, eventually, root, scratch } from "./perfboard.mjs";

const namespaces = ["--mount", "--pid", "--uts", "--ipc"];
const environment = { PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", HOME: "/root" };

// Its first process ends with its standard input, and takes every other with it.
const boot = `
  set -e
  mount -t tmpfs none "$1" && cd "$1" && mkdir upper work root
  mount -t overlay none -o lowerdir=/,upperdir=upper,workdir=work root
  mount -t proc none root/proc
  mount --rbind /dev root/dev
  mount --rbind /sys root/sys
  mount -t tmpfs -o mode=755 none root/run
  mount -t tmpfs none root/tmp
  mount --bind -o ro "$2" root/mnt
  for hidden in "$3" "$4"; do [ ! -d "root$hidden" ] || mount -t tmpfs none "root$hidden"; done
  cd root && mkdir .old && pivot_root . .old && umount --lazy /.old
  hostname "$5"
  [ ! -e /var/lib/dpkg/info/perfboard.list ] || dpkg --purge perfboard >&2
  test -s /var/lib/dpkg/status
  rm -rf /etc/perfboard /var/lib/perfboard /var/lib/perfboard-agent /root/.local/share/perfboard
  echo ready
  read -r _`;

const bootArguments = (shared, name) => [
  ...[...namespaces, "--propagation", "private", "--fork", "--kill-child"],
  ...["sh", "-c", boot, "sh", scratch(), shared, dirname(binary), root, name],
];

/** Why no such machine can be made here, or false. */
export function machineObstacle() {
  if (process.getuid() !== 0) return "only root can install a package";
  const trial = spawnSync("unshare", bootArguments(scratch(), "trial"), {
    input: "\n",
    env: environment,
  });
  return trial.status !== 0 && `no overlay of a Debian root can be made here: ${trial.stderr}`;
}

/**
 * Starts a machine that ends with the test `t`. It shares the network, has `shared` at /mnt, and
 * has neither the checkout nor systemd. Its commands are shell scripts, run as root.
 */
export async function startMachine(t, shared, name) {
  const first = spawn("unshare", bootArguments(shared, name), { env: environment });
  const ended = once(first, "exit");
  t.after(() => {
    first.stdin.end();
    return ended;
  });
  const [ready] = await Promise.race([once(first.stdout, "data"), ended]);
  assert.equal(String(ready), "ready\n");

  const inside = (script) => [
    ...["--target", String(first.pid), "--mount", "--uts", "--ipc"],
    ...[`--pid=/proc/${first.pid}/ns/pid_for_children`, "sh", "-ec", script],
  ];
  const attempt = (script, input) =>
    spawnSync("nsenter", inside(script), { env: environment, encoding: "utf8", input });
  const run = (script, input) => {
    const { status, stdout, stderr } = attempt(script, input);
    assert.equal(status, 0, `${script}\n${stdout}${stderr}`);
    return stdout;
  };

  /** Does what systemd would with a unit's user, folder and command, until `ready` is printed. */
  async function startUnit(unit, ready) {
    const text = run(
      `cat /usr/lib/systemd/system/${unit} /usr/local/lib/systemd/system/${unit} || :`,
    );
    const setting = (key) => text.match(new RegExp(`^${key}=(.*)`, "m"))?.[1];
    const user = setting("User") ?? "root";
    const folder = setting("RuntimeDirectory");
    const script = `${folder ? `install -d -m 700 -o ${user} /run/${folder}` : ""}
      echo $$ >/run/${unit}.pid
      exec setpriv --reuid ${user} --regid ${user} --init-groups ${setting("ExecStart")} 2>&1`;
    const child = spawn("nsenter", inside(script), { env: environment });
    const exited = once(child, "exit").then(([status]) => status);
    let printed = "";
    child.stdout.setEncoding("utf8").on("data", (more) => {
      printed += more;
    });
    await eventually(() => {
      assert.equal(child.exitCode, null, printed);
      return ready.test(printed);
    }, `${unit} to start`);
    const stop = () => {
      run(`kill $(cat /run/${unit}.pid)`);
      return exited;
    };
    return { printed, setting, exited, stop };
  }

  return { attempt, run, startUnit };
}
