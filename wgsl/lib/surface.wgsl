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
    finish: Finish,
}

@group(0) @binding(3) var<uniform> instance: Instance;
@group(0) @binding(7) var paint: texture_2d<f32>;
@group(0) @binding(8) var paint_sampler: sampler;

override GLOSSY = false;
override COLORED = false;

fn place(position: vec3f) -> vec3f {
    return (instance.world_from_mesh * vec4f(position, 1.0)).xyz;
}

fn orient(normal: vec3f) -> vec3f {
    return (instance.normal_from_mesh * vec4f(normal, 0.0)).xyz;
}

fn vertex_color(color: vec3f) -> vec3f {
    return select(vec3f(1.0), color, COLORED);
}

// `tint` is the vertex colour times the texture's.
fn shade_surface(position: vec3f, interpolated_normal: vec3f, tint: vec3f) -> vec4f {
    if is_cut_away(position) {
        discard;
    }
    let color = tint * mix(instance.color.rgb, instance.ramp_color, saturate(dot(instance.ramp, vec4f(position, 1.0))));
    let normal = unit(interpolated_normal);
    let to_eye = unit(towards_eye(position));
    let to_light = unit(views.light.xyz - position * views.light.w);
    var lit = phong(instance.finish, color, views.light_color, normal, to_eye, to_light);
    if GLOSSY {
        // Schlick's approximation of the Fresnel term, with a lower power for a broader sheen.
        let grazing = 1.0 - abs(dot(normal, to_eye));
        let reflectance = instance.gloss * mix(0.16, 1.0, grazing * grazing * grazing);
        lit = mix(lit, sky_towards(reflect(-to_eye, normal)), reflectance);
    }
    return vec4f(lit, 1.0) * instance.color.a;
}
