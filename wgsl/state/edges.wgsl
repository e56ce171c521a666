// Where feature edges cross a grid of half pixels, over the film and an apron around it.
//import state/batch

@group(2) @binding(0) var<uniform> edges: EdgeParameters;
// A byte for each of a pixel's links: 0, or how far along the link an edge crosses it, from 1 to 255.
@group(2) @binding(1) var<storage, read_write> crossings: array<vec2u>;

// A pixel has the links that run right and down from four nodes. Its other five nodes are at their ends.
const LINKS = 8u;

fn grid_size() -> vec2u {
    return vec2u(batch.film_width, batch.film_height) + 2u * edges.apron;
}

// Nodes are numbered in rows of three.
fn link_nodes(link: u32) -> vec2u {
    let start = (link & 1u) + 3u * ((link >> 1u) & 1u);
    return vec2u(start, start + select(1u, 3u, link >= 4u));
}

// From the pixel's centre. The nodes avoid a pixel's middle and its borders, where the edges of a
// symmetrical view lie exactly.
fn node_offset(node: u32) -> vec2f {
    return 0.5 * vec2f(vec2u(node % 3u, node / 3u)) - 0.25;
}

fn link_offset(link: u32, share: f32) -> vec2f {
    let nodes = link_nodes(link);
    return mix(node_offset(nodes.x), node_offset(nodes.y), share);
}
