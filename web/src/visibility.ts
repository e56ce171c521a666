// Whether anyone can see the element: it is on the screen, it is not hidden, and its tab is in front.

/** Styles can hide an element without moving it, and no event tells of that. */
const STYLE_CHECK_INTERVAL = 500;

export class Visibility {
  isVisible = false;
  /** None until the observer's first report. */
  #isOnScreen?: boolean;
  #timer?: number;
  readonly #observer = new IntersectionObserver((entries) => {
    this.#isOnScreen = entries.at(-1)?.isIntersecting;
    this.refresh();
  });

  constructor(private readonly element: HTMLElement, private readonly onChange: () => void) {}

  start(): void {
    this.#observer.observe(this.element);
    document.addEventListener("visibilitychange", this.refresh);
  }

  stop(): void {
    this.#observer.disconnect();
    document.removeEventListener("visibilitychange", this.refresh);
    this.#isOnScreen = undefined;
    this.refresh();
  }

  /** Before the observer has reported, this measures the element, which costs a layout. */
  readonly refresh = (): void => {
    const isInView = this.element.isConnected && !document.hidden && (this.#isOnScreen ?? this.#measure());
    clearTimeout(this.#timer);
    if (isInView) this.#timer = setTimeout(this.refresh, STYLE_CHECK_INTERVAL);
    const isVisible = isInView && (this.element.checkVisibility?.({ visibilityProperty: true }) ?? true);
    if (isVisible === this.isVisible) return;
    this.isVisible = isVisible;
    this.onChange();
  };

  #measure(): boolean {
    const { left, top, right, bottom } = this.element.getBoundingClientRect();
    return right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;
  }
}
