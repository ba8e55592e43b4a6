// A scripted OpenID provider: discovery, rotating keys, registration, and the code flow with PKCE.
import crypto from "node:crypto";
import http from "node:http";
import { json, text } from "node:stream/consumers";

import { listen } from "./ports.js";

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
const now = () => Math.floor(Date.now() / 1000);

/** `alg` is RS256, PS256 or ES256. */
export function signingKey(alg = "ES256") {
  const pair = alg.startsWith("ES")
    ? crypto.generateKeyPairSync("ec", { namedCurve: "P-256" })
    : crypto.generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...pair, alg, kid: crypto.randomUUID() };
}

function signature(input, alg, key) {
  if (alg === "none") return "";
  if (alg === "HS256") {
    const secret = key.publicKey.export({ type: "spki", format: "pem" });
    return crypto.createHmac("sha256", secret).update(input).digest("base64url");
  }
  const pss = alg === "PS256" && { padding: crypto.constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };
  const options = { key: key.privateKey, dsaEncoding: "ieee-p1363", ...pss };
  return crypto.sign("sha256", Buffer.from(input), options).toString("base64url");
}

/**
 * `settings` goes under `auth.oidc`; add `clientId` for the console. `token(claims)` makes an access
 * token. Whoever visits the authorization endpoint is signed in at once, with the claims in `person`.
 * `keys` are published, a `bare` one without its id and algorithm, and the last one signs.
 * While `down` is set, everything gets 503. A refresh
 * token works once, and the client `robot` with `robot-secret` gets tokens of its own.
 */
export async function scriptedIssuer(project, { audience = "autogate" } = {}) {
  const issuer = { keys: [signingKey()], person: { sub: "ada" }, requests: [], down: false };
  const grants = new Map();

  issuer.token = (claims = {}, { key = issuer.keys.at(-1), alg = key.alg, ...header } = {}) => {
    const usual = { iss: issuer.url, aud: audience, sub: "ada", iat: now(), exp: now() + 3600 };
    const input = `${encoded({ alg, kid: key.kid, ...header })}.${encoded({ ...usual, ...claims })}`;
    return `${input}.${signature(input, alg, key)}`;
  };

  const metadata = () => ({
    issuer: issuer.url,
    jwks_uri: `${issuer.url}/keys`,
    authorization_endpoint: `${issuer.url}/authorize`,
    token_endpoint: `${issuer.url}/token`,
    registration_endpoint: `${issuer.url}/register`,
    response_types_supported: ["code"],
    subject_types_supported: ["public"],
    id_token_signing_alg_values_supported: ["ES256"],
    code_challenge_methods_supported: ["S256"],
  });

  function authorize(query) {
    const code = crypto.randomUUID();
    grants.set(code, { ...Object.fromEntries(query), person: issuer.person });
    const back = new URL(query.get("redirect_uri"));
    back.searchParams.set("code", code);
    if (query.has("state")) back.searchParams.set("state", query.get("state"));
    return { status: 302, headers: { location: back.href } };
  }

  function grantFor(form, authorization) {
    if (form.get("grant_type") === "client_credentials") {
      return authorization === `Basic ${btoa("robot:robot-secret")}` && { ...Object.fromEntries(form), person: { sub: "robot" } };
    }
    const handle = form.get("code") ?? form.get("refresh_token");
    const grant = grants.get(handle);
    grants.delete(handle);
    if (form.has("refresh_token")) return grant;
    const proof = crypto.hash("sha256", form.get("code_verifier") ?? "", "base64url");
    return grant?.code_challenge === proof && grant.redirect_uri === form.get("redirect_uri") && grant;
  }

  function redeem(form, authorization) {
    const grant = grantFor(form, authorization);
    if (!grant) return { status: 400, body: { error: "invalid_grant" } };
    const { person, resource = audience, scope, client_id, nonce } = grant;
    const refresh_token = crypto.randomUUID();
    grants.set(refresh_token, grant);
    const access_token = issuer.token({ aud: resource, scope, ...person });
    const id_token = issuer.token({ aud: client_id, nonce, ...person });
    return { body: { token_type: "Bearer", expires_in: issuer.expiresIn ?? 3600, access_token, id_token, refresh_token } };
  }
  issuer.revokeGrants = () => grants.clear();

  const published = ({ publicKey, kid, alg, bare }) => ({ ...publicKey.export({ format: "jwk" }), ...(!bare && { kid, alg }) });
  const pages = {
    "/.well-known/openid-configuration": () => ({ body: metadata() }),
    "/keys": () => ({ body: { keys: issuer.keys.map(published) } }),
    "/register": async (request) => ({ body: { ...(await json(request)), client_id: "registered" } }),
    "/authorize": (_, url) => authorize(url.searchParams),
    "/token": async (request) => redeem(new URLSearchParams(await text(request)), request.headers.authorization),
  };
  const server = http.createServer(async (request, response) => {
    const url = new URL(request.url, issuer.url);
    issuer.requests.push(url.pathname);
    const page = issuer.down ? { status: 503 } : await pages[url.pathname]?.(request, url);
    const { status = 200, headers, body = {} } = page ?? { status: 404 };
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify(body));
  });
  const port = await listen(project, server);
  issuer.url = `http://127.0.0.1:${port}`;
  issuer.settings = { issuer: issuer.url, audience };
  return issuer;
}
