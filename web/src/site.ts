// The static site: the whole application, on `?scene=`, `?environment=` and `?weights=`, or else the demo.
import { ignore } from "./errors.js";
import "./index.js";

const [viewer, query] = [document.createElement("rayfront-viewer"), new URLSearchParams(location.search)];
Object.assign(viewer, { panels: true, environment: query.get("environment"), weights: query.get("weights"), src: query.get("scene") });
document.body.replaceChildren(viewer);
// The element shows a failure itself.
if (!viewer.src) viewer.load().catch(ignore);
viewer.focus();
addEventListener("beforeunload", (event) => viewer.isUnsaved && event.preventDefault());
