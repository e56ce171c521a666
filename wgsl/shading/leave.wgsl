// Sends a path or a photon on from a vertex.
//import shading/boundaries scene/vertex

fn leave_vertex(path: ptr<function, Path>, vertex: Vertex, sample: BsdfSample) {
    (*path).origin = spawn_origin(vertex, sample.wi, sample.transmitted);
    (*path).direction = sample.wi;
    (*path).media = select(vertex.media, vertex.media_beyond, sample.transmitted);
    if sample.transmitted && vertex.layers.solid {
        count_overflow(vertex.media, vertex.media_beyond);
    }
    (*path).bounces += 1u;
    (*path).resume_t = 0.0;
    (*path).resume_instance = 0u;
    (*path).resume_primitive = 0u;
}
