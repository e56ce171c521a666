// What the element shows and says besides the picture: its poster, its progress and its messages.
import type { Notice } from "./messages.js";
import type { Progress } from "./types.js";

/** Roughly how much of the wait is over in each phase before the first picture. */
const PERCENT_DONE: Partial<Record<Progress["phase"], number>> = { starting: 10, reading: 25, building: 55, compiling: 85 };
const MAX_SPOKEN = 5;

function create<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]>): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

export interface Status {
  /** The poster's address, while there is no picture. */
  poster: string;
  /** What is being waited for, if anything. */
  waiting?: { phase: Progress["phase"]; label: string };
  /** Why there is no picture. */
  failure?: Error;
}

export class StatusOverlay {
  readonly #poster = create("img", { className: "poster", alt: "", loading: "lazy", hidden: true });
  readonly #bar = create("div", { className: "bar", role: "progressbar", hidden: true });
  readonly #caption = create("div", { className: "caption", ariaHidden: "true" });
  readonly #failure = create("div", { className: "failure", role: "alert", hidden: true });
  readonly #polite = create("div", { className: "spoken", ariaLive: "polite" });
  readonly #assertive = create("div", { className: "spoken", ariaLive: "assertive" });
  readonly elements = [this.#poster, this.#bar, this.#caption, create("div", { className: "ring" }), this.#failure, this.#polite, this.#assertive];
  #status: Status = { poster: "" };
  #brokenPoster?: string;
  #shownFailure?: Error;

  constructor(private readonly onRetry: () => void, onBrokenPoster: (address: string) => void) {
    this.#poster.part.add("poster");
    this.#bar.part.add("progress");
    this.#poster.addEventListener("error", () => {
      this.#brokenPoster = this.#poster.getAttribute("src") ?? "";
      onBrokenPoster(this.#brokenPoster);
      this.show(this.#status);
    });
  }

  /** Whether this error is on the screen, and so has been announced. */
  isShowing(error: Error): boolean {
    return error === this.#shownFailure;
  }

  show(status: Status): void {
    const { poster, waiting } = (this.#status = status);
    const hasPoster = poster !== "" && poster !== this.#brokenPoster;
    if (hasPoster && poster !== this.#poster.getAttribute("src")) this.#poster.src = poster;
    this.#poster.hidden = !hasPoster;

    const percent = waiting && PERCENT_DONE[waiting.phase];
    Object.assign(this.#bar, { hidden: !percent, ariaLabel: waiting?.label ?? null, ariaValueNow: String(percent ?? 0) });
    this.#bar.style.width = `${percent ?? 0}%`;
    this.#caption.textContent = waiting && percent && !hasPoster ? waiting.label : "";

    // A poster stands in for the picture, so an error does not cover it either.
    const failure = hasPoster ? undefined : status.failure;
    if (failure === this.#shownFailure) return;
    [this.#shownFailure, this.#failure.hidden] = [failure, !failure];
    this.#failure.replaceChildren();
    if (!failure) return;
    const button = create("button", { textContent: "Try again", onclick: this.onRetry });
    this.#failure.append(create("h2", { textContent: "rayfront cannot show this" }), create("p", { textContent: failure.message }), button);
  }

  /** Says it to assistive technology only. */
  announce(severity: Notice["severity"], text: string): void {
    const region = severity === "error" ? this.#assertive : this.#polite;
    region.append(create("p", { textContent: text }));
    if (region.childElementCount > MAX_SPOKEN) region.firstElementChild?.remove();
  }
}
