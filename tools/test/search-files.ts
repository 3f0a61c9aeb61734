import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";

function listPaths(directory) {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

/** Returns the relative paths of the files whose bytes contain any of `patterns`. */
export function searchFiles(directory, ...patterns) {
  const containsPattern = (path) => {
    try {
      const bytes = readFileSync(path);
      return patterns.some((pattern) => bytes.includes(pattern));
    } catch (error) {
      // A running server may remove a file after it is listed.
      if (error.code === "ENOENT") return false;
      throw error;
    }
  };
  return listPaths(directory)
    .filter(containsPattern)
    .map((path) => relative(directory, path));
}

export function getDirectorySize(directory) {
  return listPaths(directory).reduce((total, path) => total + statSync(path).size, 0);
}
