type Dependencies = Record<string, string>;

export interface Lockfile {
  /** By installation path, such as `node_modules/a/node_modules/b`. */
  packages: Record<
    string,
    { version: string } & Partial<
      Record<"dependencies" | "optionalDependencies" | "peerDependencies", Dependencies>
    >
  >;
}

/** The sorted `name@version` of each package in `names`, and of its transitive dependencies. */
export function listLockedPackages({ packages }: Lockfile, names: string[]): string[] {
  const identifiers = new Map<string, string>();

  function visitPackage(name: string, parentPath: string): void {
    const path = `${parentPath}node_modules/${name}`;
    const entry = packages[path];
    if (!entry) {
      // Node's resolution: the nearest enclosing node_modules. An optional peer may be in none.
      if (parentPath)
        visitPackage(name, parentPath.slice(0, parentPath.lastIndexOf("node_modules/")));
      return;
    }
    if (identifiers.has(path)) return;
    identifiers.set(path, `${name}@${entry.version}`);
    const { dependencies, optionalDependencies, peerDependencies } = entry;
    for (const dependency in { ...dependencies, ...optionalDependencies, ...peerDependencies }) {
      visitPackage(dependency, `${path}/`);
    }
  }

  for (const name of names) visitPackage(name, "");
  return [...new Set(identifiers.values())].sort();
}
