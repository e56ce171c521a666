// One browser for all, since it keeps the shaders that it has compiled.
import "./shaders.js";
import "./site.js";
import "./module.js";
