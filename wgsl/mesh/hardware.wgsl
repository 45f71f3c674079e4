// Meshes through the hardware rasteriser.

struct Plain {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
    @location(3) uv: vec2f,
}

fn transform(view: u32, position: vec3f, normal: vec3f) -> Plain {
    let world = place(instance, position);
    let clip = select(NOWHERE, views.each[view].clip_from_world * vec4f(world, 1.0), ((instance.seen_in >> view) & 1u) == 1u);
    return Plain(clip, world, orient(instance, normal));
}

@vertex
fn plain_vertex(builtins: VertexBuiltins, @location(0) position: vec3f, @location(1) normal: vec3f) -> Plain {
    return transform(view_of(builtins), position, normal);
}

@fragment
fn plain_fragment(in: Plain) -> @location(0) vec4f {
    return shade_unless_cut(in.position, in.normal, vec3f(1.0), vec3f(1.0));
}

@vertex
fn painted_vertex(
    builtins: VertexBuiltins,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
) -> Varyings {
    let plain = transform(view_of(builtins), position, normal);
    return Varyings(plain.clip, plain.position, plain.normal, color.rgb, uv);
}

@fragment
fn colored_fragment(in: Varyings) -> @location(0) vec4f {
    return shade_unless_cut(in.position, in.normal, in.color, vec3f(1.0));
}

@fragment
fn textured_fragment(in: Varyings) -> @location(0) vec4f {
    return shade_unless_cut(in.position, in.normal, in.color, textureSample(color_texture, color_sampler, in.uv).rgb);
}

@fragment
fn cutout_fragment(in: Varyings) -> @location(0) vec4f {
    let texel = textureSample(color_texture, color_sampler, in.uv);
    if texel.a < 0.5 {
        discard;
    }
    return shade_unless_cut(in.position, in.normal, in.color, texel.rgb);
}
