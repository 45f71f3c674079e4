// Meshes through the hardware rasteriser.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
    @location(3) uv: vec2f,
}

fn transform(view: u32, position: vec3f, normal: vec3f, color: vec3f, uv: vec2f) -> Varyings {
    let world = place(instance, position);
    return Varyings(views.each[view].clip_from_world * vec4f(world, 1.0), world, orient(instance, normal), color, uv);
}

@vertex
fn plain_vertex(builtins: VertexBuiltins, @location(0) position: vec3f, @location(1) normal: vec3f) -> Varyings {
    return transform(view_of(builtins), position, normal, vec3f(1.0), vec2f());
}

@vertex
fn painted_vertex(
    builtins: VertexBuiltins,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) uv: vec2f,
) -> Varyings {
    return transform(view_of(builtins), position, normal, color.rgb, uv);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return shade_unless_cut(in.position, in.normal, vertex_color(in.color));
}

@fragment
fn textured_fragment(in: Varyings) -> @location(0) vec4f {
    return shade_unless_cut(in.position, in.normal, vertex_color(in.color) * textureSample(paint, paint_sampler, in.uv).rgb);
}

@fragment
fn cutout_fragment(in: Varyings) -> @location(0) vec4f {
    let texel = textureSample(paint, paint_sampler, in.uv);
    if texel.a < 0.5 {
        discard;
    }
    return shade_unless_cut(in.position, in.normal, vertex_color(in.color) * texel.rgb);
}
