// Points, each a disc that faces the eye.

struct Dots {
    radius: f32,
}

@group(0) @binding(10) var<uniform> dots: Dots;

override ORIENTED = false;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
    @location(3) offset: vec2f,
}

@vertex
fn vertex(
    builtins: VertexBuiltins,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
) -> Varyings {
    let view = views.each[view_of(builtins)];
    let center = place(instance, position);
    let to_eye = unit(towards_eye(center));
    let right = unit(cross(view.up, to_eye));
    let corner = quad_corner(builtins.vertex);
    let outwards = right * corner.x + cross(to_eye, right) * corner.y;
    let distance = select(1.0, dot(center - views.eye, view.forward), views.perspective > 0.0);
    let pixel = 2.0 * distance * length(view.up) / views.size.y;
    let world = center + outwards * max(dots.radius, MIN_DOT_RADIUS * pixel);
    let facing = select(to_eye + outwards, orient(instance, normal), ORIENTED);
    return Varyings(view.clip_from_world * vec4f(world, 1.0), world, facing, color.rgb, corner);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    if dot(in.offset, in.offset) > 1.0 {
        discard;
    }
    return shade_unless_cut(in.position, in.normal, in.color, vec3f(1.0));
}
