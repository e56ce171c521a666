// The static site: the whole application, on `?scene=` and `?environment=` or else the demo.
import "./index.js";

const [viewer, query] = [document.createElement("rayfront-viewer"), new URLSearchParams(location.search)];
viewer.toggleAttribute("panels", true);
viewer.setAttribute("src", query.get("scene") ?? "");
viewer.setAttribute("environment", query.get("environment") ?? "");
document.body.replaceChildren(viewer);
viewer.focus();
addEventListener("beforeunload", (event) => viewer.isUnsaved && event.preventDefault());
