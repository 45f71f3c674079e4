// Fireflies: a compute pass puts each on its Bézier curve, and each is drawn as a glowing sprite.

struct FireflyUniforms {
    // Four control points for each of the five curves.
    curves: array<vec4f, 20>,
    colors: array<vec4f, 5>,
    time: f32,
    // How many fireflies this batch has in `particles`.
    count: u32,
    radius: f32,
    // The id of the batch's first firefly.
    first: u32,
    // A flat mirror's plane, or zero. A point whose dot product with the plane is positive is behind the glass.
    glass: vec4f,
}

struct Flight {
    speed: f32,
    delay: f32,
    lifetime: f32,
}

struct Particle {
    position: vec3f,
    // The curve parameter, which is negative until the firefly's delay has passed.
    t: f32,
}

@group(0) @binding(10) var<uniform> fireflies: FireflyUniforms;
@group(0) @binding(11) var<storage> flights: array<Flight>;
@group(0) @binding(12) var<storage, read_write> particles: array<array<Particle, CORNERS>>;
@group(0) @binding(13) var depth: Layers;
@group(0) @binding(14) var nearest_sampler: sampler;

const CURVES = 5u;
// A sprite is one triangle, and each of its vertices has a copy of the particle.
const CORNERS = 3u;

fn bezier(curve: u32, t: f32) -> vec3f {
    let s = 1.0 - t;
    let points = mat4x4f(
        fireflies.curves[4u * curve], fireflies.curves[4u * curve + 1u], fireflies.curves[4u * curve + 2u],
        fireflies.curves[4u * curve + 3u]
    );
    return (points * vec4f(s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t)).xyz;
}

@compute @workgroup_size(GROUP_SIZE)
fn fly(@builtin(global_invocation_id) thread: vec3u) {
    let index = thread_index(thread);
    let id = fireflies.first + index;
    if index < fireflies.count {
        let flight = flights[id];
        let lives = (fireflies.time - flight.delay) * flight.speed / flight.lifetime;
        let t = select(-1.0, fract(lives), lives >= 0.0);
        let particle = Particle(bezier(id % CURVES, max(t, 0.0)), t);
        particles[index] = array(particle, particle, particle);
    }
}

struct Varyings {
    @builtin(position) clip: vec4f,
    // xy is the position within the glow, and z the distance behind the mirror's glass.
    @location(0) offset: vec3f,
    @location(1) @interpolate(flat) light: vec4f,
}

// Returns a corner of the smallest triangle that holds the unit circle.
fn corner_around_circle(corner: u32) -> vec2f {
    return vec2f((f32(corner) - 1.0) * sqrt(3.0), select(-1.0, 2.0, corner == 1u));
}

fn sprite_corner(builtins: VertexBuiltins, particle: vec4f, transmittance: f32) -> Varyings {
    let id = fireflies.first + builtins.vertex / CORNERS;
    let t = particle.w;
    // The sprite faces the eye, not the view plane, so that every cube face draws the same triangle.
    let normal = normalize(towards_eye(particle.xyz));
    let right = normalize(cross(select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(normal.y) > 0.9), normal));
    let corner = corner_around_circle(builtins.vertex % CORNERS);
    let position = particle.xyz + (right * corner.x + cross(normal, right) * corner.y) * fireflies.radius;
    let clip = views.each[view_of(builtins)].clip_from_world * vec4f(position, 1.0);
    let flicker = 0.8 + 0.2 * sin(40.0 * t + f32(id % 97u));
    let brightness = smoothstep(0.0, 0.06, t) * (1.0 - smoothstep(0.9, 1.0, t)) * flicker;
    let light = vec4f(fireflies.colors[id % CURVES].rgb, 1.0) * brightness * transmittance;
    return Varyings(select(NOWHERE, clip, t >= 0.0), vec3f(corner, dot(fireflies.glass, vec4f(position, 1.0))), light);
}

// A coloured halo round a white core. Alpha is left alone, so the light is added to whatever ends up behind it.
fn glow(in: Varyings) -> vec4f {
    let r2 = dot(in.offset.xy, in.offset.xy);
    let rim = max(1.0 - r2, 0.0);
    let halo = rim * rim / (1.0 + 22.0 * r2);
    return vec4f(in.light.rgb * halo + in.light.a * 0.8 * exp2(-70.0 * min(r2, 1.0)), 0.0) * f32(in.offset.z <= 0.0);
}

@vertex
fn vertex(builtins: VertexBuiltins, @location(0) particle: vec4f) -> Varyings {
    return sprite_corner(builtins, particle, 1.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return glow(in);
}

@vertex
fn dimmed_vertex(builtins: VertexBuiltins, @location(0) particle: vec4f, @location(1) stopped: f32) -> Varyings {
    return sprite_corner(builtins, particle, 1.0 - stopped);
}

// For a pass with no depth test. Four samples keep the edge of a surface as smooth as it was drawn.
@fragment
fn fragment_among_surfaces(builtins: FragmentBuiltins, in: Varyings) -> @location(0) vec4f {
    var seen = 0.0;
    for (var corner = 0u; corner < 4u; corner++) {
        let place = (in.clip.xy + 0.25 * quad_corner(corner)) / views.size;
        seen += select(0.0, 0.25, in.clip.z > sample_layer(depth, nearest_sampler, place, layer_of(builtins)).r);
    }
    return glow(in) * seen;
}
