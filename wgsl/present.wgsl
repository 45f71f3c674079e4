// Lays a finished picture on white paper, in part of a window.

struct Placing {
    // In the window's pixels.
    corner: vec2f,
    size: vec2f,
}

@group(0) @binding(0) var<uniform> placing: Placing;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

// The target converts what it is given to sRGB, which display values already are.
override UNDOES_SRGB = false;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(vertex & 1u), f32(vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let texel = textureSampleLevel(picture, picture_sampler, (at.xy - placing.corner) / placing.size, 0.0);
    let color = texel.rgb + (1.0 - texel.a);
    if UNDOES_SRGB {
        return vec4f(select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045)), 1.0);
    }
    return vec4f(color, 1.0);
}
