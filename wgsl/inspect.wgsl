// Normals, depths and the cubemap, as colours.

struct DebugUniforms {
    world_from_object: mat4x4f,
    normal_from_object: mat4x4f,
    // The distances of the near and far planes.
    depths: vec2f,
}

@group(0) @binding(10) var<uniform> debug_uniforms: DebugUniforms;
@group(0) @binding(11) var cubemap: texture_cube<f32>;
@group(0) @binding(12) var cubemap_sampler: sampler;

struct Placed {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
}

fn placed(position: vec3f, normal: vec3f) -> Placed {
    let world = debug_uniforms.world_from_object * vec4f(position, 1.0);
    return Placed(views.each[0].clip_from_world * world, world.xyz, (debug_uniforms.normal_from_object * vec4f(normal, 0.0)).xyz);
}

@vertex
fn mesh_vertex(@location(0) position: vec3f, @location(1) normal: vec3f) -> Placed {
    return placed(position, normal);
}

@vertex
fn quad_vertex(@builtin(vertex_index) vertex: u32) -> Placed {
    return placed(vec3f(quad_corner(vertex), 0.0), vec3f(0.0, 0.0, 1.0));
}

@fragment
fn normal_fragment(in: Placed) -> @location(0) vec4f {
    if is_cut_away(in.position) {
        discard;
    }
    // Lighting is two-sided, so show the normal that faces the eye.
    let facing = select(in.normal, -in.normal, dot(in.normal, towards_eye(in.position)) < 0.0);
    return vec4f(facing / max(length(facing), 1e-20) * 0.5 + 0.5, 1.0);
}

// Linear in distance, since the buffer's own values crowd at the far end.
@fragment
fn depth_fragment(in: Placed) -> @location(0) vec4f {
    if is_cut_away(in.position) {
        discard;
    }
    let distance = dot(in.position - views.eye, views.each[0].forward);
    return vec4f(vec3f((debug_uniforms.depths.y - distance) / (debug_uniforms.depths.y - debug_uniforms.depths.x)), 1.0);
}

@vertex
fn screen_vertex(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return screen_corner(vertex);
}

// The middle row turns right from +X through +Z, and +Y and -Y fold out of +Z.
@fragment
fn cross_fragment(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let place = at.xy / views.size * vec2f(4.0, 3.0);
    let cell = floor(place);
    let offset = (place - cell - 0.5) * vec2f(2.0, -2.0);
    let turn = radians(90.0) * cell.x;
    let level = vec3f(cos(turn), 0.0, sin(turn));
    let pitch = 1.0 - cell.y;
    let forward = select(vec3f(0.0, pitch, 0.0), level, pitch == 0.0);
    let up = select(-pitch * level, vec3f(0.0, 1.0, 0.0), pitch == 0.0);
    let direction = forward + cross(forward, up) * offset.x + up * offset.y;
    let color = textureSampleLevel(cubemap, cubemap_sampler, direction, 0.0);
    return select(vec4f(0.0), vec4f(color.rgb, 1.0), pitch == 0.0 || cell.x == 1.0);
}
