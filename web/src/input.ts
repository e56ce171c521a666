// Passes the pointer, the keys and the size of the picture on to the viewer.
import type { Input } from "./messages.js";

/** With Ctrl or Cmd. */
const SHORTCUT_KEYS = /^[adeikosyz]$/i;
const PANEL_KEYS = /^(Arrow.*|Home|End|Backspace|Delete|Tab|F1|F2)$/;
const NAVIGATION_KEYS = /^(Arrow.*|[-+=])$/;

export class InputForwarder {
  /** Invisible. It has the focus while text is typed, for on-screen keyboards and input methods. */
  readonly field = Object.assign(document.createElement("input"), { tabIndex: -1, ariaLabel: "Text entry", autocapitalize: "off" });
  #wantsText = false;
  /** The fingers that the viewer has, and not the page. */
  readonly #fingers = new Set<number>();

  constructor(
    private readonly area: HTMLElement,
    private readonly send: (input: Input) => void,
    private readonly hasPanels: () => boolean,
  ) {
    new ResizeObserver(() => this.state.forEach(send)).observe(area);
    this.#followPointer();
    this.#followKeys();
    this.#followFocus();
  }

  /** The size and the focus, which every new worker needs. */
  get state(): Input[] {
    const scale = devicePixelRatio;
    const [width, height] = [Math.round(this.area.clientWidth * scale), Math.round(this.area.clientHeight * scale)];
    const focus: Input = { type: "focus", focused: this.#hasFocus };
    return width * height > 0 ? [{ type: "resize", width, height, scale }, focus] : [focus];
  }

  get #hasFocus(): boolean {
    return this.area.matches(":focus-within");
  }

  /** An embedded picture without the focus leaves the wheel and the fingers to the page, which then scrolls. */
  get #takesGestures(): boolean {
    return this.hasPanels() || this.#hasFocus;
  }

  set wantsText(wanted: boolean) {
    if (wanted === this.#wantsText) return;
    this.#wantsText = wanted;
    if (this.#hasFocus) this.#focus();
  }

  #focus(): void {
    (this.#wantsText ? this.field : this.area).focus({ preventScroll: true });
  }

  #sendModifiers({ altKey, ctrlKey, shiftKey, metaKey }: MouseEvent | KeyboardEvent): void {
    this.send({ type: "modifiers", alt: altKey, ctrl: ctrlKey, shift: shiftKey, meta: metaKey });
  }

  #followPointer(): void {
    const { area, send } = this;
    const phases = { pointerdown: "start", pointermove: "move", pointerup: "end", pointercancel: "end" } as const;
    for (const [name, phase] of Object.entries(phases)) {
      area.addEventListener(name as keyof typeof phases, (event) => {
        const { left, top } = area.getBoundingClientRect();
        const [x, y, isTouch] = [event.clientX - left, event.clientY - top, event.pointerType === "touch"];
        if (isTouch && phase === "start" && this.#takesGestures) this.#fingers.add(event.pointerId);
        if (isTouch && !this.#fingers.has(event.pointerId)) return;
        if (phase === "end") this.#fingers.delete(event.pointerId);
        this.#sendModifiers(event);
        if (phase === "start" && event.isTrusted) area.setPointerCapture(event.pointerId);
        // A drag that began elsewhere, or during which Escape was pressed, does not bring the focus.
        if (phase === "start" || (phase === "end" && this.#hasFocus)) this.#focus();
        if (isTouch) send({ type: "touch", x, y, id: event.pointerId >>> 0, phase });
        if (!event.isPrimary) return;
        send({ type: "move", x, y });
        if (phase !== "move") send({ type: "button", x, y, button: Math.max(event.button, 0), pressed: phase === "start" });
      });
    }
    // A finger that scrolls makes no click, and one that taps does.
    area.addEventListener("click", () => this.#focus());
    area.addEventListener("pointerleave", (event) => event.isPrimary && send({ type: "leave" }));
    // By default, mousedown would take the focus from the text field.
    for (const name of ["mousedown", "contextmenu"]) area.addEventListener(name, (event) => event.preventDefault());
    const onWheel = (event: WheelEvent): void => {
      if (!this.#takesGestures && !event.ctrlKey) return;
      event.preventDefault();
      this.#sendModifiers(event);
      send({ type: "wheel", x: event.deltaX, y: event.deltaY, lines: event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL });
    };
    area.addEventListener("wheel", onWheel, { passive: false });
  }

  #followKeys(): void {
    const { area, field, send } = this;
    area.addEventListener("keydown", (event) => {
      const { key } = event;
      if (event.isComposing || (key === "Tab" && !this.#wantsText)) return;
      if (key === "Escape" && !this.hasPanels()) {
        // A dialog around the element closes only at the next Escape.
        event.preventDefault();
        return area.blur();
      }
      const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
      const isText = [...key].length === 1 && !isCommand;
      this.#sendModifiers(event);
      send({ type: "key", key, pressed: true });
      if (isText) send({ type: "text", text: key });
      if (isCommand && (key === "c" || key === "x")) send({ type: key === "c" ? "copy" : "cut" });
      if (this.hasPanels()) {
        if (isCommand ? SHORTCUT_KEYS.test(key) : isText || PANEL_KEYS.test(key)) event.preventDefault();
      } else if (NAVIGATION_KEYS.test(key) && !isCommand && !event.altKey) event.preventDefault();
    });
    area.addEventListener("keyup", (event) => {
      this.#sendModifiers(event);
      send({ type: "key", key: event.key, pressed: false });
    });
    area.addEventListener("paste", (event) => {
      event.preventDefault();
      send({ type: "paste", text: event.clipboardData?.getData("text") ?? "" });
    });
    const takeText = (event: Event): void => {
      if ((event as InputEvent).isComposing || field.value === "") return;
      send({ type: "text", text: field.value });
      field.value = "";
    };
    field.addEventListener("input", takeText);
    field.addEventListener("compositionend", takeText);
  }

  #followFocus(): void {
    const { area, send } = this;
    // Safari on a touch screen keeps the focus where it is when plain text is tapped.
    const letGo = (event: Event): void => {
      if (!this.hasPanels() && !event.composedPath().includes(area)) area.blur();
    };
    area.addEventListener("focusin", () => {
      area.ownerDocument.addEventListener("touchstart", letGo, { passive: true });
      send({ type: "focus", focused: true });
    });
    area.addEventListener("focusout", (event) => {
      if (area.contains(event.relatedTarget as Node | null)) return;
      area.ownerDocument.removeEventListener("touchstart", letGo);
      area.classList.remove("tabbed-to", "pointed-at");
      send({ type: "focus", focused: false });
    });
    // `:focus-visible` cannot tell how the focus came, since a script gives it after a click.
    area.addEventListener("keyup", ({ key }) => key === "Tab" && !this.#wantsText && area.classList.add("tabbed-to"));
    area.addEventListener("pointerdown", () => {
      area.classList.remove("tabbed-to");
      area.classList.add("pointed-at");
    });
    area.addEventListener("keydown", () => area.classList.remove("pointed-at"));
  }
}
