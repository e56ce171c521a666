// The settings that the page has asked for. Each is kept apart, so that a bad one can be dropped by itself.
import { asError, ignore } from "./errors.js";
import type { LoadRequest } from "./load.js";
import { toJson } from "./messages.js";
import type { SettingsCheck } from "./program.js";
import type { Settings } from "./types.js";

/** These name something in one file, so they do not hold for the next. */
const PER_SCENE = ["scene", "variant", "animation", "at", "camera"];

export interface Setting {
  /** In snake case, as in a scene file. */
  readonly name: string;
  readonly json: string;
  /** That of the call that set it. */
  readonly order: number;
  /** The names of the earlier settings that it takes the place of. */
  replaces: string[];
  /** The scene that has taken it, if it holds for only one. */
  scene?: LoadRequest;
  refusal?: Error;
}

export function isPerScene({ name }: Setting): boolean {
  return PER_SCENE.includes(name);
}

/** Whether it takes the place of an earlier map. */
export function choosesSky({ name, json }: Setting): boolean {
  return (name === "env" || name === "sun") && json !== "null";
}

export function settingsJson(settings: Setting[]): string {
  return `{${settings.map(({ name, json }) => `${JSON.stringify(name)}:${json}`).join()}}`;
}

/** One error for all of these that were refused. */
export function refusalOf(settings: Setting[]): Error | undefined {
  const messages = new Set(settings.flatMap(({ refusal }) => refusal?.message ?? []));
  return messages.size > 0 ? new Error([...messages].join("\n")) : undefined;
}

function isReplacedBy(setting: Setting, other: Setting): boolean {
  return other.order > setting.order && other.replaces.includes(setting.name);
}

export class WantedSettings {
  /** Resolves once all the settings so far have been checked. */
  checked: Promise<void> = Promise.resolve();
  #settings: Setting[] = [];

  constructor(private readonly loadCheck: () => Promise<SettingsCheck>) {}

  /** `isTrusted` spares the check, and with it the download of the program. */
  add(values: Settings, order: number, isTrusted: boolean): Setting[] {
    const added = Object.entries(values).flatMap(([key, value]): Setting[] => {
      const [name, json] = [key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`), toJson(value) as string | undefined];
      // By itself, `sun` chooses the daylight sky.
      return json === undefined ? [] : [{ name, json, order, replaces: name === "sun" && value !== null ? [name, "env"] : [name] }];
    });
    this.#settings.push(...added);
    // Without the program nothing is shown, and a later worker refuses what is wrong.
    if (!isTrusted) this.checked = this.checked.then(this.loadCheck).then((check) => this.#check(added, check), ignore);
    return added;
  }

  #check(settings: Setting[], check: SettingsCheck): void {
    const accepted: Setting[] = [];
    for (const setting of settings) {
      try {
        check(settingsJson([...accepted, setting]));
        setting.replaces.push(...check(settingsJson([setting])));
        accepted.push(setting);
      } catch (error) {
        setting.refusal = asError(error);
      }
    }
    this.#drop((setting) => setting.refusal !== undefined);
  }

  /** What holds for a scene that was asked for at `order`. `isFirst` says that no other is open. */
  forScene(scene: LoadRequest, order: number, isFirst: boolean): Setting[] {
    const holds = (setting: Setting): boolean => !isPerScene(setting) || (setting.scene ? setting.scene === scene : isFirst);
    const earlier = this.#settings.filter((setting) => setting.order < order && !setting.refusal && holds(setting));
    return earlier.filter((setting) => !earlier.some((other) => isReplacedBy(setting, other)));
  }

  /** Notes that the shown scene has been given these. What they replace is no longer needed to fall back on. */
  confirm(settings: Setting[], scene: LoadRequest): void {
    const taken = settings.filter(({ refusal }) => !refusal);
    for (const setting of taken) if (isPerScene(setting)) setting.scene = scene;
    this.#drop((setting) => setting.refusal !== undefined || taken.some((other) => isReplacedBy(setting, other)));
  }

  /** Drops the settings for one scene that were made between these two calls, unless they are for `kept`. */
  dropPerScene(after: number, before: number, kept?: LoadRequest): void {
    this.#drop((setting) => isPerScene(setting) && setting.order > after && setting.order < before && (!kept || setting.scene !== kept));
  }

  choosesSkyAfter(order: number): boolean {
    return this.#settings.some((setting) => setting.order > order && choosesSky(setting));
  }

  /** Those of these that are still wanted. */
  remaining(settings: Setting[]): Setting[] {
    return settings.filter((setting) => this.#settings.includes(setting) && !setting.refusal);
  }

  #drop(isDropped: (setting: Setting) => boolean): void {
    this.#settings = this.#settings.filter((setting) => !isDropped(setting));
  }
}
