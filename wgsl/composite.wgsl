// Lays a finished layer over the picture. Colours are premultiplied by alpha.

struct LineUniforms {
    color: vec4f,
}

@group(0) @binding(10) var source: Layers;
@group(0) @binding(11) var source_sampler: sampler;
@group(0) @binding(12) var<uniform> line_uniforms: LineUniforms;
@group(0) @binding(13) var nearest_sampler: sampler;
@group(0) @binding(14) var depths: Layers;

@vertex
fn vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    return screen_corner(builtins.vertex);
}

@fragment
fn copy(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> @location(0) vec4f {
    return sample_layer(source, nearest_sampler, at.xy / views.size, layer_of(builtins));
}

// One bilinear sample between four texels is their mean.
@fragment
fn halve(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> @location(0) vec4f {
    return sample_layer(source, source_sampler, at.xy / views.size, layer_of(builtins));
}

struct Solid {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

// Copies the colours and depths of surfaces that the compute rasteriser drew.
@fragment
fn merge(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> Solid {
    let place = at.xy / views.size;
    let layer = layer_of(builtins);
    return Solid(sample_layer(source, nearest_sampler, place, layer), sample_layer(depths, nearest_sampler, place, layer).r);
}

// Whether coverage is stored as `lines/strokes.wgsl` stamps it, with a bit for each eighth.
override STAMPED = false;

@fragment
fn tint(builtins: FragmentBuiltins, @builtin(position) at: vec4f) -> @location(0) vec4f {
    let stored = sample_layer(source, nearest_sampler, at.xy / views.size, layer_of(builtins)).r;
    // With k low bits set, the byte plus one is 2^k. Reading the float's exponent is cheaper than `log2`.
    let eighths = (bitcast<i32>(255.0 * stored + 1.5) >> 23u) - 127;
    return line_uniforms.color * select(stored, f32(eighths) / 8.0, STAMPED);
}
