/** Defined by tools/build/task-versions.ts. */
declare const METAFACTOR_HAS_TASK_VERSIONS: true | undefined;

/** The version of every task in code that was not bundled with derived versions, as in unit tests. */
const UNBUNDLED_VERSION = 1;

let moduleVersion: number | undefined;

/** The bundler inserts a call before each task module's code, and one with no `version` after it. */
export function setModuleVersion(version?: number): void {
  moduleVersion = version;
}

/** The version of the module that is being evaluated. `kind` names the task in the error. */
export function getModuleVersion(kind: string): number {
  if (typeof METAFACTOR_HAS_TASK_VERSIONS === "undefined") return UNBUNDLED_VERSION;
  if (moduleVersion !== undefined) return moduleVersion;
  throw new Error(
    `The task ${kind} has no version. Define it at the top level of a library module, by calling defineTask or a factory whose name starts with "define".`,
  );
}
