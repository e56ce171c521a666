// The progress bar or error that the element shows while no worker is drawing.

export const STYLE = `
  :host { display: block; position: relative; aspect-ratio: 16 / 9; overflow: hidden; }
  :host([hidden]), [hidden] { display: none; }
  .area, canvas { position: absolute; inset: 0; width: 100%; height: 100%; outline: none; }
  .area.see-through { background: none; }
  .area { background: #141414; touch-action: none; user-select: none; -webkit-user-select: none; }
  .area input { position: absolute; left: 0; top: 0; width: 1px; opacity: 0; font-size: 16px; pointer-events: none; }
  .status { position: absolute; inset: 0; margin: auto; box-sizing: border-box; width: min(400px, 100% - 24px);
    height: fit-content; max-height: 100%; overflow: auto; padding: 16px 20px; border: 1px solid #353535; border-radius: 8px;
    background: #282828; color: #d2d2d2; font: 14px/1.45 system-ui, sans-serif; }
  h2 { margin: 0; color: #fff; font-size: 16px; font-weight: 500; overflow-wrap: anywhere; }
  p { margin: 8px 0 0; white-space: pre-line; overflow-wrap: anywhere; }
  progress { width: 100%; margin-top: 8px; accent-color: #f2b14b; color-scheme: dark; }
  button { margin-top: 14px; padding: 6px 16px; border: 0; border-radius: 4px; background: #f2b14b; color: #141414; font: inherit; cursor: pointer; }
`;

export class StatusOverlay {
  readonly element = Object.assign(document.createElement("div"), { className: "status", hidden: true });

  showProgress(title: string, done: number): void {
    this.#show("status", title, Object.assign(document.createElement("progress"), { value: done }));
  }

  showError(title: string, text: string, action: string, onclick: () => void): void {
    const button = Object.assign(document.createElement("button"), { textContent: action, onclick });
    this.#show("alert", title, Object.assign(document.createElement("p"), { textContent: text }), button);
  }

  hide(): void {
    this.element.hidden = true;
  }

  #show(role: string, title: string, ...rest: HTMLElement[]): void {
    Object.assign(this.element, { role, hidden: false });
    this.element.replaceChildren(Object.assign(document.createElement("h2"), { textContent: title }), ...rest);
  }
}
