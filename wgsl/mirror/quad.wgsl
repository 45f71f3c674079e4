// The mirror's quad, which looks its reflections up in the live cubemap, or pixel for pixel in a planar reflection.

struct MirrorUniforms {
    // From the square between -1 and 1 in XY.
    world_from_quad: mat4x4f,
    // Maps a pixel's (x, y, 1) to its reflected ray. Interpolating the ray instead goes wrong on a clipped quad.
    reflected_from_pixel: mat3x4f,
    rim_color: vec3f,
    // In pixels.
    rim_width: f32,
}

@group(0) @binding(10) var<uniform> mirror: MirrorUniforms;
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
    let world = mirror.world_from_quad * vec4f(corner, 0.0, 1.0);
    return Varyings(views.each[view_of(builtins)].clip_from_world * world, corner);
}

fn with_rim(color: vec4f, place: vec2f) -> vec4f {
    if !RIMMED {
        return color;
    }
    let across = dpdx(place);
    let down = dpdy(place);
    let pixels = (1.0 - abs(place)) * inverseSqrt(across * across + down * down + 1e-30);
    return mix(color, vec4f(mirror.rim_color, 1.0), saturate(mirror.rim_width + 0.5 - min(pixels.x, pixels.y)));
}

// How many texels of a cube's face a direction moves over when `change` is added to it.
fn texels_crossed(direction: vec3f, change: vec3f) -> f32 {
    let size = abs(direction);
    let axis = select(
        select(vec3f(0.0, 0.0, 1.0), vec3f(0.0, 1.0, 0.0), size.y > size.z), vec3f(1.0, 0.0, 0.0),
        size.x > max(size.y, size.z)
    );
    let depth = dot(direction, axis);
    return length((change - direction * (dot(change, axis) / depth)) / depth) * 0.5 * f32(textureDimensions(cubemap).x);
}

// The mean of the texels that the pixel covers, so that a reflection does not shimmer in a picture that is coarser than
// its cubemap. Unlike mipmaps, this costs nothing where a pixel covers one texel or less.
@fragment
fn cubic(in: Varyings) -> @location(0) vec4f {
    const MOST_TAPS = 32.0;
    let rays = mirror.reflected_from_pixel;
    let center = (rays * vec3f(in.clip.xy, 1.0)).xyz;
    let footprint = max(vec2f(texels_crossed(center, rays[0].xyz), texels_crossed(center, rays[1].xyz)), vec2f(1.0));
    let taps = min(ceil(footprint), vec2f(MOST_TAPS));
    // Each tap is a texel wide, so they span one texel less than the pixel does.
    let spacing = (1.0 - 1.0 / footprint) / max(taps - 1.0, vec2f(1.0));
    var sum = vec4f(0.0);
    var tap = vec2f(0.0);
    loop {
        let offset = (tap - 0.5 * (taps - 1.0)) * spacing;
        sum += textureSampleLevel(cubemap, cubemap_sampler, center + rays[0].xyz * offset.x + rays[1].xyz * offset.y, 0.0);
        tap = select(vec2f(0.0, tap.y + 1.0), vec2f(tap.x + 1.0, tap.y), tap.x + 1.0 < taps.x);
        if tap.y >= taps.y {
            break;
        }
    }
    return with_rim(sum / (taps.x * taps.y), in.place);
}

@fragment
fn planar(in: Varyings) -> @location(0) vec4f {
    return with_rim(textureSampleLevel(flat_reflection, nearest_sampler, in.clip.xy / views.size, 0.0), in.place);
}
