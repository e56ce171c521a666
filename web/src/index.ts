import { RayfrontViewer } from "./element.js";
import type { RayfrontEventMap } from "./types.js";

export { RayfrontViewer };
export type * from "./types.js";

declare global {
  interface HTMLElementTagNameMap {
    "rayfront-viewer": RayfrontViewer;
  }
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- it adds the events to every element
  interface GlobalEventHandlersEventMap extends RayfrontEventMap {}
}

// A server that renders pages imports the package too, and has no custom elements.
if (typeof customElements !== "undefined" && !customElements.get("rayfront-viewer")) {
  customElements.define("rayfront-viewer", RayfrontViewer);
}
