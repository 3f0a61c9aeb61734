import type { RunProgress, StageProgress } from "@metafactor/api";

interface Stage extends StageProgress {
  busySince: number;
  active: number;
}

/** The outcome of a successful task. A failed task reports none. */
export interface TaskOutcome {
  reused: boolean;
  seconds: number;
}

export class ProgressTracker {
  private readonly stages = new Map<string, Stage>();

  constructor(
    private readonly onChange: () => void,
    private readonly clock = () => performance.now() / 1000,
  ) {}

  /** Counts a task as submitted to stage `name`, and returns the callback for its completion. */
  beginTask(name: string): (outcome?: TaskOutcome) => void {
    const stage = this.stages.getOrInsert(name, {
      name,
      submitted: 0,
      finished: 0,
      reused: 0,
      wallSeconds: 0,
      taskSeconds: 0,
      busySince: 0,
      active: 0,
    });
    stage.submitted++;
    if (stage.active++ === 0) stage.busySince = this.clock();
    this.onChange();

    return (outcome) => {
      if (--stage.active === 0) stage.wallSeconds += this.clock() - stage.busySince;
      if (outcome) stage.finished++;
      if (outcome?.reused) stage.reused++;
      else stage.taskSeconds += outcome?.seconds ?? 0;
      this.onChange();
    };
  }

  getSnapshot(): RunProgress {
    const progress: RunProgress = { stages: [], computed: 0, reused: 0 };
    for (const { busySince, active, ...stage } of this.stages.values()) {
      if (active > 0) stage.wallSeconds += this.clock() - busySince;
      progress.stages.push(stage);
      progress.computed += stage.finished - stage.reused;
      progress.reused += stage.reused;
    }
    return progress;
  }
}
