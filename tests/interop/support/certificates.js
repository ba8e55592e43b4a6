// A server's certificate, from an authority of its own.
import { execFileSync } from "node:child_process";
import fs from "node:fs";

/** Returns `key` and `cert` as Node takes them, and `keyFile`, `certificateFile` and `caFile`. */
export function certificateFor(project, name = "IP:127.0.0.1") {
  const cwd = fs.mkdtempSync(`${project.root}/tls-`);
  const issue = (subject, ...more) => {
    const fresh = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" ");
    const files = ["-keyout", `${subject}.key`, "-out", `${subject}.pem`, "-subj", `/CN=${subject}`];
    execFileSync("openssl", [...fresh, ...files, ...more], { cwd, stdio: "pipe" });
  };
  issue("ca");
  issue("leaf", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", `subjectAltName=${name}`);
  const [keyFile, certificateFile, caFile] = ["leaf.key", "leaf.pem", "ca.pem"].map((file) => `${cwd}/${file}`);
  return { key: fs.readFileSync(keyFile), cert: fs.readFileSync(certificateFile), keyFile, certificateFile, caFile };
}
