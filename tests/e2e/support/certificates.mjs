// Makes certificates with openssl, which shares no code with the server's TLS library.
import { execFileSync } from "node:child_process";
import { createHash, X509Certificate } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./perfboard.mjs";

export const openssl = (args, input) =>
  execFileSync("openssl", args, { input, encoding: "utf8", stdio: "pipe" });

/** Writes a new file, and returns its path. */
export function saved(content, name = "file.pem") {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

const DAY_MS = 24 * 60 * 60 * 1000;
const stamp = (days) =>
  new Date(Date.now() + days * DAY_MS).toISOString().replace(/[-:T]|\.\d+/g, "");
const ELLIPTIC = ["-algorithm", "EC", "-pkeyopt", "ec_paramgen_curve:P-256"];

/**
 * Returns { cert, key, certPath, keyPath }. Without `hosts` it is an authority, and without an
 * `issuer` it signs itself. `days` are the first and last of its life, counted from today.
 */
export function issue(name, { hosts, issuer, days = [-1, 90], key } = {}) {
  const keyPath = saved(key ?? openssl(["genpkey", ...ELLIPTIC]));
  const folder = scratch();
  const extension = hosts ? `subjectAltName = ${hosts}` : "basicConstraints = critical,CA:true";
  const config = `[ca]
default_ca = own
[own]
database = ${saved("", "index")}
new_certs_dir = ${folder}
rand_serial = yes
default_md = sha256
policy = any
x509_extensions = extensions
[any]
commonName = supplied
[extensions]
${extension}
`;
  const request = saved(openssl(["req", "-new", "-key", keyPath, "-subj", `/CN=${name}`]));
  const signer = issuer
    ? ["-cert", issuer.certPath, "-keyfile", issuer.keyPath]
    : ["-selfsign", "-keyfile", keyPath];
  const life = ["-startdate", stamp(days[0]), "-enddate", stamp(days[1])];
  const ca = ["ca", "-batch", "-notext", "-config", saved(config), "-in", request];
  const cert = openssl([...ca, ...signer, ...life]);
  return { cert, key: readFileSync(keyPath, "utf8"), certPath: saved(cert), keyPath };
}

/** As curl's --pinnedpubkey takes it. */
export function pinOf(cert) {
  const key = new X509Certificate(cert).publicKey.export({ type: "spki", format: "der" });
  return `sha256//${createHash("sha256").update(key).digest("base64")}`;
}
