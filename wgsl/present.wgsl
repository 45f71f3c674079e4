// Stretches a finished picture over part of a target.

struct PresentUniforms {
    // In the target's pixels.
    corner: vec2f,
    size: vec2f,
}

@group(0) @binding(0) var<uniform> placement: PresentUniforms;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

// Whether the picture is composited over white.
override ON_WHITE = false;
// Whether to decode sRGB, because the target will encode it and display values are encoded already.
override UNDOES_SRGB = false;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let texel = textureSampleLevel(picture, picture_sampler, (at.xy - placement.corner) / placement.size, 0.0);
    let color = texel + select(0.0, 1.0 - texel.a, ON_WHITE);
    if UNDOES_SRGB {
        return vec4f(select(pow((color + 0.055) / 1.055, vec4f(2.4)), color / 12.92, color <= vec4f(0.04045)).rgb, color.a);
    }
    return color;
}
