import { escapeControlCharacters, quoteShellArgument } from "../terminal/escape";

interface ServerAddresses {
  httpPort: number;
  grpcPort: number;
  token?: string;
  tokenFile?: string;
}

/**
 * Prints the server's addresses. The JSON form is one line, so that a script can read it before
 * exit.
 */
export function printServerAddresses(
  { httpPort, grpcPort, token, tokenFile }: ServerAddresses,
  json?: boolean,
): void {
  const url = `http://127.0.0.1:${httpPort}`;
  // A browser never sends the URL fragment, so the token appears in no server log.
  const link = token ? `${url}/#token=${token}` : `${url}/`;
  const [api, grpc] = [`${url}/api/v1`, `127.0.0.1:${grpcPort}`];
  if (!token)
    console.error("warning: With --anyone, every user of this machine may make any call.");
  if (json) {
    return console.log(
      JSON.stringify({ url, link, api, grpc, token: token ?? null, tokenFile: tokenFile ?? null }),
    );
  }
  const quoted = tokenFile && quoteShellArgument(tokenFile);
  const lines = [
    `Explorer  ${link}`,
    `HTTP API  ${api}, described at /api/v1/openapi.json`,
    `gRPC      ${grpc}`,
    "",
    ...(tokenFile ? ["Scripts send the token, which is in a file that only you can read:"] : []),
    `  curl ${quoted ? `--oauth2-bearer "$(cat ${quoted})" ` : ""}${api}/ListStudies`,
    "",
    "Ctrl-C stops it.",
  ];
  console.log(lines.map(escapeControlCharacters).join("\n"));
}
