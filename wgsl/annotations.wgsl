// Lays a painted scale bar or colour bar over the picture, pixel for pixel.

struct LegendUniforms {
    // The legend's top left corner, in the target's pixels.
    corner: vec2f,
}

@group(0) @binding(10) var<uniform> legend: LegendUniforms;
@group(0) @binding(11) var paint: texture_2d<f32>;

@vertex
fn vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    return screen_corner(builtins.vertex);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(paint, vec2i(at.xy - legend.corner), 0);
}
