// The element's quick tests. One browser for all, since it keeps the shaders that it has compiled.
import "./coordinator.js";
import "./manual.js";
