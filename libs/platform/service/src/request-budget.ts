import { iterateUntilAborted } from "@metafactor/api";
import { MetafactorError } from "@metafactor/errors";

interface Entry {
  byteCount: number;
  controller: AbortController;
}

export interface MemoryReservation extends Disposable {
  /** Counts each message against the budget. Throws if the request is evicted before its end. */
  track<Message>(
    messages: AsyncIterable<Message>,
    getByteCount: (message: Message) => number,
  ): AsyncGenerator<Message>;
}

/**
 * Bounds the memory of streamed requests. Over a limit it evicts the incomplete request that has been
 * idle longest. Rejecting the newest would let stalled clients block all others.
 */
export class RequestBudget {
  /** Least recently active first. */
  private readonly incomplete = new Set<Entry>();
  private byteCount = 0;

  constructor(
    private readonly maxBytes: number,
    private readonly maxIncompleteRequests: number,
  ) {}

  /** A request's bytes count until its reservation is disposed. */
  reserve(): MemoryReservation {
    const entry = { byteCount: 0, controller: new AbortController() };
    return {
      track: (messages, getByteCount) => this.track(entry, messages, getByteCount),
      [Symbol.dispose]: () => this.release(entry),
    };
  }

  private async *track<Message>(
    entry: Entry,
    messages: AsyncIterable<Message>,
    getByteCount: (message: Message) => number,
  ): AsyncGenerator<Message> {
    const { signal } = entry.controller;
    this.addBytes(entry, 0);
    for await (const message of iterateUntilAborted(messages, signal)) {
      signal.throwIfAborted();
      this.addBytes(entry, getByteCount(message));
      yield message;
    }
    signal.throwIfAborted();
    this.incomplete.delete(entry);
  }

  private addBytes(entry: Entry, byteCount: number): void {
    entry.byteCount += byteCount;
    this.byteCount += byteCount;
    this.incomplete.delete(entry);
    this.incomplete.add(entry);
    for (const candidate of this.incomplete) {
      const withinCount = this.incomplete.size <= this.maxIncompleteRequests;
      if (withinCount && this.byteCount <= this.maxBytes) return;
      this.release(candidate);
      const limit = withinCount
        ? `${this.maxBytes / 1024 ** 2} MiB of buffered requests`
        : `${this.maxIncompleteRequests} incomplete requests`;
      const message = `The service reached its limit of ${limit}, and dropped the one that had been idle longest.`;
      const remedy = "Send the request again.";
      candidate.controller.abort(new MetafactorError("unavailable", [{ message, remedy }]));
    }
  }

  private release(entry: Entry): void {
    this.incomplete.delete(entry);
    this.byteCount -= entry.byteCount;
    entry.byteCount = 0;
  }
}
