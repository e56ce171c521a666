// A scene in its worker, and what the page has applied to it so far.
import { asError } from "./errors.js";
import { kindOf } from "./file-kinds.js";
import type { LoadRequest } from "./load.js";
import { EMPTY_SCENE, type FileSet } from "./messages.js";
import type { SceneWorker } from "./scene-worker.js";
import { choosesSky, type Setting, settingsJson } from "./wanted-settings.js";

const SKY_CHOICES = ["env", "sun"];
/** A new sky resets these, so they are set again after each. */
const SKY_ADJUSTMENTS = ["env_strength", "env_rotation"];
/** Each of these may be valid only together with the other of its pair. */
const PAIRS = [["look_from", "look_at"], ["size", "region"]];

export type HeldKind = "environment" | "weights";

/** The map or the weights that the page wants for every scene. With no file set, it wants none. */
export interface Held {
  order: number;
  fileSet?: FileSet;
  /** What to return to if this cannot be read. None once a worker has read it. */
  fallback?: Held;
}

export class OpenScene {
  /** The page's map and weights that it has. */
  readonly #applied: Partial<Record<HeldKind, FileSet>> = {};
  /** When the sky and the weights were last chosen in another way. The page's count only if they came later. */
  readonly #chosenAt: Record<HeldKind, number>;
  readonly #keepsOwnSky: boolean;
  #skySettings: Setting[] = [];

  constructor(readonly worker: SceneWorker, readonly request: LoadRequest, readonly order: number, fileSet: FileSet) {
    const brings = (kind: HeldKind): boolean => fileSet.paths.some((path) => kindOf(path) === kind);
    this.#keepsOwnSky = request.origin === "user" && (worker.bringsSky || brings("environment") || fileSet.id === EMPTY_SCENE.id);
    this.#chosenAt = { environment: this.#keepsOwnSky || brings("environment") ? order : 0, weights: brings("weights") ? order : 0 };
  }

  /** Notes the refusal on each setting that the scene does not take, and applies the others. */
  async applySettings(all: Setting[]): Promise<void> {
    const isAboutSky = ({ name }: Setting): boolean => [...SKY_CHOICES, ...SKY_ADJUSTMENTS].includes(name);
    const settings = all.filter((setting) => !(this.#keepsOwnSky && setting.order < this.order && isAboutSky(setting)));
    if (await this.#refusalOf(settings)) {
      for (const pair of PAIRS) {
        const both = settings.filter(({ name }) => pair.includes(name));
        if (both.length === 2) await this.#refusalOf(both);
      }
      for (const setting of settings) setting.refusal ??= await this.#refusalOf([setting]);
    }
    const taken = settings.filter((setting) => !setting.refusal && isAboutSky(setting));
    this.#skySettings = [...this.#skySettings.filter(({ name }) => !taken.some(({ replaces }) => replaces.includes(name))), ...taken];
    const choice = taken.findLast(choosesSky);
    if (!choice) return;
    this.#chosenAt.environment = Math.max(this.#chosenAt.environment, choice.order);
    this.#applied.environment = undefined;
    await this.#repeat(SKY_ADJUSTMENTS);
  }

  hasChosenSince(kind: HeldKind, order: number): boolean {
    return this.#chosenAt[kind] >= order;
  }

  async apply(kind: HeldKind, held: Held): Promise<void> {
    const fileSet = this.hasChosenSince(kind, held.order) ? undefined : held.fileSet;
    if (fileSet === this.#applied[kind]) return;
    await (fileSet ? this.worker.call("add", fileSet) : this.worker.call(kind === "weights" ? "clearWeights" : "restoreSky"));
    this.#applied[kind] = fileSet;
    if (fileSet) held.fallback = undefined;
    if (kind === "environment") await this.#repeat(fileSet ? SKY_ADJUSTMENTS : [...SKY_CHOICES, ...SKY_ADJUSTMENTS]);
  }

  async #repeat(names: string[]): Promise<void> {
    await this.#refusalOf(this.#skySettings.filter(({ name }) => names.includes(name)));
  }

  /** Tries to apply them all. It throws only if the worker has ended. */
  async #refusalOf(settings: Setting[]): Promise<Error | undefined> {
    try {
      if (settings.length > 0) await this.worker.call("setSettings", settingsJson(settings));
      return undefined;
    } catch (error) {
      if (this.worker.isTerminated) throw error;
      return asError(error);
    }
  }
}
