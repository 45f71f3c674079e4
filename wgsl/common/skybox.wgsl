@group(0) @binding(1) var skybox: texture_cube<f32>;
@group(0) @binding(2) var skybox_sampler: sampler;

fn sky_towards(direction: vec3f) -> vec3f {
    return textureSampleLevel(skybox, skybox_sampler, direction * vec3f(1.0, 1.0, -1.0), 0.0).rgb;
}
