import { parseAddresses } from "@metafactor/api";
import { expect, test } from "vitest";
import { databaseUrlSchema, readListenerOptions, readNatsOptions } from "./config";
import { findUnknownVariables } from "./environment-variables";

const token = "0123456789abcdef";
const readOptions = (environment) =>
  readListenerOptions(1, { METAFACTOR_WORKER_TOKENS: `${token}0`, ...environment });

test("a listener needs tokens, and TLS on any but the loopback address", () => {
  expect(() => readOptions({ METAFACTOR_WORKER_TOKENS: " , " })).toThrow(/Without tokens/);
  expect(readOptions({ METAFACTOR_HOST: "" }).host).toBe("127.0.0.1");
  for (const host of ["localhost", "::1", "127.0.0.2"]) readOptions({ METAFACTOR_HOST: host });
  for (const host of ["0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example"]) {
    expect(() => readOptions({ METAFACTOR_HOST: host })).toThrow(/sent unencrypted/);
    readOptions({ METAFACTOR_HOST: host, METAFACTOR_WITHOUT_TLS: "true" });
  }
});

test("a database on another machine must specify sslmode", () => {
  const isAccepted = (address) => databaseUrlSchema.safeParse(`postgresql://${address}`).success;
  const accepted = ["localhost/a", "/a?host=/run", "%2Frun/a", "b.example/a?sslmode=verify-full"];
  const rejected = ["b.example/a", "localhost/a?host=b.example", "["];
  expect([...accepted, ...rejected].filter(isAccepted)).toEqual(accepted);
});

test.each([
  [{ METAFACTOR_WRITE_TOKENS: `${token},hunter2` }, /WRITE_TOKENS: A token is 16 or more/],
  [{ METAFACTOR_WRITE_TOKENS: token, METAFACTOR_READ_TOKENS: token }, /two roles/],
  [{ METAFACTOR_WRITE_TOKENS_FILE: "absent" }, /cannot be read \(ENOENT/],
  [{ METAFACTOR_WRITE_TOKENS_FILE: "/dev/null" }, /WRITE_TOKENS_FILE names an empty file/],
  [{ METAFACTOR_TLS_KEY: "hunter2" }, /both/],
  [{ METAFACTOR_PORT: "http" }, /METAFACTOR_PORT/],
  [{ METAFACTOR_NATS_URL: "nats://me:hunter2@localhost" }, /in separate variables, not in the URL/],
])("%j is rejected, and the error omits the secret", (environment, message) => {
  const read = () => (readOptions(environment), readNatsOptions(environment));
  expect(read).toThrow(message);
  expect(read).not.toThrow(/hunter2/);
});

test("an address uses TLS unless it is local, or its scheme disables it", () => {
  expect(
    parseAddresses("localhost, [::1]:1,a.example:2,grpc://a.example,https://a.example/"),
  ).toEqual([
    { target: "localhost:7410", tls: false },
    { target: "[::1]:1", tls: false },
    { target: "a.example:2", tls: true },
    { target: "a.example:7410", tls: false },
    { target: "a.example:443", tls: true },
  ]);
  for (const text of ["", "ftp://a", "a/path", "me:hunter2@a", "a:port", "a,"]) {
    expect(() => parseAddresses(text)).toThrow(/^A server's address is not valid/);
  }
});

test("a misspelled variable is reported with the closest known name", () => {
  const environment = { METAFACTOR_TLS_CRET: "x", METAFACTOR_ZEBRAS: "x", METAFACTOR_EMPTY: "" };
  expect(findUnknownVariables({ ...environment, METAFACTOR_TOKEN_FILE: "x", PATH: "x" })).toEqual([
    {
      message: "METAFACTOR_TLS_CRET is not a setting.",
      remedy: "Did you mean METAFACTOR_TLS_CERT?",
    },
    { message: "METAFACTOR_ZEBRAS is not a setting.", remedy: "docs/services.md lists them." },
  ]);
});

test("the variables that Kubernetes sets for a Service are ignored", () => {
  const links = ["METAFACTOR", "METAFACTOR_GATEWAY"].flatMap((name) => [
    [`${name}_SERVICE_HOST`, "10.0.0.1"],
    [`${name}_SERVICE_PORT`, "80"],
    [`${name}_SERVICE_PORT_GRPC`, "80"],
    [`${name}_PORT`, "tcp://10.0.0.1:80"],
    [`${name}_PORT_80_TCP`, "tcp://10.0.0.1:80"],
    ...["PROTO", "PORT", "ADDR"].map((part) => [`${name}_PORT_80_TCP_${part}`, "x"]),
  ]);
  expect(findUnknownVariables(Object.fromEntries(links))).toEqual([]);
  expect(readOptions(Object.fromEntries(links)).port).toBe(1);
});
