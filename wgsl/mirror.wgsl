// The mirror's quad, which looks its reflections up in the live cubemap.

struct Glass {
    // From the square between -1 and 1 in XY.
    world_from_quad: mat4x4f,
    normal: vec3f,
}

@group(0) @binding(10) var<uniform> glass: Glass;
@group(0) @binding(11) var cubemap: texture_cube<f32>;
@group(0) @binding(12) var cubemap_sampler: sampler;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) reflected: vec3f,
}

@vertex
fn vertex(builtins: VertexBuiltins) -> Varyings {
    let world = glass.world_from_quad * vec4f(quad_corner(builtins.vertex), 0.0, 1.0);
    return Varyings(views.each[view_of(builtins)].clip_from_world * world, reflect(-towards_eye(world.xyz), glass.normal));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return textureSampleLevel(cubemap, cubemap_sampler, in.reflected, 0.0);
}
