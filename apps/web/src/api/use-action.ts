import { useState } from "preact/hooks";

/** Tracks the `busy` and `error` state of an asynchronous action. `start` is ignored while it is busy. */
export function useAction<Args extends unknown[]>(action: (...args: Args) => unknown) {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  function start(...args: Args): void {
    if (state.busy) return;
    setState({ busy: true });
    new Promise((resolve) => resolve(action(...args))).then(
      () => setState({ busy: false }),
      (error: unknown) => setState({ busy: false, error }),
    );
  }
  return { ...state, start };
}
