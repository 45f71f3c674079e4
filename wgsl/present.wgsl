// Stretches a finished picture over part of a target.

struct Placing {
    // In the target's pixels.
    corner: vec2f,
    size: vec2f,
}

@group(0) @binding(0) var<uniform> placing: Placing;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

// What is transparent shows white.
override ON_PAPER = false;
// The target converts what it is given to sRGB, which display values already are.
override UNDOES_SRGB = false;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let texel = textureSampleLevel(picture, picture_sampler, (at.xy - placing.corner) / placing.size, 0.0);
    let color = texel + select(0.0, 1.0 - texel.a, ON_PAPER);
    if UNDOES_SRGB {
        return vec4f(select(pow((color + 0.055) / 1.055, vec4f(2.4)), color / 12.92, color <= vec4f(0.04045)).rgb, color.a);
    }
    return color;
}
