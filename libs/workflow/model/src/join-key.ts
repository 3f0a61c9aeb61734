import type { JoinBy } from "@metafactor/analysis";
import { v1 } from "@metafactor/contracts";

export function toJoinKey(joinBy: JoinBy): v1.JoinKey {
  return joinBy === "symbol" ? v1.JoinKey.JOIN_KEY_SYMBOL : v1.JoinKey.JOIN_KEY_FEATURE;
}

export function toJoinBy(joinKey: v1.JoinKey): JoinBy {
  return joinKey === v1.JoinKey.JOIN_KEY_FEATURE ? "feature" : "symbol";
}
