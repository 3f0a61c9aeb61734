import { expect, it } from "vitest";
import { inferEndpoint } from "./endpoint";

it.each([
  [{ event: "Relapse." }, "relapse"],
  [{ event: "event.rfs" }, "relapse"],
  [{ event: "DFS_STATUS" }, "relapse"],
  [{ event: "status", eventValue: ["recurred"] }, "relapse"],
  [{ event: "event", time: "disease_free_survival" }, "relapse"],
  [{ event: "e.dmfs" }, "metastasis"],
  [{ event: "status_dead" }, "death"],
  [{ event: "OS_STATUS" }, "death"],
  [{ event: "VITAL_STATUS", eventValue: ["Died of Disease"] }, "death from the disease"],
  [{ event: "status", time: "months" }, null],
  [{ event: "status_dead", endpoint: "Recurrence" }, "relapse"],
  [{ event: "relapse", endpoint: "Local relapse" }, "local relapse"],
])("reads %j as %s", (outcome, endpoint) => expect(inferEndpoint(outcome)).toBe(endpoint));
