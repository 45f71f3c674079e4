struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn vertex(builtins: VertexBuiltins) -> Varyings {
    let view = views.each[view_of(builtins)];
    let corner = screen_corner(builtins.vertex);
    return Varyings(corner, view.forward + (view.offset + view.right * corner.x + view.up * corner.y) * views.perspective);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(sky_towards(in.direction), 1.0);
}
