// Meshes through the hardware rasteriser.

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

fn transform(view: u32, position: vec3f, normal: vec3f, color: vec3f) -> Varyings {
    let world = place(position);
    return Varyings(views.each[view].clip_from_world * vec4f(world, 1.0), world, unit(orient(normal)), color);
}

@vertex
fn plain_vertex(builtins: VertexBuiltins, @location(0) position: vec3f, @location(1) normal: vec3f) -> Varyings {
    return transform(view_of(builtins), position, normal, vec3f(1.0));
}

@vertex
fn colored_vertex(
    builtins: VertexBuiltins,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
) -> Varyings {
    return transform(view_of(builtins), position, normal, color.rgb);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return shade_surface(in.position, in.normal, in.color);
}
