import type { RunProgress } from "@metafactor/api";
import { MultiBar, Presets, type SingleBar } from "cli-progress";

export interface ProgressDisplay {
  update: (progress: RunProgress) => void;
  stop: () => void;
}

const LOG_INTERVAL_SECONDS = 10;

/** Shows a progress bar for each stage on a TTY, and plain log lines otherwise. */
export function showProgress(): ProgressDisplay {
  return process.stderr.isTTY ? createBarDisplay() : createLineDisplay();
}

function createBarDisplay(): ProgressDisplay {
  const format = "{stage} {bar} {value}/{total} tasks";
  const options = { format, barsize: 30, stream: process.stderr, gracefulExit: false };
  let display: MultiBar | undefined;
  const barsByStage = new Map<string, SingleBar>();
  return {
    update({ stages }) {
      for (const { name, submitted, finished } of stages) {
        display ??= new MultiBar(options, Presets.shades_classic);
        const bar =
          barsByStage.get(name) ?? display.create(submitted, 0, { stage: name.padEnd(14) });
        barsByStage.set(name, bar);
        bar.setTotal(submitted);
        bar.update(finished);
      }
    },
    stop: () => display?.stop(),
  };
}

/**
 * Logs the start of each stage, its progress every `LOG_INTERVAL_SECONDS`, and the final task
 * counts.
 */
function createLineDisplay(): ProgressDisplay {
  const lastLogTimes = new Map<string, number>();
  let lastProgress: RunProgress | undefined;
  return {
    update(progress) {
      lastProgress = progress;
      const now = performance.now() / 1000;
      for (const { name, submitted, finished } of progress.stages) {
        const lastLogTime = lastLogTimes.get(name);
        if (lastLogTime === undefined) console.error(`${name}: started`);
        else if (finished < submitted && now - lastLogTime > LOG_INTERVAL_SECONDS) {
          console.error(`${name}: ${finished}/${submitted} tasks`);
        } else continue;
        lastLogTimes.set(name, now);
      }
    },
    stop() {
      if (lastProgress)
        console.error(`tasks: ${lastProgress.computed} computed, ${lastProgress.reused} reused`);
    },
  };
}
