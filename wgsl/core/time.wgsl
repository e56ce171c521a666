// The moment at which the scene is read: from 0, when the shutter opens, to below 1. A pass sets it from
// the ray that it works on.
var<private> ray_time: f32;
