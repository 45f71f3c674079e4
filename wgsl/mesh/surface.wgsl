// The colour of a point on a mesh. Both rasterisers feed this one function.

struct Instance {
    world_from_mesh: mat4x4f,
    // The inverse transpose.
    normal_from_mesh: mat4x4f,
    color: vec4f,
    // The ramp's fraction is this plane's value at a position.
    ramp: vec4f,
    ramp_color: vec3f,
    gloss: f32,
    phong: PhongParams,
    // A bit for each of the pass's views in which the mesh may show.
    seen_in: u32,
}

@group(0) @binding(3) var<uniform> instance: Instance;
@group(0) @binding(7) var color_texture: texture_2d<f32>;
@group(0) @binding(8) var color_sampler: sampler;

override GLOSSY = false;
override COLORED = false;
// Whether vertex colours replace the instance's colour instead of multiplying it. A ramp then starts from them.
override COLORED_BY_PART = false;
override RAMPED = false;
// Whether the light is at the eye.
override HEADLIGHT = false;

// All the uniforms that shading reads, as a value that a loop can keep.
struct Surface {
    instance: Instance,
    // The eye and the light. Each is a position or, with w = 0, the direction towards it.
    eye: vec4f,
    light: vec4f,
    light_color: vec3f,
}

fn load_surface() -> Surface {
    return Surface(instance, views.viewer, views.light, views.light_color);
}

fn place(object: Instance, position: vec3f) -> vec3f {
    return (object.world_from_mesh * vec4f(position, 1.0)).xyz;
}

fn orient(object: Instance, normal: vec3f) -> vec3f {
    return mat3x3f(object.normal_from_mesh[0].xyz, object.normal_from_mesh[1].xyz, object.normal_from_mesh[2].xyz) * normal;
}

fn shade_surface(surface: Surface, position: vec3f, interpolated_normal: vec3f, vertex_color: vec3f, texel: vec3f) -> vec4f {
    let object = surface.instance;
    let tint = select(texel, texel * vertex_color, COLORED && !COLORED_BY_PART);
    var color = select(object.color.rgb, vertex_color, COLORED_BY_PART);
    if RAMPED {
        color = mix(color, object.ramp_color, saturate(dot(object.ramp, vec4f(position, 1.0))));
    }
    let normal = unit(interpolated_normal);
    let to_eye = unit(surface.eye.xyz - position * surface.eye.w);
    let to_light = select(unit(surface.light.xyz - position * surface.light.w), to_eye, HEADLIGHT);
    var lit = phong(object.phong, color * tint, surface.light_color, normal, to_eye, to_light);
    if GLOSSY {
        // Schlick's approximation of the Fresnel term, with a lower power for a broader sheen.
        let grazing = 1.0 - abs(dot(normal, to_eye));
        let reflectance = object.gloss * mix(0.16, 1.0, grazing * grazing * grazing);
        lit = mix(lit, sky_towards(reflect(-to_eye, normal)), reflectance);
    }
    return vec4f(lit, 1.0) * object.color.a;
}

// For fragment shaders.
fn shade_unless_cut(position: vec3f, normal: vec3f, vertex_color: vec3f, texel: vec3f) -> vec4f {
    if is_cut_away(position) {
        discard;
    }
    return shade_surface(load_surface(), position, normal, vertex_color, texel);
}
