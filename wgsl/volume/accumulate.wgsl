// A running total of premultiplied colours, kept as the bits of 32-bit floats.

@group(0) @binding(10) var batch: Layers;
@group(0) @binding(11) var total: BitLayers;

@vertex
fn vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    return screen_corner(builtins.vertex);
}

@fragment
fn begin(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> @location(0) vec4u {
    return bitcast<vec4u>(load_layer(batch, vec2i(at.xy), layer_of(builtins)));
}

@fragment
fn add(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> @location(0) vec4u {
    let near = load_layer(batch, vec2i(at.xy), layer_of(builtins));
    let far = bitcast<vec4f>(load_bits(total, vec2i(at.xy), layer_of(builtins)));
    return bitcast<vec4u>(near + (1.0 - near.a) * far);
}

@fragment
fn finish(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> @location(0) vec4f {
    return bitcast<vec4f>(load_bits(total, vec2i(at.xy), layer_of(builtins)));
}
