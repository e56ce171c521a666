// Passes the pointer, the keys and the size of the picture on to the viewer.
import type { Input } from "./messages.js";

const SHORTCUT_KEYS = "aekosyz";
const SCROLLING_KEYS = /^(Arrow.*|Home|End|Backspace|F1)$/;

export class InputForwarder {
  /** Invisible. It has the focus while text is typed, for on-screen keyboards and input methods. */
  readonly field = Object.assign(document.createElement("input"), { tabIndex: -1, ariaLabel: "Text entry", autocapitalize: "off" });
  #wantsText = false;

  constructor(
    private readonly area: HTMLElement,
    private readonly send: (input: Input) => void,
    private readonly hasPanels: () => boolean,
  ) {
    new ResizeObserver(() => this.sendState()).observe(area);
    this.#followPointer();
    this.#followKeys();
  }

  /** Sends the size and the focus. */
  sendState(): void {
    const scale = devicePixelRatio;
    const [width, height] = [Math.round(this.area.clientWidth * scale), Math.round(this.area.clientHeight * scale)];
    if (width * height > 0) this.send({ type: "resize", width, height, scale });
    this.send({ type: "focus", focused: this.area.matches(":focus-within") });
  }

  set wantsText(wanted: boolean) {
    if (wanted === this.#wantsText) return;
    this.#wantsText = wanted;
    if (this.area.matches(":focus-within")) this.#focus();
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
        this.#sendModifiers(event);
        if (phase === "start" && event.isTrusted) area.setPointerCapture(event.pointerId);
        if (phase !== "move") this.#focus();
        if (isTouch) send({ type: "touch", x, y, id: event.pointerId >>> 0, phase });
        if (!event.isPrimary) return;
        send({ type: "move", x, y });
        if (phase !== "move") send({ type: "button", x, y, button: Math.max(event.button, 0), pressed: phase === "start" });
      });
    }
    area.addEventListener("pointerleave", (event) => event.isPrimary && send({ type: "leave" }));
    // By default, mousedown would take the focus from the text field.
    for (const name of ["mousedown", "contextmenu"]) area.addEventListener(name, (event) => event.preventDefault());
    const onWheel = (event: WheelEvent): void => {
      // An embedded picture without the focus lets the page scroll.
      if (!this.hasPanels() && !event.ctrlKey && !area.matches(":focus-within")) return;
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
      const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
      const isText = [...key].length === 1 && !isCommand;
      this.#sendModifiers(event);
      send({ type: "key", key, pressed: true });
      if (isText) send({ type: "text", text: key });
      if (isCommand && (key === "c" || key === "x")) send({ type: key === "c" ? "copy" : "cut" });
      const isOurs = isCommand ? SHORTCUT_KEYS.includes(key.toLowerCase()) : isText || key === "Tab" || SCROLLING_KEYS.test(key);
      if (isOurs && this.hasPanels()) event.preventDefault();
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
    area.addEventListener("focusin", () => send({ type: "focus", focused: true }));
    area.addEventListener("focusout", (event) => area.contains(event.relatedTarget as Node | null) || send({ type: "focus", focused: false }));
  }
}
