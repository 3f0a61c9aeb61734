import { Duplex } from "node:stream";
import type { PGlite } from "@electric-sql/pglite";

/** The messages AuthenticationOk and ReadyForQuery, of Postgres's wire protocol. */
const STARTUP_RESPONSE = Buffer.from("R\0\0\0\x08\0\0\0\0" + "Z\0\0\0\x05I", "latin1");
const TERMINATE_MESSAGE_TYPE = "X".charCodeAt(0);

/**
 * An in-process socket from `pg`, Prisma's only Postgres driver, to PGlite. PGlite has one session,
 * so at most one socket may be open.
 */
export class PgliteSocket extends Duplex {
  private isStarted = false;

  constructor(private readonly database: Promise<PGlite>) {
    super();
  }

  connect(): void {
    queueMicrotask(() => this.emit("connect"));
  }

  // `pg` calls these methods of `net.Socket`.
  setNoDelay(): void {}
  ref(): void {}
  unref(): void {}

  override _read(): void {}

  /** `pg` corks the socket around each statement, so `chunks` holds whole messages. */
  override _writev(chunks: { chunk: Buffer }[], callback: (error?: Error) => void): void {
    this.execute(Buffer.concat(chunks.map(({ chunk }) => chunk))).then((response) => {
      this.push(response);
      callback();
    }, callback);
  }

  private async execute(messages: Buffer): Promise<Buffer | null> {
    const database = await this.database;
    if (!this.isStarted) {
      this.isStarted = true;
      // A server would have rolled back the transaction of an earlier socket when that closed.
      await database.exec("ROLLBACK");
      return STARTUP_RESPONSE;
    }
    if (messages[0] === TERMINATE_MESSAGE_TYPE) return null;
    return database.runExclusive(async () => Buffer.from(await database.execProtocolRaw(messages)));
  }
}
