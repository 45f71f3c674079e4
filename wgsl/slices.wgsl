// Draws a volume's slice polygons, each as a fan of four triangles.

struct Slicing {
    world_from_box: mat4x4f,
    view: u32,
    // Between planes, in voxel lengths.
    step: f32,
    // The depth texture's pixels for each of the target's.
    depth_scale: f32,
}

@group(0) @binding(10) var<uniform> slicing: Slicing;
@group(0) @binding(11) var depth: Layers;

struct Corners {
    @location(0) a: vec4f,
    @location(1) b: vec4f,
    @location(2) c: vec4f,
    @location(3) d: vec4f,
    @location(4) e: vec4f,
    @location(5) f: vec4f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) in_box: vec3f,
    // From this plane to the next along the pixel's own ray, in voxel lengths.
    @location(1) path: vec3f,
}

@vertex
fn vertex(builtins: VertexBuiltins, polygon: Corners) -> Varyings {
    var corners = array(polygon.a, polygon.b, polygon.c, polygon.d, polygon.e, polygon.f);
    let turn = builtins.vertex % 3u;
    let in_box = corners[select(builtins.vertex / 3u + turn, 0u, turn == 0u)].xyz;
    let world = slicing.world_from_box * vec4f(in_box, 1.0);
    let view = views.each[view_of(builtins)];
    let ray = towards_eye(world.xyz);
    let clip = select(NOWHERE, view.clip_from_world * world, view_of(builtins) == slicing.view);
    return Varyings(clip, in_box, ray / dot(ray, view.forward) * slicing.step);
}

fn shade(in: Varyings) -> vec4f {
    return classify(texel_at(in.in_box), length(in.path));
}

@fragment
fn in_the_open(in: Varyings) -> @location(0) vec4f {
    return shade(in);
}

@fragment
fn among_surfaces(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    let surface = load_layer(depth, vec2i(floor(in.clip.xy) * slicing.depth_scale), layer_of(builtins)).r;
    return select(vec4f(0.0), shade(in), in.clip.z > surface);
}
