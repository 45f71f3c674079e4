// Lays a painted scale bar or colour bar over the picture, pixel for pixel.

struct Placard {
    // Of its first texel, in the target's pixels.
    corner: vec2f,
}

@group(0) @binding(10) var<uniform> placard: Placard;
@group(0) @binding(11) var paint: texture_2d<f32>;

@vertex
fn vertex(builtins: VertexBuiltins) -> @builtin(position) vec4f {
    return screen_corner(builtins.vertex);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(paint, vec2i(at.xy - placard.corner), 0);
}
