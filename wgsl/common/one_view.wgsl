// Completes a shader for a pass that draws one view.

struct VertexBuiltins {
    @builtin(vertex_index) vertex: u32,
}

struct FragmentBuiltins {
    // WGSL has no empty structs.
    @builtin(front_facing) unused: bool,
}

// A texture with a layer for each view.
alias Layers = texture_2d<f32>;
alias BitLayers = texture_2d<u32>;

fn view_of(builtins: VertexBuiltins) -> u32 {
    return 0u;
}

fn layer_of(builtins: FragmentBuiltins) -> u32 {
    return 0u;
}

fn load_layer(layers: Layers, pixel: vec2i, layer: u32) -> vec4f {
    return textureLoad(layers, pixel, 0);
}

fn load_bits(layers: BitLayers, pixel: vec2i, layer: u32) -> vec4u {
    return textureLoad(layers, pixel, 0);
}

fn sample_layer(layers: Layers, filtering: sampler, at: vec2f, layer: u32) -> vec4f {
    return textureSampleLevel(layers, filtering, at, 0.0);
}
