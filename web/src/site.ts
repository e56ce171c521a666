// The static site: the whole application, on `?scene=`, `?environment=` and `?weights=`, or else the demo.
import "./index.js";

const [viewer, query] = [document.createElement("rayfront-viewer"), new URLSearchParams(location.search)];
viewer.toggleAttribute("panels", true);
viewer.setAttribute("src", query.get("scene") ?? "");
for (const name of ["environment", "weights"]) viewer.setAttribute(name, query.get(name) ?? "");
document.body.replaceChildren(viewer);
viewer.focus();
addEventListener("beforeunload", (event) => viewer.isUnsaved && event.preventDefault());
