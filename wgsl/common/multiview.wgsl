// Completes a shader for a layered pass, which draws everything once for each view.

struct VertexBuiltins {
    @builtin(vertex_index) vertex: u32,
    @builtin(view_index) view: u32,
}

struct FragmentBuiltins {
    @builtin(view_index) view: u32,
}

alias Layers = texture_2d_array<f32>;
alias BitLayers = texture_2d_array<u32>;

fn view_of(builtins: VertexBuiltins) -> u32 {
    return builtins.view;
}

fn layer_of(builtins: FragmentBuiltins) -> u32 {
    return builtins.view;
}

fn load_layer(layers: Layers, pixel: vec2i, layer: u32) -> vec4f {
    return textureLoad(layers, pixel, layer, 0);
}

fn load_bits(layers: BitLayers, pixel: vec2i, layer: u32) -> vec4u {
    return textureLoad(layers, pixel, layer, 0);
}

fn sample_layer(layers: Layers, filtering: sampler, at: vec2f, layer: u32) -> vec4f {
    return textureSampleLevel(layers, filtering, at, layer, 0.0);
}
