// The page's calls on the shown scene. They run one at a time and in order, but one that waits for a load lets others pass.
import { asError, isAbort } from "./errors.js";
import type { Load } from "./load.js";

export interface Task<T> {
  order: number;
  waitsFor?(load: Load): boolean;
  /** Whether it only reads, so that the next need not wait for its end. */
  isConcurrent?: boolean;
  /** Whether it runs again if its scene is replaced under it. */
  isRepeated?: boolean;
  run(): Promise<T>;
}

interface Entry {
  task: Task<unknown>;
  isRunning: boolean;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export class TaskQueue {
  #entries: Entry[] = [];

  /** `onChange` must lead to a call of `advance`. */
  constructor(private readonly onChange: () => void) {}

  add<T>(task: Task<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const before = this.#entries.findLastIndex((entry) => entry.task.order <= task.order);
      this.#entries.splice(before + 1, 0, { task, isRunning: false, resolve, reject });
      this.onChange();
    });
  }

  /** Starts what can run while these loads are pending. */
  advance(loads: Load[]): void {
    for (const entry of [...this.#entries]) {
      if (this.#entries.some(({ task, isRunning }) => isRunning && !task.isConcurrent)) return;
      if (!entry.isRunning && !loads.some((load) => entry.task.waitsFor?.(load))) void this.#run(entry);
    }
  }

  rejectAll(error: Error): void {
    for (const entry of this.#entries.splice(0)) entry.reject(error);
  }

  async #run(entry: Entry): Promise<void> {
    entry.isRunning = true;
    try {
      entry.resolve(await entry.task.run());
    } catch (error) {
      if (isAbort(error) && entry.task.isRepeated) entry.isRunning = false;
      else entry.reject(asError(error));
    }
    if (entry.isRunning) this.#entries = this.#entries.filter((other) => other !== entry);
    this.onChange();
  }
}
