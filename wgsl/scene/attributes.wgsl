// The table of vertex attributes. Ray queries do not bind it.
//import scene/tables

@group(0) @binding(3) var<storage, read> attributes: array<u32>;
@group(0) @binding(13) var more_attributes: texture_2d<u32>;

fn attribute_word(at: u32) -> u32 {
    if ATTRIBUTES_OVERFLOW && at >= arrayLength(&attributes) {
        return textureLoad(more_attributes, overflow_texel((at - arrayLength(&attributes)) / 4u), 0)[at % 4u];
    }
    return attributes[at];
}
