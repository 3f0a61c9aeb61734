import { fetchResultFile } from "../../api/client";
import { DownloadButton, saveFile } from "../../parts/download";
import { Card } from "../../parts/page";
import type { RunResponse } from "./run";

export function ResultFileList({ status, files }: RunResponse) {
  const getDirectory = (path: string) => path.slice(0, path.lastIndexOf("/") + 1);
  const directories = [...new Set(files.map(({ path }) => getDirectory(path)))].sort();
  return (
    <div class="columns">
      {directories.map((directory) => (
        <Card title={directory || "Output directory"}>
          <ul class="files">
            {files
              .filter(({ path }) => getDirectory(path) === directory)
              .map(({ path }) => (
                <li>
                  <code>{path.slice(directory.length)}</code>
                  <DownloadButton
                    label="Download"
                    of={path}
                    run={async () =>
                      saveFile(path.replaceAll("/", "-"), [
                        await fetchResultFile(status.runId, path),
                      ])
                    }
                  />
                </li>
              ))}
          </ul>
        </Card>
      ))}
    </div>
  );
}
