// The mirror's quad, which looks its reflections up in the live cubemap, or in a flat reflection with the picture's pixels.

struct Glass {
    // From the square between -1 and 1 in XY.
    world_from_quad: mat4x4f,
    // Times (x, y, 1) of a pixel, where its ray is reflected to. Interpolating that goes astray on a clipped quad.
    reflected_from_pixel: mat3x4f,
    rim_color: vec3f,
    // In pixels.
    rim_width: f32,
}

@group(0) @binding(10) var<uniform> glass: Glass;
@group(0) @binding(11) var cubemap: texture_cube<f32>;
@group(0) @binding(12) var cubemap_sampler: sampler;
@group(0) @binding(13) var flat_reflection: texture_2d<f32>;
@group(0) @binding(14) var nearest_sampler: sampler;

override RIMMED = false;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) place: vec2f,
}

@vertex
fn vertex(builtins: VertexBuiltins) -> Varyings {
    let corner = quad_corner(builtins.vertex);
    let world = glass.world_from_quad * vec4f(corner, 0.0, 1.0);
    return Varyings(views.each[view_of(builtins)].clip_from_world * world, corner);
}

fn with_rim(color: vec4f, place: vec2f) -> vec4f {
    if !RIMMED {
        return color;
    }
    let across = dpdx(place);
    let down = dpdy(place);
    let pixels = (1.0 - abs(place)) * inverseSqrt(across * across + down * down + 1e-30);
    return mix(color, vec4f(glass.rim_color, 1.0), saturate(glass.rim_width + 0.5 - min(pixels.x, pixels.y)));
}

@fragment
fn cubic(in: Varyings) -> @location(0) vec4f {
    let reflected = glass.reflected_from_pixel * vec3f(in.clip.xy, 1.0);
    return with_rim(textureSampleLevel(cubemap, cubemap_sampler, reflected.xyz, 0.0), in.place);
}

@fragment
fn planar(in: Varyings) -> @location(0) vec4f {
    return with_rim(textureSampleLevel(flat_reflection, nearest_sampler, in.clip.xy / views.size, 0.0), in.place);
}
